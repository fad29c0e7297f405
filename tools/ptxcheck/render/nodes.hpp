#pragma once

#include "check/node_lists.hpp"
#include "render/terminal.hpp"

namespace fdtdk::cli {

/// Where it runs and where not, then the --exclude option on a line of its own. Prints nothing for
/// targets without host names.
void print_node_lists(Terminal& out, const check::NodeLists& nodes);

}  // namespace fdtdk::cli

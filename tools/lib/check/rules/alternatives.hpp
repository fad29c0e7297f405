#pragma once

#include "check/facts.hpp"

namespace fdtdk::check {

/// Among builds of the same kernels, gives one that does not load the verdict of one that does: for
/// the loose files of a folder, and for the libraries of a package.
void apply_alternatives(Survey& survey);

}  // namespace fdtdk::check

#pragma once

#include "commands/command.hpp"

namespace fdtdk::cli {

Command check_command();
Command inspect_command();
Command plan_command();
Command fix_command();
Command doctor_command();
Command libdevice_command();
Command explain_command();
Command fleet_command();

}  // namespace fdtdk::cli

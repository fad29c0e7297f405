#pragma once

#include <string>

#include "fdtd/solver.hpp"

namespace fdtdk::fdtd {

void write_checkpoint(Solver& solver, const std::string& path);
/// Checks all of the file before it changes anything.
void read_checkpoint(Solver& solver, const std::string& path);

}  // namespace fdtdk::fdtd

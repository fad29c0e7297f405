#pragma once

#include "system/progress.hpp"

namespace fdtdk::cli {

/// One line on standard error that follows long work. It shows only on a terminal.
std::unique_ptr<system::Progress> start_progress_line(const char* activity, std::size_t jobs);

}  // namespace fdtdk::cli

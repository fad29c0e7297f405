#pragma once

#include <vector>

#include "check/survey.hpp"

namespace fdtdk::check {

/// A package that ships the same kernels for several GPUs picks its files by GPU. If one of those
/// runs, this makes a deliberate gap of each other file that is only for its newer GPUs.
void excuse_loose_files_for_newer_gpus(CheckReport& report, const std::vector<FileFacts>& facts);

}  // namespace fdtdk::check

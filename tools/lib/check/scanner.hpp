#pragma once

// Reads many inputs in parallel, and delivers what is made of them in a fixed order.

#include <functional>
#include <string>
#include <vector>

#include "base/device_code.hpp"
#include "compat/tables/tables.hpp"
#include "scan/walk.hpp"
#include "system/progress.hpp"

namespace fdtdk::check {

struct ScanOptions {
  std::vector<std::string> paths;
  unsigned jobs = 0;  ///< 0 is one for each processor.
  bool deep = false;  ///< Decompress every image.
  system::StartProgress start_progress = system::no_progress;
};

/// The jobs of one path on the command line.
struct Input {
  std::string path;
  std::vector<scan::Job> jobs;
};

std::vector<Input> list_inputs(const std::vector<std::string>& paths);

/// Runs on one thread at a time, in the order of the inputs.
using Delivery = std::function<void()>;

struct Analysis {
  /// Runs in parallel, for every file. An empty result means that there is nothing to report.
  std::function<Delivery(const scan::Location&, const binary::Region&, DeviceCode&)> analyse;
  /// These run in order. on_end follows each input, and tells whether anything of it was reported.
  std::function<void(const scan::Location&, const Finding&)> on_unreadable;
  std::function<void(const std::string& path, bool reported)> on_end;
  decltype(scan::Visitor::on_image) on_image;  ///< Optional.
};

void scan_inputs(const compat::Tables& tables, const std::vector<Input>& inputs,
                 const ScanOptions& options, const Analysis& analysis);

}  // namespace fdtdk::check

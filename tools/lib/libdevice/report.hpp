#pragma once

#include <fdtdk/error.hpp>
#include <optional>
#include <string>
#include <vector>

#include "libdevice/files.hpp"
#include "libdevice/llvm_rules.hpp"

namespace fdtdk::libdevice {

/// Every member may be left empty.
struct Request {
  std::string toolkit;
  std::string consumer;  ///< One of consumer_names().
  std::optional<Version> llvm;
  std::optional<Arch> gpu;
};

struct Report {
  std::string consumer;        ///< For people.
  std::vector<Attempt> tried;  ///< In order, up to the one that ended the search.
  std::string path;            ///< Empty if the search gave no valid file.
  std::optional<Version> release;
  std::string setting;  ///< What makes the consumer take `path`, or else another valid file.
  std::optional<Llvm> llvm;
  std::optional<Version> llvm_needed;  ///< By the GPU.
  std::vector<Finding> findings;
};

std::vector<std::string> consumer_names();

Report examine(const compat::Tables& tables, const Request& request);

}  // namespace fdtdk::libdevice

#pragma once

// Fleet files on disk.

#include <string>

#include "fleet/fleet.hpp"

namespace fdtdk::fleet {

/// JSON or CSV. "-" is standard input.
Fleet load_fleet(const compat::Tables& tables, const std::string& path);

/// The file that `ptxcheck fleet -o` is about to replace.
class FleetOutput {
 public:
  /// Throws if the path cannot be written, or holds something other than a fleet file.
  FleetOutput(const compat::Tables& tables, std::string path);

  /// Empty if there is no file yet.
  const Fleet& earlier() const { return earlier_; }

  /// `extends` says that `fleet` was made from earlier(). Where something would be lost all the
  /// same, the earlier file is kept under another name, which is returned.
  std::string replace(const Fleet& fleet, bool extends) const;

 private:
  std::string path_;
  std::string earlier_bytes_;
  Fleet earlier_;
};

}  // namespace fdtdk::fleet

#pragma once

#include <memory>
#include <vector>

#include "compat/requirements.hpp"
#include "scan/walk.hpp"

namespace fdtdk::cli {

struct InspectedFile {
  scan::Location where;
  DeviceCode code;
  compat::Requirements requirements;
  std::vector<Finding> findings;  ///< Why it is unreadable, if it is.
};

/// Takes files one at a time, so that a large scan need not keep them.
class InspectRenderer {
 public:
  virtual ~InspectRenderer() = default;
  virtual void add(const InspectedFile& file) = 0;
  virtual void finish() = 0;
};

/// A few files in full, and many as a table. `verbose` lists every module of every file.
std::unique_ptr<InspectRenderer> make_inspect_text(bool verbose);

}  // namespace fdtdk::cli

#pragma once

// What a Python environment imports from outside its own folder.

#include <string>
#include <vector>

#include "check/scanner.hpp"
#include "compat/target.hpp"

namespace fdtdk::check {

struct Imports {
  struct Missing {
    std::string named_in;
    std::string folder;
  };

  std::vector<std::string> sites;  ///< The site-packages of other environments.
  std::vector<Missing> missing;    ///< Folders that are not on this machine.
};

/// Adds to each input what else its environments have on sys.path: the job's PYTHONPATH, the user's
/// site, editable installs, the folders in .pth files, and an included base. Nothing is run.
Imports add_imported_files(std::vector<Input>& inputs, const compat::Environment& job);

}  // namespace fdtdk::check

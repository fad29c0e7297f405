#pragma once

// The libdevice files of one folder, and the record of a search through several.

#include <optional>
#include <string>
#include <vector>

#include "compat/tables/tables.hpp"

namespace fdtdk::libdevice {

inline constexpr const char* single_name = "libdevice.10.bc";

/// One place that was tried.
struct Attempt {
  std::string place;
  std::string origin;   ///< Why it was tried: "CUDA_HOME".
  std::string problem;  ///< Completes "PLACE ...". Empty if it has a valid file.
  std::string file;     ///< The one that it has, valid or not.

  bool succeeded() const { return problem.empty(); }
};

/// A file, which must be there and be bitcode.
Attempt try_file(const std::string& file, const std::string& origin);

/// The single file, or else the per-architecture one for the GPU `sm`. 0 stands for any GPU.
Attempt try_folder(const compat::Tables& tables, const std::string& folder,
                   const std::string& origin, int sm);
/// As try_folder, without the single file.
Attempt try_old_names(const compat::Tables& tables, const std::string& folder,
                      const std::string& origin, int sm);

/// The NN of each libdevice.compute_NN.10.bc in a folder, highest first.
std::vector<int> old_architectures(const std::string& folder);
std::string old_name(int compute);

/// ROOT of ROOT/nvvm/libdevice/FILE, or "" for a file that lies otherwise.
std::string root_of(const std::string& file);

/// By the headers or the version file of its toolkit.
std::optional<Version> release_of_root(const std::string& root);
/// libdevice carries no version, but its size tells the releases apart. Empty if none is known.
std::vector<Version> releases_by_size(const compat::Tables& tables, const std::string& file);

}  // namespace fdtdk::libdevice

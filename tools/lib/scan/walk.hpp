#pragma once

#include <fdtdk/error.hpp>
#include <functional>
#include <string>
#include <vector>

#include "binary/region.hpp"
#include "scan/listing.hpp"

namespace fdtdk::scan {

struct Location {
  std::string file;
  std::vector<std::string> members;  ///< The path within archives, outermost first.
  bool was_found = false;            ///< In a folder or an archive, and not named itself.
  bool in_container = false;         ///< In an image or a root folder.
  std::size_t input_length = 0;      ///< How much of `file` is the folder on the command line.

  /// The innermost path, and its last part.
  const std::string& path() const { return members.empty() ? file : members.back(); }
  std::string name() const { return path().substr(path().rfind('/') + 1); }
  /// The archive that holds it, as str() gives that. Empty for a file on disk.
  std::string archive() const;
  /// "torch.whl(torch/lib/libtorch_cuda.so)"
  std::string str() const;
};

struct Visitor {
  /// May throw an Error, which then goes to on_error.
  std::function<void(const Location&, const binary::Region&)> on_file;
  std::function<void(const Location&, const Finding&)> on_error;
  /// Optional. The root of a container image, and its variables as NAME=VALUE.
  std::function<void(const Location&, const std::vector<std::string>&)> on_image;
};

/// Visits a job's file or, if that is an archive or an image, every file within it, at any depth.
/// A damaged member does not stop the others.
void walk(const Job& job, const Visitor& visitor);

/// The same for bytes that are not on disk.
void walk(const std::string& name, const binary::Region& bytes, const Visitor& visitor);

/// Whether a folder is an unpacked `docker save` or an OCI layout.
bool is_image_folder(const std::string& path);

}  // namespace fdtdk::scan

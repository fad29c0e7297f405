#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "binary/region.hpp"

namespace fdtdk::scan {

/// Finds a file of a saved image by its path, in an archive or a folder.
using BlobLookup = std::function<std::optional<binary::Region>(const std::string& path)>;

struct ContainerImage {
  std::string name;
  std::vector<std::string> layers;            ///< Paths for the BlobLookup, the lowest layer first.
  std::vector<std::string> environment = {};  ///< NAME=VALUE
};

/// The images that `docker save` or an OCI layout describes. Empty if this is neither.
std::vector<ContainerImage> read_image_manifests(const BlobLookup& blob);

/// Whether a path in a tar could be a manifest or a layer.
bool may_belong_to_image(const std::string& path);

}  // namespace fdtdk::scan

#pragma once

#include <vector>

#include "binary/region.hpp"
#include "compat/target.hpp"

namespace fdtdk::check {

/// Reads the bytes of each image that a target's driver would pick, in a file of any size. Throws
/// if one is damaged.
void examine_loaded_images(const compat::Tables& tables, const std::vector<compat::Target>& targets,
                           const binary::Region& file, DeviceCode& code, unsigned threads = 1);

}  // namespace fdtdk::check

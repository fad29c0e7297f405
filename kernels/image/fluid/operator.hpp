#pragma once

#include <fdtdk/image/fluid.hpp>
#include <string_view>

#include "image/checks.hpp"

namespace fdtdk::image::detail {

/// The device code of this folder.
std::string_view fluid_code();

void check_fluid(const Checks& checks, const Grid& grid, const Fluid& fluid, bool inverse);

}  // namespace fdtdk::image::detail

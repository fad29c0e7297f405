#pragma once

#include <fdtdk/image/fluid.hpp>

#include "image/checks.hpp"

namespace fdtdk::image::detail {

void check_fluid(const Checks& checks, const Grid& grid, const Fluid& fluid, bool inverse);

}  // namespace fdtdk::image::detail

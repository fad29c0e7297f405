#pragma once

#include <string_view>

#include "compat/target.hpp"

namespace fdtdk::compat {

/// Whether NVIDIA's container runtime starts an image with this value of NVIDIA_REQUIRE_CUDA, such
/// as "cuda>=12.4 brand=tesla,driver>=470,driver<471". Spaces mean "or", and commas "and".
Answer meets_requirement(const Tables& tables, const Target& target, std::string_view requirement);

}  // namespace fdtdk::compat

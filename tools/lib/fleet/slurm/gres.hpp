#pragma once

// What Slurm's generic resources say of a node's GPUs.

#include <string>
#include <string_view>
#include <vector>

#include "compat/gpu_name.hpp"
#include "fleet/fleet.hpp"

namespace fdtdk::fleet {

/// "a100" and "" for "gpu:a100:4(S:0,1),gpu:2,shard:8".
std::vector<std::string> gpu_types_in(std::string_view gres);

/// Administrators name the types freely. One that names no product, such as "tesla" or the MIG
/// slice "1g.5gb", becomes an unknown GPU.
std::vector<FleetGpu> gpus_of_types(compat::GpuNames& names, const std::vector<std::string>& types);

}  // namespace fdtdk::fleet

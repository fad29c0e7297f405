#pragma once

#include <optional>
#include <string>

#include "compat/target.hpp"

namespace fdtdk::advice {

/// How to put the libraries of the driver `needed`, or a newer one, over the target's kernel
/// module without root. Absent where NVIDIA does not support that.
std::optional<std::string> forward_compatibility_advice(const compat::Tables& tables,
                                                        const compat::Target& target,
                                                        const DriverVersion& needed);

/// The same in general terms, where the GPU or the driver is not known.
std::string forward_compatibility_hint(Version cuda);

}  // namespace fdtdk::advice

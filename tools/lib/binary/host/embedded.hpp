#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/device_code.hpp"
#include "binary/region.hpp"

namespace fdtdk::binary {

struct EmbeddedCode {
  std::vector<CodeModule> modules;
  std::optional<Runtime> static_runtime;
};

/// Finds the fatbins, cubins and PTX texts in ordinary data, and the marks of a static CUDA
/// runtime. What only begins like one is passed over, since data may hold anything.
/// PTX must be followed by a NUL, unless `ends_text` lets it run to the end of the data.
EmbeddedCode find_embedded(const Region& data, bool ends_text,
                           const std::vector<RuntimeMarker>& runtime_markers);

}  // namespace fdtdk::binary

#pragma once

// Which libcuda a job gets, and whether that has what the job asks of it.

#include <map>
#include <string>
#include <vector>

#include "check/rules/compilers.hpp"

namespace fdtdk::check {

/// Absent unless `name` is that of a libcuda.
std::optional<compat::CompatLibraries> read_compat_libraries(const compat::Tables& tables,
                                                             const std::string& name,
                                                             const binary::Region& file);

/// Gives the targets the forward-compatibility libraries that the job's LD_LIBRARY_PATH leads to,
/// or else those that the fleet declares. Returns how those load on each, or nothing if there are
/// none.
std::optional<FileReport> use_compat_libraries(const compat::Tables& tables,
                                               std::vector<compat::Target>& targets,
                                               const std::string& library_path);

struct ContainerImage {
  scan::Location root;
  std::vector<std::string> variables;  ///< NAME=VALUE
};

/// The targets as they are within each image, by its root. Root folders have the key "".
using ImageTargets = std::map<std::string, std::vector<compat::Target>>;

/// Does what NVIDIA's container runtime does: it refuses an image whose NVIDIA_REQUIRE_ variables
/// are not met, sets the image's other variables, and puts its forward-compatibility libraries
/// first.
ImageTargets start_containers(const compat::Tables& tables, Survey& survey,
                              const std::vector<ContainerImage>& images,
                              const compat::Environment& job);

/// Fails each file that imports a function which the target's libcuda lacks.
void check_driver_imports(const compat::Tables& tables, Survey& survey, const TargetOf& target_of);

}  // namespace fdtdk::check

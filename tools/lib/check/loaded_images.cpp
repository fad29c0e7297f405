#include "check/loaded_images.hpp"

#include <fdtdk/error.hpp>
#include <set>

#include "binary/payload.hpp"
#include "compat/load.hpp"

namespace fdtdk::check {

void examine_loaded_images(const compat::Tables& tables, const std::vector<compat::Target>& targets,
                           const binary::Region& file, DeviceCode& code) {
  if (code.modules.empty()) return;
  std::set<int> gpus;  // which image is picked does not depend on the driver
  for (const compat::Target& target : targets) {
    if (target.sm == 0 || !gpus.insert(target.sm).second) continue;
    const compat::Driver driver = compat::parse_driver(tables, "latest", target.os, target.sm);
    for (CodeModule& module : code.modules) {
      if (!module.is_fatbin || !module.has_kernels) continue;
      const Image* picked = load_module(tables, module, {target.sm, driver, target.jit}).image;
      if (picked == nullptr) continue;
      try {
        binary::examine_image(file, module.images[picked - module.images.data()]);
      } catch (const Error&) {
        if (module.role != Role::embedded) throw;  // data may hold pieces of a container
      }
    }
  }
}

}  // namespace fdtdk::check

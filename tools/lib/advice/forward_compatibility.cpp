#include "advice/forward_compatibility.hpp"

#include <fmt/format.h>

#include "compat/gpu_name.hpp"
#include "compat/job/forward_compatibility.hpp"

namespace fdtdk::advice {
namespace {

using compat::Answer;

bool still_drives(const compat::Tables& tables, Version cuda, int sm) {
  const compat::Driver driver = compat::parse_driver(tables, cuda.str(), compat::Os::linux_os, sm);
  return !compat::has_dropped_gpu(tables, driver, sm);
}

std::optional<std::string> how_to_install(const compat::Tables& tables, Version cuda, int sm,
                                          int base) {
  const compat::ForwardCompatibility& facts = tables.forward_compatibility;
  for (auto package = facts.packages.lower_bound(cuda); package != facts.packages.end();
       ++package) {
    if (package->second.base_branches.count(base) == 0 || !still_drives(tables, package->first, sm))
      continue;
    return fmt::format(
        "conda create -y -p ~/cuda-compat-{0} -c conda-forge cuda-compat-impl={1} && export "
        "LD_LIBRARY_PATH=~/cuda-compat-{0}/cuda-compat${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
        package->first.str(), package->second.version.text);
  }
  if (cuda > facts.newest_cuda || facts.base_branches.count(base) == 0 ||
      !still_drives(tables, cuda, sm))
    return std::nullopt;
  return fmt::format(
      "download NVIDIA's package cuda-compat-{0}-{1}, and then: dpkg-deb -x "
      "cuda-compat-{0}-{1}_*.deb "
      "~/cuda-compat && export LD_LIBRARY_PATH=~/cuda-compat/usr/local/cuda-{0}.{1}/compat"
      "${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
      cuda.major, cuda.minor);
}

}  // namespace

std::optional<std::string> forward_compatibility_advice(const compat::Tables& tables,
                                                        const compat::Target& target,
                                                        const DriverVersion& needed) {
  if (!target.driver || target.os != compat::Os::linux_os) return std::nullopt;
  const int base = target.driver->version.branch();
  const Answer eligible = takes_compat_libraries(tables, target);
  // The kernel module has to know the GPU itself.
  if (eligible == Answer::no || needed.branch() <= base ||
      compat::predates_gpu(tables, *target.driver, target.sm)) {
    return std::nullopt;
  }
  const auto commands =
      how_to_install(tables, tables.release_of_branch(needed.branch())->cuda, target.sm, base);
  if (!commands) return std::nullopt;
  return fmt::format("{}use NVIDIA's forward-compatibility libraries, which need no root: {}",
                     eligible == Answer::yes ? "" : "on a data-centre GPU, ", *commands);
}

std::string forward_compatibility_hint(Version cuda) {
  return fmt::format(
      "on a data-centre GPU, NVIDIA's forward-compatibility package cuda-compat-{}-{} may stand in "
      "for a newer driver",
      cuda.major, cuda.minor);
}

}  // namespace fdtdk::advice

#include "advice/forward_compatibility.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "compat/gpu_name.hpp"

namespace fdtdk::advice {
namespace {

using compat::Answer;

Answer is_data_centre_gpu(const compat::Tables& tables, const compat::Target& target) {
  if (target.sm == 0 || compat::parse_capability(target.gpu)) return Answer::unknown;
  std::string name = to_lower(target.gpu);
  std::replace_if(name.begin(), name.end(), [](char c) { return c == '-' || c == '_'; }, ' ');
  for (const std::string_view word : split(name, ' ')) {
    if (tables.forward_compatibility.data_centre_words.count(std::string(word)) > 0)
      return Answer::yes;
  }
  return Answer::no;
}

bool still_drives(const compat::Tables& tables, Version cuda, int sm) {
  const compat::Driver driver = compat::parse_driver(tables, cuda.str(), compat::Os::linux_os, sm);
  return !compat::has_dropped_gpu(tables, driver, sm);
}

std::optional<std::string> how_to_install(const compat::Tables& tables, Version cuda, int sm) {
  const compat::ForwardCompatibility& facts = tables.forward_compatibility;
  const auto package = facts.packages.lower_bound(cuda);
  if (package != facts.packages.end() && still_drives(tables, package->first, sm)) {
    return fmt::format(
        "conda create -y -p ~/cuda-compat-{0} -c conda-forge cuda-compat-impl={1} && export "
        "LD_LIBRARY_PATH=~/cuda-compat-{0}/cuda-compat${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
        package->first.str(), package->second);
  }
  if (cuda > facts.newest_cuda || !still_drives(tables, cuda, sm)) return std::nullopt;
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
  const Answer eligible = is_data_centre_gpu(tables, target);
  // The kernel module has to know the GPU itself.
  if (eligible == Answer::no || tables.forward_compatibility.base_branches.count(base) == 0 ||
      needed.branch() <= base || compat::predates_gpu(tables, *target.driver, target.sm)) {
    return std::nullopt;
  }
  const auto commands =
      how_to_install(tables, tables.release_of_branch(needed.branch())->cuda, target.sm);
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

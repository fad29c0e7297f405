#include "machine/toolkit_places.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace fdtdk::machine {
namespace {

using Paths = std::vector<std::string>;

constexpr const char* layouts[] = {
    // NVIDIA's installers, and trees for modules
    "[Cc][Uu][Dd][Aa]*", "[Cc][Uu][Dd][Aa]/[0-9v]*", "nvidia/cuda*", "nvidia/cuda/[0-9]*",
    "NVIDIA GPU Computing Toolkit/CUDA/v*",
    // Debian
    "lib/nvidia-cuda-toolkit",
    // pip. The wheels of CUDA 11 and 12, in cuda_nvcc, have ptxas and no nvcc.
    "lib*/python3*/*-packages/nvidia/cu[0-9]*", "Lib/site-packages/nvidia/cu[0-9]*",
    "nvidia/cu[0-9]*", "lib*/python3*/*-packages/nvidia/cuda_nvcc",
    "Lib/site-packages/nvidia/cuda_nvcc",
    // The HPC SDK, from each level of its tree
    "nvidia/hpc_sdk/Linux_*/*/cuda/[0-9]*", "hpc_sdk/Linux_*/*/cuda/[0-9]*",
    "Linux_*/*/cuda/[0-9]*",
    // Spack, whose trees have two depths
    "opt/spack/*/cuda-[0-9]*", "opt/spack/*/*/cuda-[0-9]*", "linux-*/cuda-[0-9]*",
    "linux-*/*/cuda-[0-9]*"};

Paths python_prefixes() {
  Paths prefixes;
  for (const char* name : {"python3", "python"}) {
    const std::string bin = system::folder_of(system::find_program(name).value_or(""));
    const std::string prefix = system::folder_of(bin);
    const bool system = prefix == "/" || prefix == "/usr" || prefix == "/usr/local";
    if (system::name_of(bin) == "bin" && !system) prefixes.push_back(prefix);
  }
  return prefixes;
}

Paths system_prefixes() {
  Paths prefixes = {"/usr/local", "/opt", "/usr", "/opt/spack"};
  if (const std::string home = system::variable("HOME"); !home.empty()) {
    prefixes.insert(prefixes.end(), {home, home + "/.local", home + "/spack"});
  }
  return prefixes;
}

std::vector<ToolkitPlace> preferred_places() {
  std::vector<ToolkitPlace> places;
  const auto add = [&](const Paths& paths, const char* origin) {
    for (const std::string& path : paths) {
      if (!path.empty()) places.push_back({path, origin, true});
    }
  };
  add({program_in("CUDACXX")}, "CUDACXX");
  add(system::folders_in("CUDAToolkit_ROOT"), "CUDAToolkit_ROOT");
  Paths on_path;
  for (const std::string& folder : system::folders_in("PATH")) {
    if (system::is_file(folder + "/nvcc")) on_path.push_back(folder + "/nvcc");
  }
  if (!on_path.empty() && !is_default_place(system::folder_of(on_path[0])))
    add({on_path[0]}, "on PATH");
  add(system::folders_in("CUDA_HOME"), "CUDA_HOME");
  add(system::folders_in("CUDA_PATH"), "CUDA_PATH");
  add(on_path, "on PATH");
  return places;
}

}  // namespace

bool is_default_place(std::string_view folder) {
  if (ends_with(folder, "/bin")) folder.remove_suffix(4);
  constexpr std::string_view defaults[] = {
      "", "/usr", "/usr/local", "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"};
  return std::find(std::begin(defaults), std::end(defaults), folder) != std::end(defaults);
}

std::string program_in(const char* name) {
  const std::string command = system::variable(name);
  if (const auto whole = system::find_program(command)) return *whole;
  std::string program = command.substr(0, command.find(" -"));
  program.erase(std::remove(program.begin(), program.end(), '"'), program.end());
  return system::find_program(std::string(trim(program))).value_or("");
}

Paths places_below(const std::string& prefix) {
  Paths places = {prefix};
  for (const char* pattern : layouts) {
    for (std::string& match : system::glob_below(prefix, pattern)) {
      if (system::is_folder(match)) places.push_back(std::move(match));
    }
  }
  return places;
}

std::vector<ToolkitPlace> toolkit_places(const Paths& hints) {
  std::vector<ToolkitPlace> places = preferred_places();
  const auto search = [&](const Paths& prefixes, const char* origin) {
    for (const std::string& prefix : prefixes) {
      for (std::string& path : places_below(system::absolute_path(prefix))) {
        places.push_back({std::move(path), origin, false});
      }
    }
  };
  search(hints, "hints");
  for (const std::string& hint : hints) {
    for (const std::string& bin : system::glob_below(system::absolute_path(hint), "*/bin")) {
      places.push_back({system::folder_of(bin), "hints", false});
    }
  }
  for (const char* name : {"CMAKE_PREFIX_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH",
                           "NVHPC_ROOT", "NVHPC_CUDA_HOME", "SPACK_ROOT"}) {
    search(system::folders_in(name), name);
  }
  search(python_prefixes(), "Python's prefix");
  search(system_prefixes(), "the usual prefixes");
  for (const std::string& folder : system::folders_in("PATH")) {
    if (system::is_file(folder + "/ptxas")) places.push_back({folder, "on PATH", false});
  }
  return places;
}

}  // namespace fdtdk::machine

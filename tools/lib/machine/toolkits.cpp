#include "machine/toolkits.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "machine/toolkit_places.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace fdtdk::machine {
namespace {

using Paths = std::vector<std::string>;

constexpr std::string_view debian_root = "/lib/nvidia-cuda-toolkit";

struct Banner {
  std::optional<Version> release;
  std::string version, problem;
};

Banner ask_version(const std::string& program) {
  const system::ProcessResult result = system::run_process({program, "--version"});
  const std::string text = result.out + result.err;
  const std::string_view line =
      system::value_after(text, "Cuda compilation tools, release ", "\r\n");
  const auto release = Version::parse(split(line, ',').front());
  if (release) return {release, std::string(system::value_after(line, ", V", " ")), ""};
  const std::string answer(trim(split(text, '\n').front()));
  return {std::nullopt, "",
          answer.empty() ? program + " " + result.describe_end()
                         : program + " --version says '" + answer + "'"};
}

std::string program_at(const std::string& place, const std::string& name) {
  if (system::is_file(place)) return contains(system::name_of(place), name) ? place : "";
  Paths folders = locations("programs_below_root");
  for (std::string& folder : folders) folder.insert(0, place + "/");
  folders.push_back(place);
  // Debian's /usr/lib/cuda only poses as a root.
  if (ends_with(place, "/lib/cuda")) {
    folders.push_back(system::folder_of(system::folder_of(place)).append(debian_root) + "/bin");
  }
  for (std::string& path : folders) {
    if (system::is_file(path.append("/").append(name))) return path;
  }
  return "";
}

// nvcc looks for its parts beside the path that it was called with, so a link to it is followed,
// unless the link is in a toolkit's own bin folder.
std::string nvcc_at(const std::string& place) {
  const std::string path = program_at(place, "nvcc");
  const std::string target = system::real_path(path);
  if (path.empty() || system::name_of(target) == "ccache" || system::name_of(target) == "sccache")
    return "";
  const std::string folder = system::real_path(system::folder_of(path));
  const bool stays = system::is_file(folder + "/nvcc.profile") || system::name_of(target) != "nvcc";
  return stays ? folder + "/" + system::name_of(path) : target;
}

Paths include_folders(std::string_view flags) {
  Paths folders;
  for (auto at = flags.find("-I"); at != std::string_view::npos; at = flags.find("-I")) {
    const bool quoted = at > 0 && flags[at - 1] == '"';
    flags.remove_prefix(at + 2);
    folders.emplace_back(flags.substr(0, flags.find_first_of(quoted ? "\"" : "\" ")));
    flags.remove_prefix(folders.back().size());
  }
  return folders;
}

std::string first_with_headers(const Paths& folders) {
  for (const std::string& folder : folders) {
    if (system::is_file(folder + "/cuda_runtime_api.h")) return system::real_path(folder);
  }
  return "";
}

// A wrapper script, such as Debian's, names the real nvcc.
std::string guess_bin(const std::string& nvcc) {
  const std::string script = system::read_start(nvcc, 4096);
  const auto end = starts_with(script, "#!") ? script.rfind("/nvcc") : std::string::npos;
  if (end == std::string::npos) return system::folder_of(nvcc);
  const auto start = script.find_last_of(" \t\n\"'=", end) + 1;
  const std::string bin = script.substr(start, end - start);
  return system::is_file(bin + "/nvcc.profile") ? bin : system::folder_of(nvcc);
}

std::string guess_libdevice_folder(const std::string& root) {
  const std::string profile = system::read_start(root + "/bin/nvcc.profile", 4096);
  const std::string_view line = system::value_after(profile, "NVVMIR_LIBRARY_DIR", "\r\n");
  const std::string_view folder = trim(system::value_after(line, "=", ""));
  return starts_with(folder, "/") ? std::string(folder) : root + "/nvvm/libdevice";
}

// nvcc prints its profile before it refuses the input. Without a host compiler it prints nothing,
// and the usual layouts have to serve.
void locate_parts(Toolkit& toolkit) {
  const std::string profile = system::run_process({toolkit.nvcc, "-v", "fdtdk-probe"}).err;
  const auto value = [&](const std::string& name) {
    return std::string(system::value_after(profile, "#$ " + name + "=", "\r\n"));
  };
  const std::string here = value("_HERE_");
  const std::string bin = system::real_path(here.empty() ? guess_bin(toolkit.nvcc) : here);
  toolkit.root = system::folder_of(bin);

  Paths folders;
  const std::string path = value("PATH");
  for (const std::string_view folder : split(path, ':')) {
    if (!folder.empty()) folders.push_back(system::real_path(std::string(folder)));
  }
  folders.push_back(bin);
  for (std::string& folder : system::folders_in("PATH")) folders.push_back(std::move(folder));
  toolkit.ptxas = system::find_program_in(folders, "ptxas").value_or("");
  toolkit.fatbinary = system::find_program_in(folders, "fatbinary").value_or("");

  // Debian's profile names no headers, since they are in /usr/include.
  folders = include_folders(value("INCLUDES"));
  for (std::string& folder : system::glob_below(toolkit.root, "targets/*/include")) {
    if (here.empty()) folders.push_back(std::move(folder));
  }
  folders.push_back(toolkit.root + "/include");
  if (ends_with(toolkit.root, debian_root)) {
    folders.push_back(system::folder_of(system::folder_of(toolkit.root)) + "/include");
  }
  toolkit.include = first_with_headers(folders);
  toolkit.libdevice_folder = system::real_path(here.empty() ? guess_libdevice_folder(toolkit.root)
                                                            : value("NVVMIR_LIBRARY_DIR"));
}

Toolkit named_by(const std::string& program) {
  const Banner banner = ask_version(program);
  Toolkit toolkit;
  toolkit.root = system::real_path(system::folder_of(program));
  if (system::name_of(toolkit.root) == "bin") toolkit.root = system::folder_of(toolkit.root);
  toolkit.release = banner.release;
  toolkit.version = banner.version;
  toolkit.problem = banner.problem;
  return toolkit;
}

Toolkit of_nvcc(const std::string& nvcc) {
  Toolkit toolkit = named_by(nvcc);
  toolkit.nvcc = nvcc;
  if (toolkit.release) locate_parts(toolkit);
  if (!toolkit.ptxas.empty()) toolkit.ptxas_release = ask_version(toolkit.ptxas).release;
  return toolkit;
}

Toolkit of_ptxas(const std::string& ptxas) {
  Toolkit toolkit = named_by(ptxas);
  toolkit.ptxas = ptxas;
  toolkit.ptxas_release = toolkit.release;
  toolkit.fatbinary = system::find_program_in({system::folder_of(ptxas)}, "fatbinary").value_or("");
  toolkit.include = first_with_headers({toolkit.root + "/include"});
  return toolkit;
}

bool comes_before(const Toolkit& a, const Toolkit& b) {
  if (a.preferred || b.preferred) return a.preferred && !b.preferred;
  const auto number = [](const Toolkit& toolkit) {
    return DriverVersion::parse(toolkit.version).value_or(DriverVersion{});
  };
  return number(b) < number(a);
}

}  // namespace

std::vector<Toolkit> find_toolkits(const Paths& hints) {
  const std::vector<ToolkitPlace> places = toolkit_places(hints);
  std::vector<Toolkit> toolkits;
  std::set<std::string> programs;
  std::set<std::string> roots;
  // Wrappers and links lead to one toolkit by many paths.
  const auto add = [&](Toolkit toolkit, const ToolkitPlace& place) {
    if (!roots.insert(toolkit.root).second) return;
    programs.insert(system::real_path(toolkit.ptxas));
    toolkit.origin = place.origin;
    toolkit.preferred = place.preferred;
    toolkits.push_back(std::move(toolkit));
  };
  for (const ToolkitPlace& place : places) {
    const std::string nvcc = nvcc_at(place.path);
    if (!nvcc.empty() && programs.insert(nvcc).second) add(of_nvcc(nvcc), place);
  }
  for (const ToolkitPlace& place : places) {
    const std::string ptxas = program_at(place.path, "ptxas");
    if (ptxas.empty() || system::is_file(system::folder_of(ptxas) + "/nvcc")) continue;
    if (programs.insert(system::real_path(ptxas)).second) add(of_ptxas(ptxas), place);
  }
  std::stable_sort(toolkits.begin(), toolkits.end(), comes_before);
  return toolkits;
}

std::optional<Toolkit> describe_toolkit(const std::string& place) {
  const std::string path = system::absolute_path(place);
  if (const std::string nvcc = nvcc_at(path); !nvcc.empty()) return of_nvcc(nvcc);
  if (const std::string ptxas = program_at(path, "ptxas"); !ptxas.empty()) return of_ptxas(ptxas);
  return std::nullopt;
}

std::string nvcc_on_path() {
  for (const std::string& folder : system::folders_in("PATH")) {
    std::string nvcc = system::is_program(folder + "/nvcc") ? nvcc_at(folder + "/nvcc") : "";
    if (!nvcc.empty()) return nvcc;
  }
  return "";
}

std::optional<Version> header_release(const std::string& include) {
  for (const auto& [file, macro] : {std::pair("/cuda_runtime_api.h", "#define CUDART_VERSION "),
                                    std::pair("/cuda.h", "#define CUDA_VERSION ")}) {
    const std::string text = system::read_start(include + file);
    const auto number = parse_count(trim(system::value_after(text, macro, "/\r\n")));
    if (number) return Version{*number / 1000, *number % 1000 / 10};
  }
  return std::nullopt;
}

}  // namespace fdtdk::machine

// `module` is a shell function, so the names of the files are read instead.

#include <algorithm>

#include "base/text.hpp"
#include "doctor/gather.hpp"
#include "system/files.hpp"

namespace fdtdk::doctor {
namespace {

using namespace system;

// "cuda/12.4.1", "devel/cudatoolkit/23.9_12.2", "cuda12.2/toolkit/12.2.2" and "cuda-12.4", but not
// "cudnn/9.1" or "openmpi/4.1-cuda-12.4".
std::optional<Version> release_in(const std::string& name) {
  const std::string lower = "/" + to_lower(name);
  for (const std::string product :
       {"/cuda", "/nvidia-cuda", "/cudacore", "/cudatoolkit", "/cuda-toolkit", "/toolkit"}) {
    for (const char* separator : {"/", "-"}) {
      std::string_view rest = value_after(lower, product + separator, "");
      if (contains(rest, "/")) continue;
      if (starts_with(rest, "v")) rest.remove_prefix(1);
      rest = rest.substr(0, rest.find_first_not_of("0123456789._"));
      const auto parts = split(split(rest, '_').back(), '.');
      const auto first = parse_count(parts[0]);
      const auto second = parts.size() > 1 ? parse_count(parts[1]) : std::nullopt;
      if (first && second) return Version{*first, *second};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<ToolkitModule> find_modules() {
  const std::string loaded = ":" + variable("LOADEDMODULES") + ":";
  const std::string cuda = "*[Cc][Uu][Dd][Aa]*";
  std::vector<ToolkitModule> modules;
  for (const std::string& folder : folders_in("MODULEPATH")) {
    for (const std::string& pattern :
         {cuda, cuda + "/*", cuda + "/toolkit/*", "*/" + cuda + "/*"}) {
      for (const std::string& file : glob_below(folder, pattern)) {
        std::string name = file.substr(folder.size() + 1);
        if (ends_with(name, ".lua")) name.erase(name.size() - 4);
        const auto release = is_file(file) ? release_in(name) : std::nullopt;
        if (release && !contains(loaded, ":" + name + ":")) modules.push_back({name, *release});
      }
    }
  }
  std::stable_sort(modules.begin(), modules.end(),
                   [](const auto& a, const auto& b) { return a.release > b.release; });
  return modules;
}

}  // namespace fdtdk::doctor

#include "advice/installers.hpp"

namespace fdtdk::advice {

std::string install_toolkit_command(const compat::Tables& tables, Version release) {
  constexpr std::string_view placeholder = "<version>";
  for (const compat::Installer& installer : tables.installers) {
    if (release < installer.first_toolkit) continue;
    std::string command = installer.command;
    for (auto at = command.find(placeholder); at != std::string::npos;
         at = command.find(placeholder)) {
      command.replace(at, placeholder.size(), release.str());
    }
    return command;
  }
  return "take CUDA " + release.str() + " from https://developer.nvidia.com/cuda-toolkit-archive";
}

}  // namespace fdtdk::advice

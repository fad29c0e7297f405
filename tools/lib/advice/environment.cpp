#include "advice/environment.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace fdtdk::advice {

std::string use_driver(const DriverVersion& oldest) {
  return "use driver " + oldest.text + " or later";
}

// The installer only unpacks with -x, and its libraries then work from anywhere.
std::string unpack_driver_advice(const DriverVersion& version) {
  return fmt::format(
      "without root, unpack the libraries of driver {0}: sh NVIDIA-Linux-$(uname -m)-{0}.run -x "
      "--target ~/nvidia-{0} && /sbin/ldconfig -n ~/nvidia-{0} && export "
      "LD_LIBRARY_PATH=~/nvidia-{0}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
      version.text);
}

std::string export_command(const std::string& name, const std::string& value) {
  return "export " + name + "=" + shell_quote(value);
}

std::string prepend_to_path(const std::string& folder) {
  return export_command("PATH", folder) + ":$PATH";
}

}  // namespace fdtdk::advice

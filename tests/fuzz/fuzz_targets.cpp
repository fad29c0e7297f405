// Fleet files, and the names of GPUs and drivers.

#include "fleet/fleet.hpp"
#include "fuzz.hpp"

void fdtdk::fuzz::try_input(std::string_view input) {
  const compat::Tables& tables = compat::Tables::builtin();
  const auto targets =
      input.substr(0, 1) == "{"
          ? fleet::parse_fleet(tables, input)
          : std::vector{compat::parse_target(tables, input, "", compat::Os::windows)};
  const binary::Region ptx(binary::borrow_bytes(".version 9.2 .target sm_90a .entry k {}"));
  const DeviceCode code = binary::read_device_code(ptx);
  for (const compat::Target& target : targets) compat::FileCheck(tables, code, {}).on(target);
}

// Static libraries, image manifests and layers, and our use of libarchive.

#include "fuzz.hpp"
#include "scan/walk.hpp"

void fdtdk::fuzz::try_input(std::string_view input) {
  scan::walk(
      "", binary::Region(binary::borrow_bytes(input)),
      {[](const scan::Location&, const binary::Region& file) { binary::read_device_code(file); },
       [](const scan::Location&, const Finding&) {},
       [](const scan::Location&, const std::vector<std::string>&) {}});
}

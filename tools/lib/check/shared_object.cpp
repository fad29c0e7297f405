#include "check/shared_object.hpp"

#include <algorithm>

#include "base/causes.hpp"
#include "base/text.hpp"

namespace fdtdk::check {
namespace {

// Every release exports its functions anew, as in __nvJitLinkCreate_12_4.
std::optional<Version> jit_link_version(std::string_view symbol) {
  if (!starts_with(symbol, "__nvJitLink")) return std::nullopt;
  const auto parts = split(symbol, '_');
  const auto first = parse_count(parts[parts.size() - 2]);
  const auto second = parse_count(parts.back());
  return first && second ? std::optional(Version{*first, *second}) : std::nullopt;
}

SharedObject describe(const binary::ElfFile& elf) {
  // A real driver library has tens of megabytes.
  constexpr std::uint64_t largest_stub = 1 << 20;

  SharedObject object;
  object.linkage = elf.linkage();
  object.platform = {elf.machine(), elf.is_64_bit()};
  for (const binary::ElfSegment& segment : elf.segments()) {
    if (segment.type == PT_INTERP) object.is_program = object.linkage.soname.empty();
  }
  object.opens_driver = starts_with(object.linkage.soname, "libcudart") ||
                        elf.find_section(".nvFatBinSegment") != nullptr;
  bool defines_init = false;
  elf.for_each_symbol(".dynsym", [&](const binary::ElfSymbol& symbol) {
    auto& version = symbol.is_defined ? object.jit_link_provided : object.jit_link_needed;
    version = std::max(version, jit_link_version(symbol.name));
    defines_init = defines_init || (symbol.is_defined && symbol.name == "cuInit");
  });
  // WSL's libcuda is small too, but loads the real one from Windows.
  object.is_stub_driver = defines_init && elf.file().size() < largest_stub &&
                          !contains(elf.file().peek(0, largest_stub), "dlopen");
  return object;
}

}  // namespace

std::optional<SharedObject> read_shared_object(const std::string& path) {
  try {
    const binary::Region file(binary::open_file(path));
    if (file.peek(0, 4) != binary::elf_magic) return std::nullopt;
    const binary::ElfFile elf(file);
    if (elf.machine() == binary::elf_machine_cuda || elf.segments().empty()) return std::nullopt;
    return describe(elf);
  } catch (const Error&) {
    return std::nullopt;  // the loader moves on too, and the scan reports a damaged input
  }
}

bool belongs_to_driver(std::string_view name) {
  return starts_with(name, "libcuda.so") || starts_with(name, "libnvidia-") ||
         starts_with(name, "libnvcuvid");
}

bool is_cuda_library(std::string_view name) {
  constexpr std::string_view prefixes[] = {
      "libcudart", "libcublas",  "libcudnn",      "libcudss",    "libcufft",     "libcufile",
      "libcupti",  "libcurand",  "libcusolver",   "libcusparse", "libcutensor",  "libnccl",
      "libnpp",    "libnvblas",  "libnvfatbin",   "libnvinfer",  "libnvJitLink", "libnvjpeg",
      "libnvrtc",  "libnvshmem", "libnvToolsExt", "libnvvm"};
  return std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](std::string_view prefix) { return starts_with(name, prefix); });
}

}  // namespace fdtdk::check

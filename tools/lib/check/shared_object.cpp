#include "check/shared_object.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compat/tables/driver_symbols.hpp"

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

void note_import(const binary::ElfSymbol& symbol, SharedObject& object) {
  using compat::Output;
  const auto asks = [&](CompilerKind kind, Output output) {
    const auto [known, is_new] = object.compiles.emplace(kind, output);
    if (known->second != output) known->second = Output::either;
  };
  const std::string_view name = symbol.name;
  if (name == "nvrtcGetPTX") asks(CompilerKind::nvrtc, Output::ptx);
  if (name == "nvrtcGetCUBIN") asks(CompilerKind::nvrtc, Output::cubin);
  if (name == "nvvmGetCompiledResult") asks(CompilerKind::nvvm, Output::ptx);
  if (contains(name, "nvJitLinkGetLinkedCubin")) asks(CompilerKind::nvjitlink, Output::cubin);
  if (symbol.is_weak || !starts_with(name, "cu")) return;  // a weak one may be missing
  if (const auto first = compat::first_cuda_with_symbol(name)) {
    object.newest_driver_import =
        std::max(object.newest_driver_import, {{*first, std::string(name)}});
  }
}

SharedObject describe(const binary::ElfFile& elf, bool with_exports) {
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
    if (!symbol.is_defined) {
      note_import(symbol, object);
    } else if (with_exports && symbol.is_function && !symbol.is_weak) {
      object.exports.push_back(std::hash<std::string_view>()(symbol.name));
    }
  });
  std::sort(object.exports.begin(), object.exports.end());
  // WSL's libcuda is small too, but loads the real one from Windows.
  object.is_stub_driver = defines_init && elf.file().size() < largest_stub &&
                          !contains(elf.file().peek(0, largest_stub), "dlopen");
  return object;
}

}  // namespace

std::optional<SharedObject> read_shared_object(const binary::Region& file, bool with_exports) {
  const std::string ident = file.peek(0, EI_NIDENT);
  if (ident.size() < EI_NIDENT || !starts_with(ident, binary::elf_magic) ||
      ident[EI_DATA] != ELFDATA2LSB)
    return std::nullopt;
  const binary::ElfFile elf(file);
  if (elf.machine() == binary::elf_machine_cuda || elf.segments().empty()) return std::nullopt;
  return describe(elf, with_exports);
}

}  // namespace fdtdk::check

#include "binary/cubin.hpp"

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/limits.hpp"

namespace fdtdk::binary {
namespace {

constexpr int first_new_abi = 8;

std::optional<Version> decode_toolkit(std::uint32_t tenths) {
  if (tenths < 10 || tenths > 999) return std::nullopt;
  return Version{static_cast<int>(tenths / 10), static_cast<int>(tenths % 10)};
}

std::string section_text(const ElfFile& cubin, std::string_view name) {
  constexpr std::size_t enough = 1 << 14;
  const ElfSection* section = cubin.find_section(name);
  return section == nullptr ? std::string() : cubin.contents(*section).peek(0, enough);
}

std::string_view word_after(std::string_view text, std::string_view lead) {
  const auto at = text.find(lead);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + lead.size());
  return text.substr(0, text.find_first_of(std::string_view(" ,\0", 3)));
}

void read_new_abi(const ElfFile& cubin, Image& image) {
  image.arch.sm = static_cast<int>((cubin.flags() >> 8) & 0xFF);
  const std::string tool_note = section_text(cubin, ".note.nv.tkinfo");
  image.toolkit = Version::parse(word_after(tool_note, ", release "));
  const ElfSection* info = cubin.find_section(".note.nv.cuinfo");
  if (!image.toolkit && info != nullptr) {
    image.toolkit = decode_toolkit(cubin.contents(*info).record(0, 32, "cubin note").u32(28));
  }

  const auto specific = compat_says_specific(section_text(cubin, ".nv.compat"));
  if (specific.value_or((cubin.flags() & 0x8) != 0)) {
    image.arch.suffix = Suffix::specific;
  } else if (const auto named = Arch::parse(word_after(tool_note, "-arch "))) {
    // Only ptxas's command line tells of the f suffix.
    if (named->suffix == Suffix::family) image.arch.suffix = Suffix::family;
  }
}

}  // namespace

bool is_cubin(std::string_view prefix) {
  return prefix.size() >= cubin_prefix_size && starts_with(prefix, elf_magic) &&
         prefix.substr(18, 2) == std::string_view("\xBE\0", 2);
}

std::optional<Version> toolkit_of_old_cubin(std::string_view prefix) {
  if (!is_cubin(prefix) || prefix[8] >= first_new_abi) return std::nullopt;
  return decode_toolkit(Record(std::string(prefix), 0, "cubin header").u32(20));
}

std::optional<bool> compat_says_specific(std::string_view records) {
  constexpr char sized_format = 4;
  constexpr char specific_attribute = 9;
  while (records.size() >= 4) {
    if (records[1] == specific_attribute) return records[2] != 0;
    const std::size_t payload =
        static_cast<unsigned char>(records[2]) + 256U * static_cast<unsigned char>(records[3]);
    records.remove_prefix(std::min(records.size(), 4 + (records[0] == sized_format ? payload : 0)));
  }
  return std::nullopt;
}

Image read_cubin(const ElfFile& cubin) {
  if (cubin.machine() != elf_machine_cuda) cubin.header().reject("this is not a cubin");
  Image image;
  image.kind = ImageKind::sass;
  if (cubin.abi_version() >= first_new_abi) {
    read_new_abi(cubin, image);
  } else {
    image.arch.sm = static_cast<int>(cubin.flags() & 0xFF);
    if ((cubin.flags() & 0x800) != 0 && image.arch.sm >= 90) image.arch.suffix = Suffix::specific;
    image.toolkit = toolkit_of_old_cubin(cubin.header().bytes());
  }
  if (image.arch.sm < 10) cubin.header().reject("the cubin names no architecture");
  image.toolkit_exact = image.toolkit.has_value();
  image.offset = cubin.file().offset();
  image.size = image.stored_size = cubin.file().size();
  return image;
}

std::vector<std::string> cubin_kernels(const ElfFile& cubin) {
  constexpr std::uint8_t entry_point = 0x10;
  std::vector<std::string> names;
  std::uint64_t total = 0;
  cubin.for_each_symbol(".symtab", [&](const ElfSymbol& symbol) {
    if (!symbol.is_function || !symbol.is_defined || (symbol.other & entry_point) == 0) return;
    total += symbol.name.size() + sizeof(std::string);
    if (total > limits::kernel_names_size) {
      fail(cause::limit_exceeded, "the kernel names of a cubin exceed the limit of " +
                                      format_size(limits::kernel_names_size));
    }
    names.emplace_back(symbol.name);
  });
  return names;
}

}  // namespace fdtdk::binary

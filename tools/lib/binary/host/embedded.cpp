#include "binary/host/embedded.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/bare_module.hpp"
#include "binary/cubin.hpp"
#include "binary/fatbin.hpp"
#include "binary/host/signature_search.hpp"
#include "binary/limits.hpp"

namespace fdtdk::binary {
namespace {

bool is_text(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte >= ' ' && byte < 0x7F) || (byte >= '\t' && byte <= '\r') ||
         (byte >= 0x80 && byte < 0xF8);
}

std::uint64_t text_length(const Region& bytes) {
  std::uint64_t length = 0;
  while (length < bytes.size()) {
    const std::string chunk = bytes.peek(length, 1 << 14);
    const auto end = std::find_if_not(chunk.begin(), chunk.end(), is_text);
    length += end - chunk.begin();
    if (end != chunk.end()) break;
  }
  return length;
}

// The word is common in programs' own strings, so most hits end here.
bool has_ptx_header(const Region& bytes) {
  const std::string head = bytes.peek(8, 256);
  const std::string_view rest = trim(std::string_view(head).substr(0, head.find('\0')));
  return !rest.empty() && is_digit(rest[0]) && contains(rest, ".target");
}

// The runtime's name is a format. A file that only seeks that name, as ours do, has it bare.
bool is_runtimes_own(const Region& data, std::uint64_t at) {
  return contains(data.peek(at, 13), "%");
}

Runtime identify_runtime(const Region& data, std::uint64_t at,
                         const std::vector<RuntimeMarker>& markers) {
  // The runtime's strings stay together. Further off, the same names may be the program's own.
  constexpr std::uint64_t reach = 96 << 10;
  const std::string nearby = data.peek(at - std::min(at, reach), 2 * reach);
  Runtime runtime{true, std::nullopt};
  for (const RuntimeMarker& marker : markers) {
    if (contains(nearby, marker.text)) runtime.version = std::max(runtime.version, {marker.cuda});
  }
  return runtime;
}

class Finder {
 public:
  Finder(const Region& data, bool ends_text) : data_(data), ends_text_(ends_text) {}

  /// Reads what begins at the hit, and returns how far to move on.
  std::uint64_t examine(const SignatureHit& hit) {
    const Region rest = data_.from(hit.at, "data");
    step_ = 1;
    try {
      if (hit.signature == Signature::fatbin) keep(read_fatbin(rest));
      if (hit.signature == Signature::ptx) examine_ptx(rest);
      if (hit.signature == Signature::elf) examine_elf(rest);
    } catch (const Error& error) {
      if (error.finding().cause == cause::limit_exceeded && hit.signature != Signature::elf) throw;
      count_false_signature(rest.offset());
    }
    return step_;
  }

  std::vector<CodeModule> take_modules() { return std::move(modules_); }

 private:
  void examine_ptx(const Region& rest) {
    if (!has_ptx_header(rest)) return;
    step_ = text_length(rest);
    if (step_ == rest.size() && !ends_text_) return;
    CodeModule module = read_bare_ptx(rest.slice(0, step_, "PTX text"));
    if (bool& has_non_ascii = module.images[0].has_non_ascii; has_non_ascii) {
      // A text that is stored without its NUL runs on into other data.
      const std::string text = rest.peek(0, step_);
      const std::string_view code = std::string_view(text).substr(0, text.rfind('}'));
      has_non_ascii = std::any_of(code.begin(), code.end(), [](char c) { return (c & 0x80) != 0; });
    }
    if (module.has_kernels) keep(std::move(module));  // compilers hold fragments without any
  }

  void examine_elf(const Region& rest) {
    if (!is_cubin(rest.peek(0, cubin_prefix_size))) return;
    const ElfFile tables(rest);
    std::uint64_t end = tables.tables_end();
    for (const ElfSection& section : tables.sections()) {
      if (section.is_program_data() && rest.holds(section.offset, section.size)) {
        end = std::max(end, section.offset + section.size);
      }
    }
    step_ = std::max<std::uint64_t>(end, 1);
    keep(read_bare_cubin(ElfFile(rest.slice(0, end, "cubin"))));
  }

  void keep(CodeModule module) {
    step_ = std::max(step_, module.size);
    if (module.images.empty()) return;
    images_ += module.images.size();
    check_image_count(images_, module.offset);
    module.role = Role::embedded;
    modules_.push_back(std::move(module));
  }

  void count_false_signature(std::uint64_t offset) {
    if (++false_signatures_ <= limits::false_signatures) return;
    fail(cause::limit_exceeded,
         fmt::format("data at offset {:#x}: more than the limit of {} signatures begin nothing",
                     offset, limits::false_signatures));
  }

  const Region& data_;
  bool ends_text_;
  std::uint64_t step_ = 1;
  std::uint64_t images_ = 0;
  std::uint64_t false_signatures_ = 0;
  std::vector<CodeModule> modules_;
};

}  // namespace

EmbeddedCode find_embedded(const Region& data, bool ends_text,
                           const std::vector<RuntimeMarker>& runtime_markers) {
  EmbeddedCode found;
  Finder finder(data, ends_text);
  SignatureSearch search(data);
  for (auto hit = search.next(0); hit; hit = search.next(hit->at + finder.examine(*hit))) {
    if (hit->signature == Signature::static_runtime && !found.static_runtime &&
        is_runtimes_own(data, hit->at)) {
      found.static_runtime = identify_runtime(data, hit->at, runtime_markers);
    }
  }
  found.modules = finder.take_modules();
  return found;
}

}  // namespace fdtdk::binary

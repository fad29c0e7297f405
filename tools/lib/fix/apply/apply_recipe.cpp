#include "fix/apply/apply_recipe.hpp"

#include <set>

#include "base/text.hpp"
#include "binary/decompress.hpp"
#include "binary/fatbin.hpp"
#include "binary/write/fatbin_writer.hpp"
#include "binary/write/ptx_edit.hpp"
#include "fix/apply/ptxas.hpp"
#include "fix/plan/refusals.hpp"

namespace fdtdk::fix {
namespace {

using binary::Region;

class Rewriter {
 public:
  Rewriter(const Recipe& recipe, const std::string& scratch) : recipe_(recipe), scratch_(scratch) {}

  std::string rewrite_text(std::string text) {
    if (starts_with(text, byte_order_mark)) text.erase(0, byte_order_mark.size());
    binary::replace_non_ascii(text);
    lower(text);
    // Bare PTX may be one of several parts that its program links.
    if (recipe_.ptxas) assemble(recipe_, text, {"--compile-only"}, scratch_);
    return text;
  }

  std::string rewrite_container(const Region& container, bool room_is_short) {
    const Image source = binary::read_fatbin(container).images.at(recipe_.source);
    const binary::Packing packing{recipe_.codec, room_is_short};
    binary::FatbinWriter writer(container);
    std::string contents = binary::contents(container, source).load("image").bytes();
    if (source.kind == ImageKind::ptx) binary::replace_non_ascii(contents);
    if (recipe_.isa || recipe_.adds_sass || recipe_.text_target) {
      contents.resize(std::min(contents.find('\0'), contents.size()));
      lower(contents);
      const std::string cubin = run_ptxas(contents, writer.ptxas_options(recipe_.source));
      if (recipe_.adds_sass) writer.add_sass(recipe_.source, cubin, recipe_.arch, packing);
      if (recipe_.text_target && !recipe_.adds_sass)
        binary::set_ptx_target(contents, *recipe_.text_target);
      if (recipe_.stores_lowered || !recipe_.adds_sass) {
        const Compression codec = recipe_.adds_sass ? source.compression : recipe_.codec;
        writer.replace(recipe_.source, contents + '\0', {codec, room_is_short});
        if (recipe_.isa) writer.set_ptx_isa(recipe_.source, *recipe_.isa);
      }
    } else if (recipe_.codec != source.compression || source.kind == ImageKind::ptx) {
      writer.replace(recipe_.source, contents, packing);
    }
    for (const std::size_t image : recipe_.dropped) writer.remove(image);
    return writer.bytes();
  }

  std::vector<Step> steps() const {
    std::vector<Step> steps;
    steps.reserve(dropped_hints_.size());
    for (const std::string& hint : dropped_hints_) {
      steps.push_back({"drop-pragma", "drop the pragma " + hint + ", which is only a hint"});
    }
    return steps;
  }

 private:
  void lower(std::string& text) {
    if (!recipe_.isa) return;
    std::set<std::string> too_new;
    for (const auto& [name, first_isa] : compat::Tables::builtin().hint_pragmas) {
      if (first_isa > *recipe_.isa) too_new.insert(name);
    }
    binary::lower_ptx_version(text, *recipe_.isa);
    dropped_hints_ = binary::drop_ptx_pragmas(text, too_new);
  }

  std::string run_ptxas(std::string text, const std::string& recorded_options) const {
    if (!recipe_.ptxas) return {};
    if (recipe_.text_target) binary::set_ptx_target(text, *recipe_.text_target);
    const PtxasOptions options = parse_ptxas_options(recorded_options);
    if (recipe_.adds_sass && !options.unknown.empty()) {
      throw Refusal(cannot_fix("the code was built with the ptxas option " + options.unknown +
                               ", which fix does not pass on"));
    }
    return assemble(recipe_, text, options.arguments, scratch_);
  }

  const Recipe& recipe_;
  const std::string& scratch_;
  std::set<std::string> dropped_hints_;
};

}  // namespace

std::vector<Step> apply_recipe(const Region& file, Piece& piece, const Recipe& recipe,
                               const std::string& scratch) {
  const CodeModule& module = piece.module;
  const Region current = piece.bytes.empty()
                             ? file.slice(module.offset, module.size, "module").as_file()
                             : Region(binary::borrow_bytes(piece.bytes));
  Rewriter rewriter(recipe, scratch);
  std::string bytes = module.is_fatbin ? rewriter.rewrite_container(current, piece.pin.has_value())
                                       : rewriter.rewrite_text(current.load("PTX text").bytes());
  if (piece.pin && bytes.size() > module.size)
    throw Refusal(outgrows_its_place(module, *piece.pin));
  piece.bytes = std::move(bytes);
  return rewriter.steps();
}

}  // namespace fdtdk::fix

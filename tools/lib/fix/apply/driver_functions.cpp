#include "fix/apply/driver_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "binary/decompress.hpp"
#include "binary/fatbin.hpp"
#include "binary/ptx_lexer.hpp"
#include "fix/plan/refusals.hpp"

namespace fdtdk::fix {
namespace {

// A declaration alone needs nothing of the driver. Any other mention is a call, or takes the
// function's address.
bool ptx_uses(const std::string& text, const std::string& function) {
  const binary::Region bytes(binary::borrow_bytes(text));
  binary::PtxLexer lexer(bytes);
  bool declares = false, is_external = false, is_used = false;
  for (std::string_view token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token == ".extern") declares = true;
    if (token == ";") declares = false;
    if (token == function) (declares ? is_external : is_used) = true;
  }
  return is_external && is_used;
}

void require_functions_of(const compat::Tables& tables, const binary::Region& image, ImageKind kind,
                          Version cuda) {
  const std::string code = image.load("image").bytes();
  for (const auto& [function, first_cuda] : tables.driver_functions) {
    if (first_cuda <= cuda || !contains(code, function)) continue;
    const bool uses =
        kind == ImageKind::ptx ? ptx_uses(code, function) : contains(code, '\0' + function + '\0');
    if (!uses) continue;
    throw Refusal(cannot_fix(
        fmt::format("the code calls {}, which drivers have from CUDA {} on, and not one of CUDA {}",
                    function, first_cuda.str(), cuda.str())));
  }
}

}  // namespace

bool lacks_driver_functions(const compat::Tables& tables, Version cuda) {
  return std::any_of(tables.driver_functions.begin(), tables.driver_functions.end(),
                     [&](const auto& function) { return cuda < function.second; });
}

void require_driver_functions(const compat::Tables& tables, const binary::Region& file,
                              const CodeModule& module, const Recipe& recipe) {
  if (!lacks_driver_functions(tables, recipe.oldest_cuda)) return;
  const Image& source = module.images[recipe.source];
  const binary::Region stored = file.slice(module.offset, module.size, "module").as_file();
  if (!module.is_fatbin)
    return require_functions_of(tables, stored, source.kind, recipe.oldest_cuda);
  // Earlier recipes may have dropped images, so the source's index is not that in the file.
  for (const Image& image : binary::read_fatbin(stored).images) {
    if (image.kind == source.kind && image.arch == source.arch && binary::is_readable(image))
      require_functions_of(tables, binary::contents(stored, image), image.kind, recipe.oldest_cuda);
  }
}

}  // namespace fdtdk::fix

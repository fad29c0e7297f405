// The writers, on whatever the readers accept. No ptxas runs.

#include "base/text.hpp"
#include "fix/apply/apply_recipe.hpp"
#include "fix/apply/ptxas.hpp"
#include "fix/output/zip_file.hpp"
#include "fix/plan/file_fix.hpp"
#include "fuzz.hpp"

namespace fdtdk::fuzz {
namespace {

void copy_zip(const binary::Region& file) {
  const fix::ZipFile zip(file);
  const fix::Sink nowhere = [](std::string_view) {};
  for (const std::string& name : zip.names()) zip.read(name, nowhere);
  zip.write_copy([](const std::string&) { return std::nullopt; }, nowhere);
}

void fix_file(const binary::Region& file) {
  const compat::Tables& tables = compat::Tables::builtin();
  static const std::vector<compat::Target> targets = {
      compat::parse_target(tables, "H100@535", "", compat::Os::linux_os)};
  const fix::ModuleFixer fixer(tables, targets, {}, {false, true});
  const DeviceCode code = binary::read_device_code(file, {1 << 16, {}});
  fix::FileFix fix(
      fixer, code, [&](const CodeModule& module) { return binary::kernel_names(file, module); },
      binary::find_pinned_modules(file, code));
  for (fix::Task& task : fix.tasks()) {
    fixer.fix(task, [&](fix::Piece& piece, const fix::Recipe& recipe) {
      return fix::apply_recipe(file, piece, recipe, "");
    });
  }
  binary::Replacements replacements;
  for (const fix::Piece* piece : fix.changed_pieces()) {
    replacements.emplace(piece->module.offset, binary::Region(binary::borrow_bytes(piece->bytes)));
  }
  binary::replace_modules(file, code, replacements);
}

}  // namespace

void try_input(std::string_view input) {
  const binary::Region file(binary::borrow_bytes(input));
  fix::parse_ptxas_options(input.substr(0, 200));
  starts_with(input, "PK") ? copy_zip(file) : fix_file(file);
}

}  // namespace fdtdk::fuzz

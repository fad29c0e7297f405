#include "fix/apply/ptxas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/region.hpp"
#include "fix/output/output_file.hpp"
#include "fix/plan/refusals.hpp"
#include "system/process.hpp"
#include "system/scratch.hpp"

namespace fdtdk::fix {
namespace {

// Fixed names, since ptxas may write them into the cubin.
constexpr const char* input_name = "module.ptx";
constexpr const char* output_name = "module.cubin";

std::string squeeze_blanks(std::string_view text) {
  std::string squeezed;
  for (const char c : trim(text)) {
    const bool is_blank = c == ' ' || c == '\t';
    if (!is_blank || squeezed.back() != ' ') squeezed += is_blank ? ' ' : c;
  }
  return squeezed;
}

std::string line_of(std::string_view text, int number) {
  constexpr std::size_t longest = 160;
  std::size_t start = 0;
  for (int line = 1; line < number && start < text.size(); ++line) {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  }
  return squeeze_blanks(text.substr(start, std::min(text.find('\n', start) - start, longest)));
}

// ptxas module.ptx, line 25; error   : Feature 'elect' requires PTX ISA .version 8.0 or later
std::string first_complaint(const system::ProcessResult& result, std::string_view ptx) {
  constexpr std::string_view line_lead = ", line ";
  const std::string output = result.err + "\n" + result.out;
  for (const std::string_view line : split(output, '\n')) {
    const std::size_t colon = line.find(" : ");
    const std::string_view head = line.substr(0, colon);
    if (colon == std::string_view::npos || !(contains(head, "error") || contains(head, "fatal"))) {
      continue;
    }
    std::string message(trim(line.substr(colon + 3)));
    const std::size_t at = head.find(line_lead);
    if (at == std::string_view::npos) return message;
    const auto number = parse_count(split(head.substr(at + line_lead.size()), ';').front());
    if (!number) return message;
    return fmt::format("{}, in line {}: {}", message, *number, line_of(ptx, *number));
  }
  return "it " + result.describe_end();
}

Finding rejection(const Recipe& recipe, const system::ProcessResult& result, std::string_view ptx) {
  return cannot_fix(fmt::format("ptxas {} rejects the PTX{}: {}", recipe.ptxas->release.str(),
                                recipe.isa ? " once it is lowered to ISA " + recipe.isa->str()
                                           : " for sm_" + recipe.arch.str(),
                                first_complaint(result, ptx)));
}

}  // namespace

PtxasOptions parse_ptxas_options(std::string_view recorded) {
  const auto& known = compat::Tables::builtin().ptxas_options;
  const std::string text = squeeze_blanks(recorded);
  const std::vector<std::string_view> words = split(text, ' ');
  PtxasOptions options;
  for (std::size_t i = 0; i < words.size() && !text.empty(); ++i) {
    std::string word(words[i]);
    const auto option = known.find(word.substr(0, word.find('=')));
    if (option == known.end()) {
      if (options.unknown.empty()) options.unknown = word;
      continue;
    }
    if (option->second.takes_value && !contains(word, "=")) {
      word.append("=").append(++i < words.size() ? words[i] : "");
    }
    if (option->second.shapes_code) options.arguments.push_back(word);
  }
  return options;
}

std::string assemble(const Recipe& recipe, std::string_view ptx,
                     const std::vector<std::string>& options, const std::string& scratch) {
  system::ProcessOptions process;
  process.folder = system::make_unique_folder(scratch, "ptxas-");
  process.time_limit = std::chrono::hours(2);
  process.output_limit = 1 << 20;
  OutputFile input(process.folder + "/" + input_name, "a temporary file in " + scratch);
  input.append(ptx);
  input.close();

  std::vector<std::string> command = {recipe.ptxas->path, "-arch=sm_" + recipe.arch.str(), "-m64"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {input_name, "-o", output_name});
  const system::ProcessResult result = system::run_process(command, process);
  std::string cubin;
  if (result.succeeded()) {
    cubin =
        binary::Region(binary::open_file(process.folder + "/" + output_name)).load("cubin").bytes();
  }
  system::remove_folder(process.folder);
  if (!result.succeeded()) throw Refusal(rejection(recipe, result, ptx));
  return cubin;
}

}  // namespace fdtdk::fix

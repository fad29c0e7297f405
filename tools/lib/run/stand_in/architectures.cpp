#include "run/stand_in/architectures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/arch.hpp"
#include "base/text.hpp"

namespace fdtdk::run {
namespace {

/// -gencode arch=compute_70,code=sm_70
struct Gencode {
  std::string arch, code;
};
using Gencodes = std::vector<Gencode>;

std::string number_of(const std::string& name) {
  return name.substr(name.find('_') + 1);
}

bool is_plain(const std::string& name) {
  return !name.empty() && is_digit(name.back());
}

Gencode gencode_for(const Rules& rules, const std::string& code) {
  const auto known = rules.architectures.find(number_of(code));
  return {"compute_" + (known == rules.architectures.end() ? number_of(code) : known->second),
          code};
}

bool has_code(const Gencodes& gencodes, const std::string& code) {
  return std::any_of(gencodes.begin(), gencodes.end(),
                     [&](const Gencode& gencode) { return gencode.code == code; });
}

// Reads "arch=compute_70,code=[sm_70,compute_70]", whose list may also be in quotes.
void read_gencode(std::string text, Gencodes& gencodes) {
  text.erase(std::remove_if(text.begin(), text.end(),
                            [](char c) { return contains("[]\"'\\ ", {&c, 1}); }),
             text.end());
  std::string arch;
  std::vector<std::string> codes;
  for (const std::string_view piece : split(text, ',')) {
    if (starts_with(piece, "arch=")) {
      arch = piece.substr(5);
    } else {
      codes.emplace_back(piece.substr(starts_with(piece, "code=") ? 5 : 0));
    }
  }
  for (const std::string& code : codes) gencodes.push_back({arch, code});
}

// What -arch stands for where there is no -code.
void expand_arch(const Rules& rules, const std::string& arch, Gencodes& gencodes) {
  if (arch == "all" || arch == "all-major") {
    int newest = 0;
    for (const auto& [number, unused] : rules.architectures) {
      const std::optional<int> sm = parse_count(number);
      const bool starts_major =
          sm && (*sm % 10 == 0 || rules.architectures.count(std::to_string(*sm / 10 * 10)) == 0);
      if (starts_major || (sm && arch == "all"))
        gencodes.push_back(gencode_for(rules, "sm_" + number));
      if (starts_major) newest = std::max(newest, *sm);
    }
    gencodes.push_back(gencode_for(rules, "compute_" + std::to_string(newest)));
    return;
  }
  const Gencode named = gencode_for(rules, arch);
  gencodes.push_back(named);
  if (!starts_with(arch, "sm_") || number_of(arch).empty()) return;
  gencodes.push_back({named.arch, named.arch});
  if (!is_plain(arch))
    gencodes.push_back(gencode_for(rules, named.arch.substr(0, named.arch.size() - 1)));
}

Gencodes own_gencodes(const Rules& rules, const NvccCommand& command) {
  Gencodes gencodes;
  const std::string arch = command.value_of("-arch");
  for (const NvccArgument& argument : command.arguments) {
    if (argument.name == "-gencode") read_gencode(argument.value, gencodes);
    if (argument.name == "-code") read_gencode("arch=" + arch + "," + argument.value, gencodes);
  }
  if (!arch.empty() && !command.has({"-code"})) expand_arch(rules, arch, gencodes);
  return gencodes;
}

// "native" is not among these: it would be the GPU of the machine that builds.
Gencodes compilable(const Rules& rules, Gencodes gencodes) {
  const auto is_unknown = [&](const Gencode& gencode) {
    return rules.architectures.count(number_of(gencode.arch)) == 0 ||
           rules.architectures.count(number_of(gencode.code)) == 0;
  };
  gencodes.erase(std::remove_if(gencodes.begin(), gencodes.end(), is_unknown), gencodes.end());
  return gencodes;
}

bool serves(const std::string& code, const ServedGpu& gpu, bool needs_sass) {
  return (!starts_with(code, "compute_") && gpu.native.count("sm_" + number_of(code)) > 0) ||
         (!needs_sass && gpu.jit.count(code) > 0);
}

// The plan's code for a GPU, and else any SASS that runs on it.
std::optional<std::string> code_to_add(const Rules& rules, const ServedGpu& gpu, bool needs_sass) {
  for (const std::string& code : rules.plan) {
    if (serves(code, gpu, needs_sass)) return code;
  }
  if (gpu.native.empty()) return std::nullopt;
  return *gpu.native.begin();
}

std::string names_of(const Gencodes& gencodes, const Gencodes& except = {}) {
  std::vector<std::string> names;
  for (const Gencode& gencode : gencodes) {
    if (!has_code(except, gencode.code) &&
        std::count(names.begin(), names.end(), gencode.code) == 0)
      names.push_back(gencode.code);
  }
  return join(names, " ");
}

void set_gencodes(NvccCommand& command, const Gencodes& gencodes) {
  command.remove({"-arch", "-code", "-gencode"});
  for (auto gencode = gencodes.rbegin(); gencode != gencodes.rend(); ++gencode)
    command.prepend("-gencode", "arch=" + gencode->arch + ",code=" + gencode->code);
}

// Whether the number stands by itself in the path, as in kernel_75.ptx.
bool names_number(const std::string& path, const std::string& number) {
  const std::string padded = " " + path + " ";
  for (auto at = padded.find(number); at != std::string::npos; at = padded.find(number, at + 1)) {
    if (!is_digit(padded[at - 1]) && !is_digit(padded[at + number.size()])) return true;
  }
  return false;
}

// A PTX or cubin file holds one architecture. Where its name gives that, it is one of a set from
// which the program picks.
std::string enforce_single(const Rules& rules, NvccCommand& command) {
  const bool is_cubin = command.has({"-cubin"});
  const Gencodes own = own_gencodes(rules, command);
  const Gencodes known = compilable(rules, own);
  const bool is_single =
      !known.empty() && known.size() == own.size() &&
      (command.has({"-arch"}) ? !starts_with(command.value_of("-arch"), "all")
                              : std::all_of(own.begin(), own.end(), [&](const Gencode& gencode) {
                                  return gencode.arch == own.front().arch;
                                }));
  if (is_single) {
    const Arch arch = Arch::parse(own.front().arch).value_or(Arch{});
    if (is_cubin || arch.sm <= Arch::parse(rules.oldest).value_or(Arch{}).sm ||
        names_number(command.value_of("-o"), std::to_string(arch.sm)))
      return "";
  }
  command.remove({"-arch", "-code", "-gencode"});
  const std::string code = "sm_" + rules.oldest;
  const std::string single = is_cubin ? code : gencode_for(rules, code).arch;
  command.prepend("-arch", single);
  if (own.empty()) return "";
  return fmt::format("{} holds one architecture: replaced {} with {}, the fleet's oldest",
                     is_cubin ? "a cubin" : "a PTX file", names_of(own), single);
}

// Returns the names of the GPUs that `gencodes` did not serve.
std::vector<std::string> complete(const Rules& rules, bool needs_sass, Gencodes& gencodes) {
  const Gencodes before = gencodes;
  const auto is_served_by = [&](const Gencodes& some, const ServedGpu& gpu) {
    return std::any_of(some.begin(), some.end(), [&](const Gencode& gencode) {
      return serves(gencode.code, gpu, needs_sass);
    });
  };
  std::vector<std::string> missed;
  for (const ServedGpu& gpu : rules.gpus) {
    const std::optional<std::string> code = code_to_add(rules, gpu, needs_sass);
    if (!code || is_served_by(before, gpu)) continue;
    if (std::count(missed.begin(), missed.end(), gpu.name) == 0) missed.push_back(gpu.name);
    if (!is_served_by(gencodes, gpu)) gencodes.push_back(gencode_for(rules, *code));
  }
  return missed;
}

// The device linker takes LTO code only if every object has it. A compile that lists its
// architectures asks for it by their names, and not with -dlto.
void match_lto(NvccCommand& command, Gencodes& gencodes) {
  const bool has_flag = command.has({"-dlto"}) && !command.cuda_sources().empty();
  const bool has_lto = std::any_of(gencodes.begin(), gencodes.end(), [](const Gencode& gencode) {
    return starts_with(gencode.code, "lto_");
  });
  if (!has_flag && !has_lto) return;
  if (has_flag) command.remove({"-dlto"});
  for (const Gencode& gencode : Gencodes(gencodes)) {
    const std::string lto = "lto_" + number_of(gencode.code);
    if (starts_with(gencode.code, "sm_") && !has_code(gencodes, lto))
      gencodes.push_back({gencode.arch, lto});
  }
}

std::string describe_change(const Rules& rules, const Gencodes& own, const Gencodes& result,
                            const std::vector<std::string>& missed) {
  const std::string dropped = names_of(own, result);
  const std::string added = names_of(result, own);
  if (dropped == "native") return "replaced -arch=native with " + added;
  std::vector<std::string> changes;
  if (!dropped.empty())
    changes.push_back(fmt::format("dropped {}, which CUDA {} lacks", dropped, rules.release));
  if (!added.empty()) changes.push_back(fmt::format("added {} for {}", added, join(missed, ", ")));
  return fmt::format("the project asks for {}: {}", names_of(own), join(changes, "; "));
}

}  // namespace

std::string enforce_architectures(const Rules& rules, NvccCommand& command) {
  if (command.has({"-ptx", "-cubin", "-optix-ir", "-ltoir"}) && !command.has({"-dlink"}))
    return enforce_single(rules, command);
  const bool compiles = !command.cuda_sources().empty();
  // The device linker's output holds no PTX, and any link without sources may be a device link.
  const bool needs_sass =
      !compiles || command.has({"-dc", "-dlink", "-dlto"}) || command.value_of("-rdc") == "true";
  const Gencodes own = own_gencodes(rules, command);
  Gencodes result = compilable(rules, own);
  const bool keeps_all = !own.empty() && result.size() == own.size();
  const bool keeps_none = result.empty();
  const std::vector<std::string> missed = complete(rules, needs_sass, result);
  if (keeps_all && missed.empty()) return "";

  const bool has_ptx = std::any_of(result.begin(), result.end(), [](const Gencode& gencode) {
    return starts_with(gencode.code, "compute_") && is_plain(gencode.code);
  });
  if (keeps_none || (!has_ptx && !missed.empty())) {
    const std::string& ptx = rules.plan.back();
    if (!has_code(result, ptx)) result.push_back(gencode_for(rules, ptx));
  }
  const std::string note =
      compiles && !own.empty() ? describe_change(rules, own, result, missed) : "";
  match_lto(command, result);
  set_gencodes(command, result);
  return note;
}

}  // namespace fdtdk::run

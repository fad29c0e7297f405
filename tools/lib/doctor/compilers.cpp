#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "doctor/gather.hpp"
#include "machine/toolkit_places.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace fdtdk::doctor {
namespace {

using namespace machine;
using namespace system;
using compat::HostFamily;

std::optional<HostCompiler> identify(const std::string& path) {
  const std::string macros = run_process({path, "-dM", "-E", "-x", "c++", "/dev/null"}).out;
  const auto number = [&](const std::string& macro) {
    return parse_count(value_after(macros, "#define " + macro + " ", "\r\n"));
  };
  if (const auto clang = number("__clang_major__")) {
    return {{path, HostFamily::clang, {*clang, number("__clang_minor__").value_or(0)}, ""}};
  }
  if (const auto gcc = number("__GNUC__")) {
    return {{path, HostFamily::gcc, {*gcc, number("__GNUC_MINOR__").value_or(0)}, ""}};
  }
  return std::nullopt;
}

struct Candidate {
  std::string program, chosen_by;
};

// nvcc is asked, since its profile may name a compiler, and older ones ignore NVCC_CCBIN.
Candidate compiler_of(const std::string& nvcc) {
  const std::string steps = run_process({nvcc, "--dryrun", "-ptx", "probe.cu"}).err;
  std::string program = "gcc";
  for (const std::string_view line : split(steps, '\n')) {
    if (!starts_with(line, "#$ ") || !contains(line, " -E ")) continue;
    program = line.substr(3, line.find(" -") - 3);
    program.erase(std::remove(program.begin(), program.end(), '"'), program.end());
  }
  for (const char* name : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN"}) {
    if (program != "gcc" &&
        contains(variable(name), contains(program, "/") ? folder_of(program) : program)) {
      return {program, name};
    }
  }
  const auto folders = split(value_after(steps, "#$ PATH=", "\n"), ':');
  return {find_program_in({folders.begin(), folders.end()}, program).value_or(program),
          "nvcc's default"};
}

std::vector<Candidate> candidates(const Toolkit* toolkit) {
  std::vector<Candidate> all = {{program_in("CUDAHOSTCXX"), "CUDAHOSTCXX"},
                                {program_in("CXX"), ""}};
  if (toolkit != nullptr) all.insert(all.begin(), compiler_of(toolkit->nvcc));
  const auto add = [&](const std::string& folder, const std::string& pattern) {
    for (std::string& path : glob_below(folder, pattern)) all.push_back({std::move(path), ""});
  };
  std::vector<std::string> folders = folders_in("PATH");
  if (toolkit != nullptr) folders.push_back(toolkit->root + "/bin");
  for (const std::string family : {"g++", "clang++"}) {
    for (const std::string& folder : folders) {
      add(folder, family);
      add(folder, family + "-[0-9]*");
      add(folder, "*-conda-linux-gnu-" + family);
    }
  }
  add("/opt/rh", "*toolset-*/root/usr/bin/g++");
  return all;
}

}  // namespace

std::vector<HostCompiler> find_host_compilers(const Toolkit* toolkit) {
  std::vector<HostCompiler> compilers;
  std::set<std::string> files;
  std::set<std::pair<HostFamily, Version>> versions;
  for (const Candidate& candidate : candidates(toolkit)) {
    const auto path = find_program(candidate.program);
    const bool is_chosen = !candidate.chosen_by.empty();
    if (!path || (!files.insert(real_path(*path)).second && !is_chosen)) continue;
    auto compiler = identify(*path);
    if (!compiler) continue;
    compiler->chosen_by = candidate.chosen_by;
    // One compiler has many names.
    const bool is_new = versions.insert({compiler->family, compiler->version}).second;
    if (is_new || is_chosen) compilers.push_back(std::move(*compiler));
  }
  return compilers;
}

}  // namespace fdtdk::doctor

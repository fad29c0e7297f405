// A CUDA library that the dynamic loader does not find, or finds in another version.

#include <fmt/format.h>

#include "advice/environment.hpp"
#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "compat/tables/cuda_libraries.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

std::string install_library(const Inquiry& inquiry, const compat::LibraryFile& file) {
  return advice::install_library_advice(inquiry.tables, file, version_of(inquiry.setting.build))
      .value_or("");
}

std::string search_variable(const Inquiry& inquiry) {
  return inquiry.setting.os == compat::Os::windows ? "PATH" : "LD_LIBRARY_PATH";
}

void driver_library_missing(Inquiry& inquiry, const Sighting& symptom) {
  const bool is_compiler = contains(symptom.name, "ptxjit") || contains(symptom.name, "nvvm");
  inquiry.conclude(
      is_compiler ? cause::jit_library_mismatch : cause::runtime_library_missing, symptom,
      symptom.name +
          " cannot be found; it comes with the NVIDIA driver, and with no toolkit or package",
      {std::string("run on a GPU node; ") + advice::give_container_gpus,
       ends_with(symptom.name, ".so")
           ? "if only " + symptom.name +
                 ".1 is there, link this name to it in a folder of LD_LIBRARY_PATH"
           : "",
       "see whether this machine has a driver, and where: ptxcheck doctor"});
}

void library_missing(Inquiry& inquiry, const Sighting& symptom) {
  const compat::LibraryFile file = *compat::parse_library_name(symptom.name);
  if (file.library->comes_with_driver()) return driver_library_missing(inquiry, symptom);
  const std::string add_folder =
      "put the folder that holds it first in " + search_variable(inquiry);
  if (file.library->stem == "nvrtc-builtins") {
    inquiry
        .conclude(cause::jit_library_mismatch, symptom,
                  "NVRTC cannot find " + symptom.name +
                      ", its other half, which must be of the same version",
                  {add_folder, install_library(inquiry, file)})
        .ranked(file.major ? Rank::root : Rank::plain);
    return;
  }
  const auto toolkit = toolkit_of(file);
  const Sighting* present = inquiry.facts.first(Sign::compiler_version);
  const bool differs = toolkit && present != nullptr && present->have->major != toolkit->major;
  std::string message = "the loader cannot find " + symptom.name;
  if (toolkit)
    message += ", which is part of CUDA " +
               (toolkit->major < 11 ? toolkit->str() : std::to_string(toolkit->major));
  if (differs) message += "; the toolkit here is " + present->have->str();
  // TensorFlow says this on every machine without CUDA, and goes on.
  const bool is_routine = symptom.severity == Severity::warning && file.library->stem == "cudart" &&
                          symptom.lines.front().is(Mark::dlerror);
  inquiry
      .conclude(
          cause::runtime_library_missing, symptom, message,
          {"if it is installed, load its module or " + add_folder, install_library(inquiry, file),
           differs ? "use a build of the program for CUDA " + present->have->str() : "",
           "list all that the program lacks: ptxcheck check --deps PROGRAM"})
      .citing(differs ? present : nullptr)
      .ranked(inquiry.gpu_worked || is_routine ? Rank::vague : Rank::plain);
}

// TensorFlow's warning quotes the loader's error, which alone would count as fatal. It tries
// TensorRT at every start, and does well without it.
bool is_beside_the_point(const Facts& facts, const Sighting& seen) {
  const bool goes_on = seen.lines.front().is(Mark::optional_library);
  if (goes_on) return seen.severity == Severity::error || contains(seen.name, "nvinfer");
  if (seen.severity == Severity::error) return false;
  for (const Sign sign :
       {Sign::library_missing, Sign::library_lacks, Sign::driver_lacks_symbol, Sign::stale_path}) {
    for (const Sighting& other : facts.all(sign)) {
      if (other.severity == Severity::error && other.shares_line_with(seen)) return true;
    }
  }
  return false;
}

/// 12.1 for __nvJitLinkAddData_12_1.
std::optional<Version> version_in_symbol(std::string_view symbol) {
  const auto parts = split(symbol, '_');
  if (parts.size() < 3) return std::nullopt;
  return Version::parse(std::string(parts[parts.size() - 2]) + "." + std::string(parts.back()));
}

void older_copy(Inquiry& inquiry, const Sighting& symptom, const compat::CudaLibrary& library) {
  const bool compiles = starts_with(library.stem, "nvjitlink") ||
                        starts_with(library.stem, "nvrtc") || library.stem == "nvvm";
  const auto needed = version_in_symbol(symptom.name);
  const std::string name = library.stem == "nvjitlink" ? "nvJitLink" : std::string(library.stem);
  inquiry.conclude(
      compiles ? cause::jit_library_mismatch : cause::wrong_toolkit, symptom,
      fmt::format("the lib{} that was loaded is {}", name,
                  needed ? "older than CUDA " + needed->str() + ", which its user needs"
                         : "not of the version that its user was built for"),
      {inquiry.facts.mentions(software::python)
           ? "take other toolkits' folders out of " + search_variable(inquiry) +
                 ", so that the copy in site-packages/nvidia is loaded"
           : "put the libraries of the toolkit that built the program first in " +
                 search_variable(inquiry),
       needed ? advice::pip_install(library.package, needed->major, needed->str()) : "",
       "see which copy is loaded: ptxcheck check --deps PROGRAM"});
}

}  // namespace

void judge_libraries(Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  for (const Sighting& seen : facts.all(Sign::library_missing)) {
    if (!is_beside_the_point(facts, seen)) library_missing(inquiry, seen);
  }
  if (const Sighting* seen = facts.first(Sign::library_lacks))
    older_copy(inquiry, *seen, *compat::library_of_symbol(seen->name));
}

}  // namespace fdtdk::explain

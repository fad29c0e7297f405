// A CUDA library that the dynamic loader does not find, or finds in another version.

#include <fmt/format.h>

#include <algorithm>

#include "advice/installers.hpp"
#include "base/causes.hpp"
#include "base/text.hpp"
#include "compat/cuda_libraries.hpp"
#include "explain/advice.hpp"
#include "explain/topics/topics.hpp"

namespace fdtdk::explain {
namespace {

using compat::CudaLibrary;
using compat::library_of_symbol;
using compat::LibraryFile;
using compat::parse_library_name;
using Origin = CudaLibrary::Origin;

bool is_library(Values& values) {
  values.name.erase(0, values.name.find_last_of("/\\") + 1);
  const auto file = parse_library_name(values.name);
  return file && file->library->origin != Origin::driver_extra;
}

bool is_library_symbol(Values& values) {
  return library_of_symbol(values.name) != nullptr;
}

/// Puts the library in the place of a symbol that is its own business.
bool as_symbol_of_library(Values& values) {
  const auto file = parse_library_name(values.name);
  if (!file || file->library->comes_with_driver()) return false;
  values.name = file->library->stem;
  return true;
}

// A function that every version has, such as cudaMalloc, is undefined because -l was left out.
bool is_not_basic_call(Values& values) {
  const std::string& name = values.name;
  const bool is_runtime = starts_with(name, "cuda") || starts_with(name, "__cuda");
  for (const char* ending : {"Create", "Destroy", "SetStream", "GetErrorString"}) {
    const bool is_basic = ends_with(name, ending) || ends_with(name, ending + std::string("_v2"));
    if (is_basic && !contains(name, "nvJitLink")) return false;
  }
  return is_library_symbol(values) &&
         (!is_runtime || contains(name, "_v") || ends_with(name, "ByVersion"));
}

/// Programs that name a library as NVIDIA's manuals do, and not by its file.
void add_products(std::vector<Message>& messages) {
  for (const std::string stem : {"cublas", "cudart", "cudnn", "cufft", "cupti", "curand",
                                 "cusolver", "cusparse", "nvJitLink", "nvrtc"}) {
    for (const std::string& pattern :
         {"(Unable to|Could not|Cannot|Failed to) (load|dlopen) (the|) " + stem + "^",
          "^" + stem + " library (was not found|not found|could not be loaded)"}) {
      messages.push_back(warning({Sign::library_missing, pattern, "lib" + stem + ".so"}));
    }
  }
}

std::vector<Message> messages() {
  std::vector<Message> all = {
      filtered(is_library, {Sign::library_missing, "{word} cannot open shared object file"}),
      filtered(is_library, {Sign::library_missing,
                            "{word} (=> not found|was not found|is not found|not found|is "
                            "missing|cannot be found|cannot found)"}),
      filtered(is_library, {Sign::library_missing, "{word} needed by * not found"}),
      filtered(is_library, {Sign::library_missing, "{word} * not found in the system path"}),
      filtered(is_library, {Sign::library_missing,
                            "(Could not|Cannot|Unable to|Failed to|Failure|Error) "
                            "(load|open|locate|find|finding|loading|dlopen) (library|module|shared "
                            "library|) {path}"}),
      filtered(is_library,
               {Sign::library_missing, "(load library|dlopen|load) (failed|error|failure) {path}"}),
      filtered(is_library, {Sign::library_missing,
                            "(Could not|Couldn't|Cannot|Unable to|Failed to) (load|open) "
                            "(CUDA|the|the shared|the CUDA) library {path}"}),
      filtered(is_library, {Sign::library_missing, "Unable to load any of {word}"}),
      filtered(is_library, {Sign::library_missing, "LoadLibrary failed * {word}"}),
      warning(filtered(is_library,
                       {Sign::library_missing, "Could not (load dynamic|dlopen) library {word}"})),
      loose(absence(), filtered(is_library, {Sign::library_missing,
                                             "(^libcu|^libnv|^libnccl|^libnpp|64_){whole}"})),
      {Sign::library_missing, "(libNVVM cannot be found|library nvvm not found)", "libnvvm.so"},
      {Sign::library_missing, "getInferLibVersion symbol not found", "libnvinfer.so"},
      {Sign::library_missing, "cudaGetError(Name|String) symbol not found", "libcudart.so"},
      {Sign::library_missing, "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED", "libcudnn.so"},
      {Sign::library_missing, "cannot find -lcuda^", "libcuda.so"},
      {Sign::library_missing, "CUDA driver library cannot be found", "libcuda.so.1"},
      warning({Sign::library_missing, "Cannot dlopen some GPU libraries", "libcudart.so"}),

      filtered(is_not_basic_call, {Sign::library_lacks, "undefined symbol {word}"}),
      filtered(is_library_symbol, {Sign::library_lacks, "undefined symbol {word} version lib"}),
      filtered(is_library_symbol,
               {Sign::library_lacks, "symbol {word} version * not defined in file"}),
      filtered(is_library_symbol, {Sign::library_lacks, "undefined reference to {word}@lib"}),
      filtered(is_library_symbol,
               {Sign::library_lacks, "procedure entry point {word} could not be located"}),
      filtered(as_symbol_of_library, {Sign::library_lacks, "undefined symbol * version {word}"}),
      filtered(as_symbol_of_library, {Sign::library_lacks, "version {word} not defined in file"}),
      filtered(as_symbol_of_library, {Sign::library_lacks, "version {word} not found required by"}),

      {Sign::library_missing,
       "(failed to load builtins|NVRTC_ERROR_BUILTIN_OPERATION_FAILURE|NVRTC Error 7^|NVRTC_ERROR "
       "unknown 7^)",
       "libnvrtc-builtins.so"},
      {Sign::library_lacks,
       "(may need newer version of nvJitLink|newer than nvJitLink|nvJitLink * version "
       "mismatch|nvJitLink * is too old)",
       "nvJitLink"},
  };
  add_products(all);
  return all;
}

std::string install_library(const Inquiry& inquiry, const LibraryFile& file) {
  const CudaLibrary& library = *file.library;
  const auto exact = toolkit_of(file);
  const auto toolkit = exact ? exact : version_of(inquiry.setting.build);
  if (library.package.empty()) return "install it: conda install -c conda-forge cuda-nvcc";
  if (library.origin == Origin::separate) {
    const int major = toolkit ? std::max(toolkit->major, 11) : 12;
    const std::string pin = file.major ? fmt::format("=={}.*", *file.major) : "";
    return fmt::format("install it, here for CUDA {0}: pip install '{1}-cu{0}{2}'", major,
                       library.package, pin);
  }
  if (!toolkit) return "";
  if (toolkit->major < 11)
    return "install it: " + advice::install_toolkit_command(inquiry.tables, *toolkit);
  const bool pins_minor = library.stem == "nvrtc-builtins";
  return "install it: " + pip_install(library.package, toolkit->major,
                                      pins_minor   ? toolkit->str()
                                      : file.major ? std::to_string(*file.major)
                                                   : "");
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
      {"run on a GPU node, and start a container with --gpus all (Docker) or --nv (Apptainer)",
       ends_with(symptom.name, ".so")
           ? "if only " + symptom.name +
                 ".1 is there, link this name to it in a folder of LD_LIBRARY_PATH"
           : "",
       "see whether this machine has a driver, and where: ptxcheck doctor"});
}

void missing(Inquiry& inquiry, const Sighting& symptom) {
  const LibraryFile file = *parse_library_name(symptom.name);
  if (file.library->origin == Origin::driver) return driver_library_missing(inquiry, symptom);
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
                          contains(symptom.lines.front().text, "dlerror");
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
  const std::string& line = seen.lines.front().text;
  const bool goes_on =
      contains(line, "not load dynamic library") || contains(line, "not dlopen library");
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

void older_copy(Inquiry& inquiry, const Sighting& symptom, const CudaLibrary& library) {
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
       needed ? pip_install(library.package, needed->major, needed->str()) : "",
       "see which copy is loaded: ptxcheck check --deps PROGRAM"});
}

void reason(Inquiry& inquiry) {
  const Facts& facts = inquiry.facts;
  for (const Sighting& seen : facts.all(Sign::library_missing)) {
    if (!is_beside_the_point(facts, seen)) missing(inquiry, seen);
  }
  if (const Sighting* seen = facts.first(Sign::library_lacks))
    older_copy(inquiry, *seen, *library_of_symbol(seen->name));
}

}  // namespace

Topic libraries_topic() {
  return {messages, reason};
}

}  // namespace fdtdk::explain

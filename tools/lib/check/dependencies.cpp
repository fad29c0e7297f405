#include "check/dependencies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "base/text.hpp"
#include "check/shared_object.hpp"
#include "machine/library_search.hpp"
#include "system/files.hpp"

namespace fdtdk::check {
namespace {

namespace fs = std::filesystem;
using system::folder_of;
using system::name_of;
using system::real_path;

constexpr const char* driver_library = "libcuda.so.1";

/// One file in the process that the loader would make.
struct Loaded {
  std::string path;
  const SharedObject* object;
  machine::SearchPaths paths;
};

class Resolver {
 public:
  Resolver(const std::vector<Input>& inputs, const std::string& ld_library_path)
      : search_(ld_library_path) {
    for (const Input& input : inputs) {
      for (const scan::Job& job : input.jobs) {
        const SharedObject* object = job.kind == scan::Job::Kind::file ? open(job.path) : nullptr;
        if (object == nullptr) continue;
        roots_.push_back(job.path);
        known_files_.insert(real_path(job.path));
        input_by_soname_.emplace(object->linkage.soname, job.path);
      }
    }
  }

  Dependencies resolve() && {
    for (const std::string& root : roots_) {
      problems_ = {};
      follow(root);
      if (!problems_.findings.empty()) result_.problems[root] = std::move(problems_);
    }
    result_.libraries.report_if_empty = false;
    return std::move(result_);
  }

 private:
  const SharedObject* open(const std::string& path) {
    auto known = objects_.find(path);
    if (known == objects_.end()) known = objects_.emplace(path, read_shared_object(path)).first;
    return known->second ? &*known->second : nullptr;
  }

  static Loaded load(const std::string& path, const SharedObject& object, const Loaded* parent) {
    // A program's $ORIGIN is its real folder. A library's is the one that it was found in.
    const std::string origin = folder_of(object.is_program ? real_path(path) : path);
    Loaded loaded{path, &object, {}};
    if (object.linkage.runpath) {
      loaded.paths.runpath = machine::expand_search_path(*object.linkage.runpath, origin);
    } else if (object.linkage.rpath) {
      loaded.paths.rpath = machine::expand_search_path(*object.linkage.rpath, origin);
    }
    if (parent != nullptr) {
      loaded.paths.rpath.insert(loaded.paths.rpath.end(), parent->paths.rpath.begin(),
                                parent->paths.rpath.end());
    }
    return loaded;
  }

  std::optional<Loaded> find(const std::string& name, const Loaded& user) {
    for (const std::string& candidate : search_.candidates(name, user.paths)) {
      const SharedObject* object = open(candidate);
      if (object != nullptr && object->platform == user.object->platform)
        return load(candidate, *object, &user);
    }
    return std::nullopt;
  }

  // Breadth first, and a name once loaded serves everyone, as in the loader.
  void follow(const std::string& root) {
    std::vector<Loaded> process = {load(root, *open(root), nullptr)};
    std::set<std::string> names = {process[0].object->linkage.soname};
    for (std::size_t i = 0; i < process.size(); ++i) {
      const Loaded user = process[i];
      std::vector<std::string> needed = user.object->linkage.needed;
      if (user.object->opens_driver) needed.emplace_back(driver_library);
      for (const std::string& name : needed) {
        if (!names.insert(name).second) continue;
        auto library = find(name, user);
        if (!library) {
          report_missing(name, user, process[0]);
        } else if (belongs_to_driver(name)) {
          if (library->object->is_stub_driver) report_stub(*library);
        } else {
          add_input(library->path);
          names.insert(library->object->linkage.soname);
          process.push_back(std::move(*library));
        }
      }
    }
    check_jit_linker(process);
  }

  void add_input(const std::string& path) {
    if (!known_files_.insert(real_path(path)).second) return;
    const std::string plain = fs::path(path).lexically_normal().string();
    result_.libraries.jobs.push_back({real_path(plain) == real_path(path) ? plain : path,
                                      scan::Job::Kind::file, "", std::nullopt});
  }

  void report_missing(const std::string& name, const Loaded& user, const Loaded& root) {
    if (belongs_to_driver(name)) return;  // a login node has none, and every GPU node has its own
    std::vector<std::string> folders = user.paths.runpath.value_or(user.paths.rpath);
    folders.emplace_back("LD_LIBRARY_PATH");
    Finding finding{
        cause::runtime_library_missing,
        Severity::error,
        fmt::format("{} needs {}, which is not in {} or the system's folders", name_of(user.path),
                    name, join(folders, ", ")),
        {"load the module of the CUDA toolkit that it was built with, or add the folder of " +
         name + " to LD_LIBRARY_PATH"}};
    const auto among_inputs = input_by_soname_.find(name);
    if (among_inputs != input_by_soname_.end()) {
      finding.fixes = {"add " + folder_of(among_inputs->second) + " to LD_LIBRARY_PATH"};
      // Python packages load such libraries by hand before they import.
      if (!root.object->is_program) finding.severity = Severity::warning;
    }
    if (!is_cuda_library(name)) {
      finding = {
          cause::not_followed, Severity::warning, finding.message + ", so it was not checked", {}};
    }
    problems_.findings.push_back(std::move(finding));
  }

  void report_stub(const Loaded& library) {
    problems_.cuda_error = cuda_error::stub_library;
    problems_.findings.push_back(
        {cause::driver_mismatch,
         Severity::error,
         library.path +
             " is the toolkit's stub, which is only for linking, and it hides the driver",
         {"take " + folder_of(library.path) + " out of LD_LIBRARY_PATH and the RPATH"}});
  }

  void check_jit_linker(const std::vector<Loaded>& process) {
    for (const Loaded& linker : process) {
      const auto provided = linker.object->jit_link_provided;
      for (const Loaded& user : process) {
        const auto needed = user.object->jit_link_needed;
        if (!provided || !needed || needed->major != provided->major || needed <= provided)
          continue;
        problems_.findings.push_back(
            {cause::jit_library_mismatch,
             Severity::error,
             fmt::format("{} needs nvJitLink {}, and the loader takes {}, which is {}",
                         name_of(user.path), needed->str(), linker.path, provided->str()),
             {fmt::format("put the folder of nvJitLink {} or later first in LD_LIBRARY_PATH",
                          needed->str()),
              "take " + folder_of(linker.path) + " out of LD_LIBRARY_PATH"}});
      }
    }
  }

  machine::LibrarySearch search_;
  std::map<std::string, std::optional<SharedObject>> objects_;
  std::vector<std::string> roots_;
  std::set<std::string> known_files_;
  std::map<std::string, std::string> input_by_soname_;
  LinkProblems problems_;
  Dependencies result_;
};

}  // namespace

Dependencies follow_dependencies(const std::vector<Input>& inputs,
                                 const std::string& ld_library_path) {
  return Resolver(inputs, ld_library_path).resolve();
}

}  // namespace fdtdk::check

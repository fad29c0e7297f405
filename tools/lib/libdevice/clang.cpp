#include <fmt/format.h>

#include "advice/installers.hpp"
#include "base/text.hpp"
#include "compat/llvm.hpp"
#include "libdevice/consumer.hpp"
#include "machine/toolkit_places.hpp"
#include "machine/toolkits.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace machine;
using namespace system;

constexpr int last_clang_that_needs_lib = 15;
constexpr Version first_with_single_file = {9, 0};

std::string find_clang() {
  for (const char* name : {"CUDACXX", "CXX"}) {
    std::string program = program_in(name);
    if (contains(name_of(program), "clang")) return program;
  }
  if (auto program = find_program("clang++")) return *program;
  if (auto program = find_program("clang")) return *program;
  for (const std::string& folder : folders_in("PATH")) {
    const auto numbered = glob_below(folder, "clang++-[0-9]*");
    if (!numbered.empty()) return numbered.front();
  }
  return "";
}

class Clang : public Consumer {
 public:
  Clang(const compat::Tables& tables, int sm, std::optional<Version> version)
      : tables_(tables), sm_(sm), program_(find_clang()), version_(version) {
    const std::string steps = run_process({program_, "-###", "-x", "c++", "-E", "/dev/null"}).err;
    const auto own = compat::parse_llvm_version(value_after(steps, "clang version ", " -\n"));
    if (version_ && own && own->major != version_->major) {
      program_.clear();
      return;
    }
    if (own) version_ = own;
    // conda's clang has a sysroot, and so never sees /usr/local/cuda.
    sysroot_ = value_after(steps, R"("-isysroot" ")", "\"");
  }

  std::string name() const override {
    const std::string number = version_ ? " " + compat::llvm_name(*version_) : "";
    return "clang" + number + (program_.empty() ? "" : " (" + program_ + ")");
  }

  Trail search(const std::string& root) const override {
    Trail trail;
    if (!root.empty()) {
      trail.stop(try_root(root, "--cuda-path"));
      return trail;
    }
    if (const auto ptxas = find_program("ptxas")) {
      const std::string bin = folder_of(real_path(*ptxas));
      if (name_of(bin) == "bin") trail.visit(try_root(folder_of(bin), "the ptxas on PATH"));
    }
    const char* origin = sysroot_.empty() ? "built in" : "built in, below its sysroot";
    for (const char* suffix : {"", "-8.0", "-7.5", "-7.0"}) {
      trail.visit(try_root(sysroot_ + "/usr/local/cuda" + suffix, origin));
    }
    if (is_file("/etc/debian_version")) trail.visit(try_root(sysroot_ + "/usr/lib/cuda", origin));
    return trail;
  }

  // conda keeps the headers in targets/, where it also links the rest of a root.
  std::optional<std::string> setting_for(const std::string& file) const override {
    const std::string top = root_of(file);
    if (top.empty()) return std::nullopt;
    std::vector<std::string> roots = glob_below(top, "targets/*");
    roots.insert(roots.begin(), top);
    for (const std::string& root : roots) {
      if (try_root(root, "").succeeded() && is_file(root + "/include/cuda.h")) {
        return shell_quote("--cuda-path=" + root);
      }
    }
    return std::nullopt;
  }

  std::string how_to_install(Version release) const override {
    return advice::install_toolkit_for_clang(tables_, release);
  }

  std::optional<Version> clang_version() const override { return version_; }

 private:
  Attempt try_root(const std::string& root, const std::string& origin) const {
    const auto refuse = [&](const std::string& problem) {
      return Attempt{root, origin, problem, ""};
    };
    if (!is_folder(root)) return refuse("does not exist");
    for (const std::string part : {"include", "bin", "nvvm/libdevice"}) {
      if (!is_folder(fmt::format("{}/{}", root, part))) return refuse("has no " + part + " folder");
    }
    const bool needs_lib = version_ && version_->major <= last_clang_that_needs_lib;
    if (needs_lib && !is_folder(root + "/lib") && !is_folder(root + "/lib64")) {
      return refuse("has no lib or lib64 folder");
    }
    // The version in the headers decides which names it looks for.
    const std::string folder = root + "/nvvm/libdevice";
    const auto release = header_release(root + "/include");
    if (!release) return try_folder(tables_, folder, origin, sm_);
    if (release < first_with_single_file) return try_old_names(tables_, folder, origin, sm_);
    return try_file(folder + "/" + single_name, origin);
  }

  const compat::Tables& tables_;
  int sm_;
  std::string program_;
  std::optional<Version> version_;
  std::string sysroot_;
};

}  // namespace

std::unique_ptr<Consumer> make_clang(const compat::Tables& tables, int sm,
                                     std::optional<Version> version) {
  return std::make_unique<Clang>(tables, sm, version);
}

}  // namespace fdtdk::libdevice

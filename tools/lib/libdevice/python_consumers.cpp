#include <fmt/format.h>

#include <cstdlib>

#include "advice/environment.hpp"
#include "advice/installers.hpp"
#include "advice/python_packages.hpp"
#include "base/text.hpp"
#include "libdevice/consumer.hpp"
#include "libdevice/installed.hpp"
#include "libdevice/python.hpp"
#include "system/files.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace machine;
using namespace system;

Attempt try_root(const std::string& root, const std::string& origin) {
  return try_file(root + "/nvvm/libdevice/" + single_name, origin);
}

/// TensorFlow and JAX. JAX finds a root of its own, which then replaces the one in XLA_FLAGS.
class Xla : public Consumer {
 public:
  std::string name() const override {
    if (!jax_.empty()) return "XLA in JAX (" + jax_ + ")";
    return tensorflow_.empty() ? "XLA" : "XLA in TensorFlow (" + tensorflow_ + ")";
  }

  Trail search(const std::string& root) const override {
    Trail trail;
    // The first folder that exists ends the search, even an empty one.
    const auto visit = [&](const std::string& top, const std::string& origin) {
      const Attempt attempt = try_root(top, origin);
      is_folder(top + "/nvvm/libdevice") ? trail.stop(attempt) : trail.pass(attempt);
    };
    if (!root.empty()) {
      trail.stop(try_root(root, jax_.empty() ? "XLA_FLAGS" : "CUDA_ROOT"));
    } else if (const auto [top, origin] = jax_root(); !top.empty()) {
      visit(top, origin);
    } else {
      visit(flag_.empty() ? "./cuda_sdk_lib" : flag_, flag_.empty() ? "built in" : "XLA_FLAGS");
    }
    visit("/usr/local/cuda", "built in");
    visit("/opt/cuda", "built in");
    const std::string wheel = python_.find("nvidia/cuda_nvcc");
    if (!wheel.empty()) visit(wheel, "the wheel nvidia-cuda-nvcc");
    const std::string own = python_.find(jax_.empty() ? "tensorflow/cuda" : "jaxlib/cuda");
    if (!own.empty()) visit(own, "its own wheel");
    if (!python_.prefix.empty()) visit(python_.prefix, "Python's prefix");
    visit(".", "the current folder");
    trail.visit(try_file(std::string("./") + single_name, "the current folder"));
    return trail;
  }

  std::optional<std::string> setting_for(const std::string& file) const override {
    if (name_of(file) != single_name) return std::nullopt;
    if (const std::string root = root_of(file); !root.empty()) return point_to(shell_quote(root));
    return fmt::format(
        "mkdir -p ~/xla-cuda/nvvm/libdevice && ln -sf {} ~/xla-cuda/nvvm/libdevice && {}",
        shell_quote(file), point_to("\"$HOME\"/xla-cuda"));
  }

  std::string how_to_install(Version release) const override {
    return advice::pip_install_libdevice(release);
  }

 private:
  static std::string data_dir_flag() {
    const std::string flags = variable("XLA_FLAGS");
    constexpr std::string_view flag = "--xla_gpu_cuda_data_dir=";
    for (const char* quote : {"\"", "'"}) {
      const std::string_view quoted = value_after(flags, std::string(flag) + quote, quote);
      if (!quoted.empty()) return std::string(quoted);
    }
    return std::string(value_after(flags, flag, " \t\n"));
  }

  std::pair<std::string, std::string> jax_root() const {
    if (jax_.empty() && !(tensorflow_.empty() && flag_.empty())) return {};
    if (!variable("CUDA_ROOT").empty()) return {variable("CUDA_ROOT"), "CUDA_ROOT"};
    const std::string cu13 = python_.find("nvidia/cu13");
    if (cu13.empty()) return {python_.find("nvidia/cuda_nvcc"), "JAX's choice of wheel"};
    // A namespace package counts only with ptxas. Without, JAX passes on the word "None".
    const bool counts = is_file(cu13 + "/bin/ptxas") || is_file(cu13 + "/__init__.py");
    return {counts ? cu13 : "None",
            counts ? "JAX's choice of wheel" : "JAX: nvidia/cu13 has no ptxas"};
  }

  std::string point_to(const std::string& quoted_root) const {
    if (!jax_.empty() && !jax_root().first.empty()) return "export CUDA_ROOT=" + quoted_root;
    const char* others = variable("XLA_FLAGS").empty() ? "" : "\"$XLA_FLAGS \"";
    // XLA splits the variable into words once more.
    const char* quote = contains(quoted_root, " ") ? "'\"'" : "";
    return fmt::format("export XLA_FLAGS={0}--xla_gpu_cuda_data_dir={1}{2}{1}", others, quote,
                       quoted_root);
  }

  Python python_ = ask_python("jax");
  std::string jax_ = python_.find("jax");
  std::string tensorflow_ = python_.find("tensorflow");
  std::string flag_ = data_dir_flag();
};

/// The package numba-cuda, or else the CUDA target that is built into Numba.
class Numba : public Consumer {
 public:
  explicit Numba(const compat::Tables& tables) : tables_(tables) {}

  std::string name() const override {
    if (is_built_in()) return "Numba (" + numba_ + ")";
    return numba_cuda_.empty() ? "numba-cuda" : "numba-cuda (" + numba_cuda_ + ")";
  }

  Trail search(const std::string& root) const override {
    Trail trail;
    is_built_in() ? search_conda_as_built_in(trail) : search_conda_and_wheels(trail);
    // A variable that is set ends the search, right or wrong.
    if (!root.empty()) trail.stop(try_root(root, "CUDA_HOME"));
    for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
      if (std::getenv(name) != nullptr) trail.stop(try_root(variable(name), name));
    }
    const Attempt system = try_root("/usr/local/cuda", "built in");
    is_folder("/usr/local/cuda") ? trail.stop(system) : trail.pass(system);
    if (is_built_in()) {
      trail.visit(try_folder(tables_, "/usr/lib/nvidia-cuda-toolkit/libdevice", "built in", 0));
    }
    return trail;
  }

  std::optional<std::string> setting_for(const std::string& file) const override {
    const std::string root = root_of(file);
    const bool takes_it = !root.empty() && search(root).attempts().back().file == file;
    return takes_it ? std::optional(advice::export_command("CUDA_HOME", root)) : std::nullopt;
  }

  std::string how_to_install(Version release) const override {
    if (python_.is_conda && release.major >= 12) return advice::conda_install_libdevice(release);
    if (is_built_in() || release.major < 12)
      return advice::install_toolkit_command(tables_, release);
    return advice::pip_install_libdevice(release);
  }

 private:
  bool is_built_in() const { return numba_cuda_.empty() && !numba_.empty(); }

  void search_conda_as_built_in(Trail& trail) const {
    if (!python_.is_conda) return;
    if (!glob_below(python_.prefix, "lib/libnvvm.so.*").empty()) {
      trail.stop(try_file(python_.prefix + "/lib/" + single_name, "conda's cudatoolkit"));
    } else if (!glob_below(python_.prefix, "nvvm/lib64/libnvvm.so.*").empty()) {
      trail.stop(try_root(python_.prefix, "the conda environment"));
    }
  }

  void search_conda_and_wheels(Trail& trail) const {
    if (python_.is_conda) trail.visit(try_root(python_.prefix, "the conda environment"));
    const std::string cu12 = python_.find("nvidia/cuda_nvcc");
    if (!cu12.empty() && python_.find("nvidia_cuda_nvcc_cu11-*").empty()) {
      trail.visit(try_root(cu12, "the wheel nvidia-cuda-nvcc-cu12"));
    } else if (const std::string nvvm = python_.find("nvidia/cu13/nvvm"); !nvvm.empty()) {
      trail.visit(try_root(folder_of(nvvm), "the wheel nvidia-nvvm"));
    }
  }

  const compat::Tables& tables_;
  Python python_ = ask_python("numba");
  std::string numba_ = python_.find("numba");
  std::string numba_cuda_ = python_.find("numba_cuda");
};

class Triton : public Consumer {
 public:
  explicit Triton(const compat::Tables& tables) : tables_(tables) {}

  std::string name() const override {
    return package_.empty() ? "Triton" : "Triton (" + package_ + ")";
  }

  Trail search(const std::string& root) const override {
    Trail trail;
    if (!root.empty()) {
      for (const Attempt& attempt : find_below(tables_, root, 0)) trail.visit(attempt);
    } else if (!variable(override_name).empty()) {
      trail.stop(try_file(variable(override_name), override_name));
    } else if (package_.empty()) {
      trail.stop({"the Python on PATH", "its own wheel", "has no package triton", ""});
    } else {
      // Triton 2 has it elsewhere.
      const auto old = glob_below(package_, std::string("third_party/cuda/lib/") + single_name);
      trail.stop(try_file(old.empty() ? package_ + "/backends/nvidia/lib/" + single_name : old[0],
                          "its own wheel"));
    }
    return trail;
  }

  std::optional<std::string> setting_for(const std::string& file) const override {
    return advice::export_command(override_name, file);
  }

  std::string how_to_install(Version /*release*/) const override {
    const std::string record = python_.find("triton-[0-9]*.dist-info");
    const std::string_view version = value_after(record, "triton-", "/");
    return advice::reinstall_triton(version.substr(0, version.rfind('.')));
  }

 private:
  static constexpr const char* override_name = "TRITON_LIBDEVICE_PATH";

  const compat::Tables& tables_;
  Python python_ = ask_python("triton");
  std::string package_ = python_.find("triton");
};

}  // namespace

std::unique_ptr<Consumer> make_xla() {
  return std::make_unique<Xla>();
}

std::unique_ptr<Consumer> make_numba(const compat::Tables& tables) {
  return std::make_unique<Numba>(tables);
}

std::unique_ptr<Consumer> make_triton(const compat::Tables& tables) {
  return std::make_unique<Triton>(tables);
}

}  // namespace fdtdk::libdevice

// The consumers that look in one folder only.

#include "advice/environment.hpp"
#include "advice/installers.hpp"
#include "libdevice/consumer.hpp"
#include "machine/toolkits.hpp"
#include "system/files.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace machine;
using namespace system;

class OneFolderConsumer : public Consumer {
 public:
  OneFolderConsumer(const compat::Tables& tables, int sm) : tables_(tables), sm_(sm) {}

  std::string how_to_install(Version release) const override {
    return advice::install_toolkit_command(tables_, release);
  }

 protected:
  const compat::Tables& tables_;
  int sm_;
};

class Nvcc : public OneFolderConsumer {
 public:
  using OneFolderConsumer::OneFolderConsumer;

  std::string name() const override { return "nvcc"; }

  Trail search(const std::string& root) const override {
    const std::string place = root.empty() ? nvcc_on_path() : root;
    const auto toolkit = place.empty() ? std::nullopt : describe_toolkit(place);
    Trail trail;
    if (!toolkit || toolkit->nvcc.empty()) {
      trail.stop({root.empty() ? "PATH" : root, "nvcc", "has no nvcc", ""});
    } else if (!toolkit->release) {
      trail.stop({toolkit->nvcc, "nvcc", "does not work: " + toolkit->problem, ""});
    } else if (const std::string profile = toolkit->root + "/bin/nvcc.profile";
               toolkit->libdevice_folder.empty()) {
      trail.stop({profile, "nvcc", "sets no NVVMIR_LIBRARY_DIR", ""});
    } else {
      trail.stop(try_folder(tables_, toolkit->libdevice_folder, profile, sm_));
    }
    return trail;
  }

  // Its own flag works only together with --dont-use-profile, so the way is another nvcc.
  std::optional<std::string> setting_for(const std::string& file) const override {
    const std::string root = root_of(file);
    const auto toolkit = describe_toolkit(root.empty() ? folder_of(folder_of(file)) : root);
    if (!toolkit || toolkit->libdevice_folder != real_path(folder_of(file))) return std::nullopt;
    return advice::prepend_to_path(folder_of(toolkit->nvcc));
  }
};

class Terra : public OneFolderConsumer {
 public:
  using OneFolderConsumer::OneFolderConsumer;

  std::string name() const override { return "Terra"; }

  Trail search(const std::string& root) const override {
    const std::string home = root.empty() ? variable("CUDA_HOME") : root;
    const std::string folder = (home.empty() ? "/usr/local/cuda" : home) + "/nvvm/libdevice/";
    Trail trail;
    trail.stop(try_file(folder + choose_name(folder), home.empty() ? "built in" : "CUDA_HOME"));
    return trail;
  }

  std::optional<std::string> setting_for(const std::string& file) const override {
    const std::string root = root_of(file);
    return root.empty() ? std::nullopt : std::optional(advice::export_command("CUDA_HOME", root));
  }

 private:
  std::string choose_name(const std::string& folder) const {
    if (is_file(folder + single_name)) return single_name;
    for (const int compute : old_architectures(folder)) {
      if (sm_ == 0 || compute <= sm_) return old_name(compute);
    }
    return single_name;
  }
};

}  // namespace

std::unique_ptr<Consumer> make_nvcc(const compat::Tables& tables, int sm) {
  return std::make_unique<Nvcc>(tables, sm);
}

std::unique_ptr<Consumer> make_terra(const compat::Tables& tables, int sm) {
  return std::make_unique<Terra>(tables, sm);
}

}  // namespace fdtdk::libdevice

#include <memory>

#include "base/causes.hpp"
#include "commands/commands.hpp"
#include "compat/llvm.hpp"
#include "plan/plan_images.hpp"
#include "render/diagnosis.hpp"
#include "system/files.hpp"

namespace fdtdk::cli {
namespace {

struct LibdeviceOptions {
  std::string toolkit, consumer, llvm, gpu;
  bool print_path = false;
  bool json = false;
};

libdevice::Request make_request(const compat::Tables& tables, const LibdeviceOptions& options) {
  libdevice::Request request;
  request.consumer = options.consumer;
  if (!options.toolkit.empty()) {
    request.toolkit = system::absolute_path(options.toolkit);
    if (!system::is_folder(request.toolkit) && !system::is_file(request.toolkit)) {
      fail(cause::invalid_argument, "--toolkit names " + options.toolkit + ", which does not exist",
           {"leave it out to have the installed toolkits searched"});
    }
  }
  if (!options.llvm.empty()) {
    request.llvm = compat::parse_llvm_version(options.llvm);
    if (!request.llvm) {
      fail(cause::invalid_argument, "'" + options.llvm + "' is not an LLVM version",
           {"give one such as 18 or 6.0.1"});
    }
  }
  if (!options.gpu.empty()) {
    request.gpu = plan::requested_arch(
        tables, compat::parse_target(tables, options.gpu, "", compat::Os::linux_os));
  }
  return request;
}

int run_libdevice(const LibdeviceOptions& options) {
  if (options.print_path && options.json) {
    fail(cause::invalid_argument, "--print-path and --json exclude each other");
  }
  const compat::Tables& tables = compat::Tables::builtin();
  const libdevice::Request request = make_request(tables, options);
  const libdevice::Report report = libdevice::examine(tables, request);
  if (options.json) {
    print_libdevice_json(report);
  } else if (options.print_path) {
    print_libdevice_path(report);
  } else {
    print_libdevice_text(tables, request, report);
  }
  return status_of_findings(report.findings);
}

}  // namespace

Command libdevice_command() {
  const auto options = std::make_shared<LibdeviceOptions>();
  return {"libdevice",
          "Find libdevice, as a compiler would, and say which LLVM a GPU needs",
          "Exit status: 0 found, 1 missing, damaged or the LLVM is too old, 2 wrong usage.",
          {{"--toolkit", &options->toolkit, "DIR", "Look in this toolkit or environment only"},
           {"--for", &options->consumer, "PROGRAM", "Follow this program's own search order", false,
            libdevice::consumer_names()},
           {"--llvm", &options->llvm, "VERSION", "Say whether this LLVM knows the GPU"},
           {"--gpu", &options->gpu, "GPU",
            "A compute capability, architecture or product: 7.5, sm_90a or H100"},
           {"--print-path", &options->print_path, "", "Print only the file's path"},
           json_option(options->json)},
          [options] { return run_libdevice(*options); }};
}

}  // namespace fdtdk::cli

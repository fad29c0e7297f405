// A libcuda that does not belong to the running kernel module, or is a stub.

#include <fmt/format.h>

#include <utility>

#include "advice/environment.hpp"
#include "base/causes.hpp"
#include "base/cuda_error.hpp"
#include "explain/rules/fixes.hpp"
#include "explain/rules/rules.hpp"

namespace fdtdk::explain {
namespace {

void driver_mismatch(Inquiry& inquiry, const Sighting* symptom, const std::string& message,
                     std::vector<std::string> fixes) {
  if (symptom == nullptr) return;
  fixes.emplace_back(ask_doctor_for_driver);
  inquiry.conclude(cause::driver_mismatch, *symptom, message, std::move(fixes)).ranked(Rank::root);
}

}  // namespace

void judge_driver_parts(Inquiry& inquiry) {
  for (const Sighting* seen :
       {inquiry.cuda_error(cuda_error::stub_library), inquiry.facts.first(Sign::stub_driver)}) {
    driver_mismatch(
        inquiry, seen, "the toolkit's stub library, which is only for linking, hides the driver",
        {"take the toolkit's stubs folder out of LD_LIBRARY_PATH, and out of the program's "
         "RPATH (readelf -d PROGRAM)"});
  }
  const std::string drop_compat =
      "take compat folders, such as /usr/local/cuda/compat, out of LD_LIBRARY_PATH and "
      "/etc/ld.so.conf.d, so that the host driver's libcuda comes first";
  const std::string reboot = advice::reboot_after_update;
  driver_mismatch(inquiry, inquiry.cuda_error(cuda_error::compat_not_supported),
                  "libcuda is newer than the kernel module, and only data-centre GPUs allow that",
                  {drop_compat, reboot, install_package(inquiry, needs_of_gpu(inquiry))});
  driver_mismatch(inquiry, inquiry.cuda_error(cuda_error::system_driver_mismatch),
                  "the libcuda that was loaded does not belong to the running kernel module",
                  {drop_compat, reboot});
  for (const Sighting& seen : inquiry.facts.all(Sign::driver_parts_differ)) {
    driver_mismatch(
        inquiry, &seen,
        fmt::format("the driver's libraries{} and its kernel module are of different versions",
                    seen.name.empty() ? "" : " (" + seen.name + ")"),
        {reboot, "in a container, use the host's driver libraries and none from the image"});
  }
}

}  // namespace fdtdk::explain

#include "base/causes.hpp"
#include "image/fluid/transform.hpp"

namespace fdtdk::image::detail {

std::unique_ptr<Transform> plan_on_cpu(const Size& /*size*/, int /*channels*/) {
  fail(cause::runtime_library_missing,
       "on the CPU the fluid operator needs KISS FFT or Eigen, and FdtdKernels was built with "
       "neither",
       {"install one (libkissfft-dev, or conda-forge's eigen), and build FdtdKernels again"});
}

}  // namespace fdtdk::image::detail

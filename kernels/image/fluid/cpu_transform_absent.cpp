#include "base/causes.hpp"
#include "image/fluid/transform.hpp"

namespace fdtdk::image::detail {

std::unique_ptr<Transform> plan_on_cpu(const Size& /*size*/, int /*channels*/) {
  fail(cause::runtime_library_missing,
       "on the CPU the fluid operator needs Eigen's FFT, and FdtdKernels was built without Eigen",
       {"install it (libeigen3-dev, or conda-forge's eigen), and build FdtdKernels again"});
}

}  // namespace fdtdk::image::detail

#include <cstdlib>

#include "kernels/device_test.hpp"

namespace fdtdk::test {

void DeviceTest::SetUp() {
  // Kept, so that the context outlives each test.
  static const Device best = Device::best();
  device = best;
  if (device.is_gpu()) return;
  ASSERT_EQ(std::getenv("FDTDK_TEST_REQUIRE_GPU"), nullptr) << device.description();
  GTEST_SKIP() << "the best device is the " << device.description();
}

}  // namespace fdtdk::test

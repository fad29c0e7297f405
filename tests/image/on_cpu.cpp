#include "kernels/device_test.hpp"

namespace fdtdk::test {

void DeviceTest::SetUp() {}

}  // namespace fdtdk::test

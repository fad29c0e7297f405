#pragma once

#include <fdtdk/image.hpp>

#include "kernels/device_test.hpp"

namespace fdtdk::test::solvers {

class SolverTest : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    context = image::Context(device);
  }

  image::Context context{Device::cpu()};
};

}  // namespace fdtdk::test::solvers

#pragma once

#include <gtest/gtest.h>

#include <fdtdk/fdtd_mpi.hpp>
#include <string>

#include "kernels/fdtd/methods.hpp"

namespace fdtdk::test {

/// Every rank runs every test.
struct World {
  int rank = 0, size = 1;
  Device device = Device::cpu();
  std::string folder;  ///< All ranks see it.

  fdtd::Simulation distribute(const fdtd::Grid& grid) const {
    return fdtd::mpi::distribute(MPI_COMM_WORLD, device, grid);
  }
  bool is_last() const { return rank == size - 1; }
  /// On this device.
  std::vector<fdtd::Method> methods() const {
    if (!can_block(device)) return {fdtd::Method::plain};
    return {fdtd::Method::plain, fdtd::Method::blocked};
  }
};

const World& world();

}  // namespace fdtdk::test

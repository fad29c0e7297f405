#include <algorithm>
#include <fdtdk/fdtd_mpi.hpp>

#include "fdtd_mpi/mpi_team.hpp"

namespace fdtdk::fdtd::mpi {

Simulation distribute(MPI_Comm communicator, const Device& device, const Grid& grid,
                      StreamHandle stream) {
  return {std::make_unique<MpiTeam>(communicator), device, grid, stream};
}

Device local_gpu(MPI_Comm communicator) {
  MpiTeam team(communicator);
  const int rank = team.rank_in_node();
  return team.together([&] { return Device::gpu(rank % std::max(Device::gpu_count(), 1)); });
}

}  // namespace fdtdk::fdtd::mpi

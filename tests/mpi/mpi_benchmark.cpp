// mpiexec -n RANKS mpi_benchmark cpu|gpu WIDTH LENGTH...
//
// Times sweeps of a ring of LENGTH planes of WIDTH by WIDTH cells. In a short one the exchange of
// halos is most of it.

#include <chrono>
#include <cstdio>
#include <fdtdk/fdtd_mpi.hpp>
#include <stdexcept>
#include <string>

namespace {

using namespace fdtdk::fdtd;

void measure(const fdtdk::Device& device, std::int64_t width, std::int64_t length) {
  if (length < width) throw std::invalid_argument("a length below the width would not be cut");
  constexpr int sweeps = 24;
  constexpr int steps_in_sweep = 4;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // In a ring, every rank has two neighbours.
  Grid grid({length, width, width}, Boundary::pec());
  grid.faces[0] = Boundary::periodic();
  grid.method = Method::blocked;
  Simulation simulation = mpi::distribute(MPI_COMM_WORLD, device, grid);
  simulation.add_source({Component::ez, Box::at({1, width / 2, width / 2}), continuous_wave(0.05)});
  simulation.run(2 * std::int64_t{steps_in_sweep});
  const auto start = std::chrono::steady_clock::now();
  simulation.run(std::int64_t{sweeps} * steps_in_sweep);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (rank > 0) return;
  std::printf("%d ranks share %ld x %ld x %ld cells: %.2f ms a sweep\n", ranks,
              static_cast<long>(length), static_cast<long>(width), static_cast<long>(width),
              time.count() / sweeps);
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const fdtdk::Device device =
      arguments.at(0) == "gpu" ? mpi::local_gpu(MPI_COMM_WORLD) : fdtdk::Device::cpu();
  for (std::size_t i = 2; i < arguments.size(); ++i)
    measure(device, std::stol(arguments[1]), std::stol(arguments[i]));
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "mpi_benchmark: %s\n", error.what());
  return 1;
}

// mpiexec -n RANKS fdtdk_mpi_tests cpu|gpu [GOOGLETEST OPTION...]

#include <cstdio>
#include <cstdlib>
#include <optional>

#include "kernels/mpi/world.hpp"
#include "support/expect_error.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

World* current_world = nullptr;

std::string as_on_rank_0(std::string text) {
  text.resize(4096);
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  return text.substr(0, text.find('\0'));
}

int run_tests(bool on_gpu) {
  World own;
  current_world = &own;
  MPI_Comm_rank(MPI_COMM_WORLD, &own.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &own.size);
  try {
    if (on_gpu) own.device = fdtd::mpi::local_gpu(MPI_COMM_WORLD);
  } catch (const Error& error) {
    const bool is_required = std::getenv("FDTDK_TEST_REQUIRE_GPU") != nullptr;
    std::printf("%s, since %s\n", is_required ? "Failed" : "Skipped", error.what());
    return is_required ? 1 : 0;
  }
  const ScratchFolder folder;
  own.folder = as_on_rank_0(folder / "");
  const int status = RUN_ALL_TESTS();
  MPI_Barrier(MPI_COMM_WORLD);
  return status;
}

}  // namespace

const World& world() {
  return *current_world;
}

}  // namespace fdtdk::test

int main(int argc, char** argv) try {
  using namespace fdtdk;
  testing::InitGoogleTest(&argc, argv);
  const auto refuses = [] {
    return test::throws("invalid-argument", "MPI is not running",
                        [] { fdtd::mpi::local_gpu(MPI_COMM_WORLD); });
  };
  const bool refuses_before = refuses();
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
  const int status = test::run_tests(argc > 1 && std::string(argv[1]) == "gpu");
  // Many programs end MPI while their simulation still lives.
  const fdtd::Simulation survivor = fdtd::mpi::distribute(
      MPI_COMM_WORLD, Device::cpu(), fdtd::Grid({40, 4, 4}, fdtd::Boundary::pec()));
  MPI_Finalize();
  return refuses_before && refuses() ? status : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}

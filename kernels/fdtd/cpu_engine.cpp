#include <omp.h>

#include "fdtd/cpu.hpp"
#include "fdtd/engine.hpp"

namespace fdtdk::fdtd {
namespace {

template <class Work>
long long cost(const Work& work) {
  return work.extent.count();
}
long long cost(const Transform& work) {
  return work.extent.count() * work.frequencies / 4;
}
long long cost(const Survey& work) {
  return work.size[0] * work.size[1] * work.size[2];
}

template <class Work>
void run_rows(const Work& shared) {
  const Extent extent = shared.extent;
  const long long rows = extent.n[0] * extent.n[1];
  if (cost(shared) < least_parallel_cells) {  // Even a team of one takes microseconds.
    [[maybe_unused]] const FlushSubnormals flush;
    for (long long row = 0; row < rows; ++row) run_row(shared, row);
    return;
  }
#pragma omp parallel
  {
    [[maybe_unused]] const FlushSubnormals flush;
    const Work own = shared;  // which no store can alias
#pragma omp for
    for (long long row = 0; row < rows; ++row) run_row(own, row);
  }
}

class CpuEngine final : public Engine {
 public:
  std::string obstacle_to_blocking(const StepArguments& /*step*/) const override { return {}; }
  // Within the cache there is nothing to gain, and each thread needs a slab two sweeps thick.
  bool gains_by_blocking(const StepArguments& step,
                         const std::vector<Patch>& /*poles*/) const override {
    constexpr long long cells_in_cache = 1 << 18;
    return step.grid.component > cells_in_cache &&
           step.grid.nx >= 2 * deepest * omp_get_max_threads();
  }
  void follow_materials(const StepArguments& /*step*/, float /*largest_coefficient*/) override {}
  void sweep(const Sweep& sweep, Part part) override { sweep_on_cpu(sweep, part); }
  void run(const Operation& operation) override {
    std::visit([](const auto& work) { run_rows(work); }, operation);
  }
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() {
  return std::make_unique<CpuEngine>();
}

}  // namespace fdtdk::fdtd

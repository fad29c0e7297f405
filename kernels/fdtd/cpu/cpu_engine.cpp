#include <omp.h>

#include <algorithm>

#include "fdtd/cpu/cpu.hpp"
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
long long cost(const PoleEnergyReduction& work) {
  return work.size[0] * work.size[1] * work.size[2];
}
long long cost(const EnergyReduction& work) {
  return work.size[0] * work.size[1] * work.size[2];
}

// The threads share out pieces, which are rows in most operations.
template <class Work>
long long piece_count(const Work& work) {
  return work.extent.n[0] * work.extent.n[1];
}
template <class Work>
void run_piece(const Work& work, long long row) {
  run_row(work, row);
}

// Finding a ghost's original takes three divisions, so that is done once for a plane's ghosts.
long long piece_count(const Wrap& wrap) {
  return wrap.extent.n[0];
}
void run_piece(const Wrap& wrap, long long plane) {
  auto* values = static_cast<float*>(wrap.values.data);  // in either precision
  const long long pitch = wrap.values.stride[1];
  const long long end = wrap.axis == 1 ? pitch : pitch * wrap.extent.n[1];
  for (long long ghost = 0; ghost < (wrap.axis == 0 ? 1 : 2 * wrap.ghosts); ++ghost) {
    const auto [to, from] =
        wrap.offsets_of({plane, wrap.axis == 1 ? ghost : 0, wrap.axis == 2 ? ghost : 0});
    if (wrap.axis == 2) {
      for (long long row = 0; row < end; row += pitch) values[to + row] = values[from + row];
    } else {
      for (long long row = 0; row < end; row += pitch)
        std::copy_n(values + from + row, wrap.extent.n[2], values + to + row);
    }
  }
}

template <class Work>
void run_pieces(const Work& shared) {
  const long long pieces = piece_count(shared);
  if (cost(shared) < least_parallel_cells) {  // Even a team of one takes microseconds.
    [[maybe_unused]] const FlushSubnormals flush;
    for (long long piece = 0; piece < pieces; ++piece) run_piece(shared, piece);
    return;
  }
#pragma omp parallel
  {
    [[maybe_unused]] const FlushSubnormals flush;
    const Work own = shared;  // which no store can alias
#pragma omp for
    for (long long piece = 0; piece < pieces; ++piece) run_piece(own, piece);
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
           step.grid.nx >= 2 * steps_per_sweep * omp_get_max_threads();
  }
  void follow_materials(const StepArguments& /*step*/, float /*largest_coefficient*/) override {}
  void sweep(const Sweep& sweep, Part part) override { sweep_on_cpu(sweep, part); }
  void run(const Operation& operation) override {
    std::visit([](const auto& work) { run_pieces(work); }, operation);
  }
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() {
  return std::make_unique<CpuEngine>();
}

}  // namespace fdtdk::fdtd

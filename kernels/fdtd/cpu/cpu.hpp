#pragma once

// What the CPU's loops share.

#include "fdtd/update/sweep.hpp"
#include "runtime/subnormals.hpp"

namespace fdtdk::fdtd {

// Below this, waking the other threads costs more than they save.
constexpr long long least_parallel_cells = 1 << 15;

using fdtdk::detail::FlushSubnormals;

template <class Work>
void run_row(const Work& work, long long row) {
  const Extent& extent = work.extent;
  Cell cell = {row / extent.n[1], row % extent.n[1], 0};
  for (; cell.k < extent.n[2]; ++cell.k) work(cell, row * extent.n[2] + cell.k);
}

/// One step of some rows of a plane, without patches.
void advance_rows(const StepArguments& step, int x, Span rows, bool with_h, bool with_e);
void sweep_on_cpu(const Sweep& sweep, Part part);

}  // namespace fdtdk::fdtd

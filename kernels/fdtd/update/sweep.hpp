#pragma once

#include <vector>

#include "fdtd/update/operations.hpp"

namespace fdtdk::fdtd {

/// One pass over memory, which takes `depth` steps.
struct Sweep {
  StepArguments step;
  bool is_blocked;
  int depth;
  const std::vector<Patch>& patches;  ///< In the order of their kinds.
  /// The planes that are not on their way from another process.
  Span present;

  /// The planes whose results need only those, and all planes whose results count.
  Span interior() const { return shrunk(present); }
  Span results() const { return shrunk({0, step.grid.nx}); }

 private:
  Span shrunk(Span planes) const {
    return {planes.begin + (present.begin > 0 ? depth : 0),
            planes.end - (present.end < step.grid.nx ? depth : 0)};
  }
};

/// The interior comes first. The edges are the rest, once all planes are there.
enum class Part { interior, edges };

/// The planes that a part gives results for, if it does not work in place.
inline std::vector<Span> planes_of(const Sweep& sweep, Part part) {
  const Span interior = sweep.interior();
  const Span all = sweep.results();
  std::vector<Span> spans;
  const auto add = [&](Span span) {
    if (!span.is_empty()) spans.push_back(span);
  };
  if (part == Part::interior) {
    add(interior);
  } else if (interior.is_empty()) {
    add(all);
  } else {
    add({all.begin, interior.begin});
    add({interior.end, all.end});
  }
  return spans;
}

/// What the patches do around a plain update. Each stage concerns the cells of one field.
enum class Stage { before_h, before_e, after_h, after_e };

/// Calls `run` with the operations of a stage, within some planes and rows.
template <class Run>
void for_each_patch_work(const Sweep& sweep, int level, Stage stage, Span planes, Span rows,
                         const Run& run) {
  const StepArguments& step = sweep.step;
  const bool electric = stage == Stage::before_e || stage == Stage::after_e;
  const bool is_after = stage == Stage::after_h || stage == Stage::after_e;
  for (const Patch& patch : sweep.patches) {
    const Span x = patch.cells[0].within(planes);
    if (x.is_empty() || patch.is_electric() != electric || !patch.acts_at(level)) continue;
    const Span y = patch.cells[1].within(rows);
    const Span z = patch.cells[2];
    if (y.is_empty()) continue;
    const long long at =
        patch.array * step.grid.component + step.grid.offset(x.begin, y.begin, z.begin);
    const Strided fields = {is_after ? step.out : const_cast<void*>(step.in),
                            step.storage,
                            {step.grid.plane, step.grid.pitch, 1}};
    const auto from = [&](const float* array) {
      return electric && array != nullptr ? array + at : nullptr;
    };
    const PatchWork work = {{{x.size(), y.size(), z.size()}},
                            patch,
                            level,
                            patch.index(x.begin, y.begin, z.begin),
                            fields.moved(at),
                            from(step.coefficients),
                            from(step.half_conductivities)};
    if (patch.kind == Patch::Kind::monitor) {
      if (is_after) run(Sample{work});
    } else if (electric == is_after) {
      run(Inject{work});
    } else if (patch.kind == Patch::Kind::pole) {
      run(Polarise{work});
    }
  }
}

}  // namespace fdtdk::fdtd

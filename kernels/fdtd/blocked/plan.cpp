// The rows and the quads are cut for simple tiles. Where such a column meets anything else, its
// planes there go to narrower, general tiles. Long marches are then cut to balance the GPU.

#include "fdtd/blocked/plan.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <tuple>
#include <utility>

namespace fdtdk::fdtd {
namespace {

int knob(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

/// A tile along one axis.
struct Stretch {
  Span computed, owned;
};

/// The planes that a march reads.
Span reach_of(Span planes) {
  return {planes.begin - deepest, planes.end + deepest};
}

// A step spoils a row at each side. A wall spoils none, but the last lane never has a neighbour.
std::vector<Stretch> cut_rows(int ny) {
  std::vector<Stretch> stretches;
  for (int begin = 0; begin < ny; begin = stretches.back().owned.end) {
    const int first = std::max(begin - deepest, 0);
    const int end = first + lanes;
    stretches.push_back({{first, end}, {begin, end > ny ? ny : end - deepest}});
  }
  return stretches;
}

/// What a plane of a column needs beyond a simple tile.
enum Need : unsigned char { simple = 0, general = 1, x_psi = 2, y_psi = 4, conductivities = 8, driven = 16, tapped = 32 };

TileKind kind_of(unsigned needs) {
  return needs == simple ? TileKind::simple : needs == tapped ? TileKind::tapped : TileKind::general;
}

Rings rings_for(unsigned needs, Storage storage) {
  int end = simple_sheets;
  const auto add = [&](Need need, int sheets) { return (needs & need) != 0 ? std::exchange(end, end + sheets) : 0; };
  Rings rings = {add(conductivities, 3 * ring_slots * cells_in_quad(storage) / quad), {add(x_psi, psi_sheets), add(y_psi, psi_sheets)}, 0};
  rings.end = end;
  return rings;
}

int shared_bytes_of(int warps, int pml_warps, const Rings& rings) {
  return warps_begin + warps * (warp_bytes + rings.end * column_bytes) + pml_warps * psi_sheets * column_bytes;
}

class Planner {
 public:
  Planner(const StepArguments& step, const GpuLimits& limits, const std::vector<Patch>& patches)
      : step_(step), limits_(limits), patches_(patches), cells_(cells_in_quad(step.storage)), quads_(step.grid.pitch / cells_) {}

  TilePlan plan(const std::vector<Span>& all_planes) {
    const std::vector<Stretch> columns = cut_quads({0, quads_}, no_rings, knob("K_WIDEST", most_simple_warps));
    for (const Span planes : all_planes) {
      for (const Stretch& rows : cut_rows(step_.grid.ny)) add_row(planes, rows, columns);
    }
    TilePlan plan;
    const int longest = choose_longest_march();
    const std::vector<March> marches = divided(longest);
    plan.duration = duration_of(marches);
    for (const March& march : marches) {
      TileSet& set = plan.sets.at(static_cast<int>(kind_of(march.needs)));
      Tile& tile = set.tiles.emplace_back(march.tile);
      tile.absorbs = absorbs(march);
      list_patches(tile, plan);
      set.warps = std::max(set.warps, tile.quads.size());
      set.shared_bytes = std::max(set.shared_bytes, bytes_of(tile.quads, tile.rings));
    }
    for (TileSet& set : plan.sets) set.blocks = static_cast<int>(set.tiles.size());
    plan.sets[static_cast<int>(TileKind::general)].blocks = count_general_blocks(marches);
    return plan;
  }

 private:
  struct March {
    Tile tile;
    unsigned needs;
  };

  Span cells_of(Span quads) const { return {quads.begin * cells_, quads.end * cells_}; }

  int bytes_of(Span quads, const Rings& rings) const {
    return shared_bytes_of(quads.size(), count_pml_quads(step_.pml[2], quads, cells_), rings);
  }

  std::vector<Stretch> cut_quads_greedily(Span owned, const Rings& rings, int widest) const {
    std::vector<Stretch> stretches;
    for (int begin = owned.begin; begin < owned.end; begin = stretches.back().owned.end) {
      const int first = std::max(begin - 1, 0);
      int end = std::min({first + widest, owned.end + 1, quads_});
      while (bytes_of({first, end}, rings) > limits_.shared_bytes) --end;
      int last_owned = std::min(end == quads_ ? end : end - 1, owned.end);
      // Two quads fill a sector of the cache, which is slow to write in part.
      if (last_owned < owned.end && last_owned % 2 == 1 && last_owned - begin > knob("K_ALIGN", 2)) --last_owned, --end;
      stretches.push_back({{first, end}, {begin, last_owned}});
    }
    return stretches;
  }

  /// As few as possible, and then as even.
  std::vector<Stretch> cut_quads(Span owned, const Rings& rings, int most) const {
    std::vector<Stretch> best = cut_quads_greedily(owned, rings, most);
    for (int widest = most - 1; widest >= 3; --widest) {
      std::vector<Stretch> narrower = cut_quads_greedily(owned, rings, widest);
      if (narrower.size() > best.size()) break;
      best = std::move(narrower);
    }
    return best;
  }

  unsigned needs_across(Span rows, Span cells) const {
    const bool is_simple = step_.axes[1].uniform.holds(rows) && step_.axes[2].uniform.holds(cells) &&
                           step_.axes[2].lossless.holds(cells) && !knob("K_GENERAL", 0);
    return (is_simple ? simple : general) | (step_.pml[1].meets(rows) ? y_psi : simple);
  }

  /// By plane.
  std::vector<unsigned char> needs_along(const Stretch& rows, const Stretch& quads) const {
    const Span cells = cells_of(quads.computed);
    const int nx = step_.grid.nx;
    const unsigned always = needs_across(rows.computed, cells);
    std::vector<unsigned char> needs(nx, static_cast<unsigned char>(always == simple ? 0U : always | general));
    const auto mark = [&](Span planes, Need need) {
      if (planes.is_empty()) return;
      planes = reach_of(planes).within({0, nx});
      for (int x = planes.begin; x < planes.end; ++x) needs[x] |= general | need;
    };
    const auto mark_box = [&](const Span(&box)[3], Need need) {
      if (box[1].meets(rows.computed) && box[2].meets(cells)) mark(box[0], need);
    };
    mark({0, step_.pml[0].low_end}, x_psi);
    mark({step_.pml[0].high_begin, nx}, x_psi);
    mark({0, step_.axes[0].uniform.begin}, general);
    mark({step_.axes[0].uniform.end, nx}, general);
    mark_box(step_.conductor, conductivities);
    for (const Patch& patch : patches_) {
      if (patch.kind != Patch::Kind::tap) mark_box(patch.cells, driven);
    }
    for (const Patch& patch : patches_) {
      if (patch.kind != Patch::Kind::tap || !patch.cells[1].meets(rows.owned) || !patch.cells[2].meets(cells_of(quads.owned))) continue;
      std::replace(needs.begin() + patch.cells[0].begin, needs.begin() + patch.cells[0].end, simple, tapped);
    }
    // A few simple planes are not worth a march of their own.
    for (auto gap = needs.begin(); (gap = std::find(gap, needs.end(), simple)) != needs.end();) {
      const auto end = std::find_if(gap, needs.end(), [](unsigned need) { return need != simple; });
      if (end - gap <= 2 * deepest && end - gap < nx) std::fill(gap, end, gap == needs.begin() ? *end : gap[-1]);
      gap = end;
    }
    return needs;
  }

  /// Neighbouring columns with the same needs are cut anew as one.
  void add_row(Span planes, const Stretch& rows, const std::vector<Stretch>& columns) {
    struct Patchwork {
      Span planes, quads;
      unsigned need;
    };
    std::vector<Patchwork> pieces;
    for (const Stretch& column : columns) {
      const std::vector<unsigned char> needs = needs_along(rows, column);
      for (Span run = {planes.begin, planes.begin}; run.end < planes.end; run.begin = run.end) {
        const unsigned need = needs[run.begin];
        while (run.end < planes.end && needs[run.end] == need) ++run.end;
        const auto is_beside = [&](const Patchwork& other) {
          return other.need == need && other.quads.end == column.owned.begin && other.planes.holds(run) && run.holds(other.planes);
        };
        if (kind_of(need) != TileKind::general) {
          add_march(run, rows, column, need);
        } else if (const auto beside = std::find_if(pieces.begin(), pieces.end(), is_beside); beside != pieces.end()) {
          beside->quads.end = column.owned.end;
        } else {
          pieces.push_back({run, column.owned, need});
        }
      }
    }
    for (const Patchwork& piece : pieces) {
      const Rings rings = rings_for(piece.need, step_.storage);
      for (const Stretch& column : cut_quads(piece.quads, rings, most_general_warps))
        add_march(piece.planes, rows, column, piece.need);
    }
  }

  void add_march(Span planes, const Stretch& rows, const Stretch& quads, unsigned needs) {
    const Rings rings = rings_for(needs, step_.storage);
    marches_.push_back({{rows.computed.begin, quads.computed, planes, rows.owned, quads.owned, false, rings, {}, {}, {}, {}, 0}, needs});
  }

  bool absorbs(const March& march) const {
    const Tile& tile = march.tile;
    const Span spans[] = {reach_of(tile.planes), {tile.first_row, tile.first_row + lanes}, cells_of(tile.quads)};
    for (int axis = 0; axis < 3; ++axis) {
      if (!step_.axes[axis].lossless.holds(spans[axis]) || !step_.axes[axis].uniform.holds(spans[axis])) return true;
    }
    return false;
  }

  /// In units of a simple warp's time for a plane. A march also has to fill and drain the levels.
  static double duration_of(const March& march) {
    const double plane = march.needs == simple ? std::max(march.tile.quads.size(), 7)
                         : march.needs == tapped ? march.tile.quads.size() + 3
                         : (march.needs & (driven | conductivities)) == 0 ? knob("K_GCOST", 11) : 20;
    return plane * (march.tile.planes.size() + 2 * deepest + 2);
  }

  /// The general ones come first, and of each kind the long ones. Neighbours start close together, so
  /// that they find the cells that they share in the cache.
  std::vector<March> divided(int longest) const {
    std::vector<March> pieces;
    for (const March& march : marches_) {
      const Span all = march.tile.planes;
      const int count = (all.size() + longest - 1) / longest;
      const auto cut = [&](int piece) { return all.begin + static_cast<int>(1LL * all.size() * piece / count); };
      for (int piece = 0; piece < count; ++piece) pieces.emplace_back(march).tile.planes = {cut(piece), cut(piece + 1)};
    }
    const int band = knob("K_BAND", 3) * (lanes - 2 * deepest);
    const auto order = [band](const March& march) {
      const Tile& tile = march.tile;
      const int length = kind_of(march.needs) != TileKind::general ? tile.planes.size() / 8 : static_cast<int>(duration_of(march));
      return std::tuple(kind_of(march.needs), -length, tile.planes.begin, tile.first_row / band, tile.quads.begin, tile.first_row);
    };
    std::sort(pieces.begin(), pieces.end(), [&](const March& a, const March& b) { return order(a) < order(b); });
    return pieces;
  }

  /// Enough to finish before the simple tiles do.
  int count_general_blocks(const std::vector<March>& marches) const {
    double all = 0;
    double of_general = 0;
    int count = 0;
    for (const March& march : marches) {
      all += duration_of(march);
      if (kind_of(march.needs) == TileKind::general) of_general += duration_of(march), ++count;
    }
    if (count == 0) return 0;
    const double wanted = std::ceil(knob("K_SHARE", 13) / 10.0 * of_general / all * limits_.multiprocessors);
    return std::min({count, knob("K_BLOCKS", static_cast<int>(wanted)), limits_.multiprocessors});
  }

  double duration_of(const std::vector<March>& marches) const {
    const int blocks = count_general_blocks(marches);
    std::vector<double> busy(limits_.multiprocessors);
    auto march = marches.begin();
    for (; march != marches.end() && kind_of(march->needs) == TileKind::general; ++march) busy[(march - marches.begin()) % blocks] += duration_of(*march);
    std::make_heap(busy.begin(), busy.end(), std::greater<>());
    for (; march != marches.end(); ++march) {
      std::pop_heap(busy.begin(), busy.end(), std::greater<>());
      busy.back() += duration_of(*march);
      std::push_heap(busy.begin(), busy.end(), std::greater<>());
    }
    return *std::max_element(busy.begin(), busy.end());
  }

  int choose_longest_march() const {
    int planes = 0;
    for (const March& march : marches_) planes = std::max(planes, march.tile.planes.size());
    int best = longest_march;
    double least = HUGE_VAL;
    // Beyond a few dozen tiles for each multiprocessor, more would balance no better.
    const auto enough = static_cast<int>(32 * std::size_t{1} * limits_.multiprocessors / std::max<std::size_t>(marches_.size(), 1));
    const int fewest = (planes + longest_march - 1) / longest_march;
    for (int pieces = std::max(fewest, 1); pieces <= std::min(planes, fewest + enough); pieces += 1 + pieces / 24) {
      const int longest = (planes + pieces - 1) / pieces;
      const double duration = duration_of(divided(longest));
      if (duration < least) best = longest;
      least = std::min(least, duration);
    }
    return knob("K_LONGEST", best);
  }

  void list_patches(Tile& tile, TilePlan& plan) const {
    const auto list = [&](bool taps, const Span(&box)[3], int axis, Span& hull) {
      const auto begin = static_cast<int>(plan.patch_lists.size());
      for (const Patch& patch : patches_) {
        if ((patch.kind == Patch::Kind::tap) != taps || !std::equal(box, box + 3, patch.cells, std::mem_fn(&Span::meets))) continue;
        plan.patch_lists.push_back(static_cast<int>(&patch - patches_.data()));
        hull = hull.joined(patch.cells[axis]);
        if (patch.kind == Patch::Kind::pole) ++plan.poles;
      }
      return Span{begin, static_cast<int>(plan.patch_lists.size())};
    };
    tile.first_pole = plan.poles;
    tile.drivers = list(false, {reach_of(tile.planes), {tile.first_row, tile.first_row + lanes}, cells_of(tile.quads)}, 2, tile.driven_cells);
    tile.taps = list(true, {tile.planes, tile.owned_rows, cells_of(tile.owned_quads)}, 0, tile.tapped_planes);
  }

  const StepArguments& step_;
  GpuLimits limits_;
  const std::vector<Patch>& patches_;
  int cells_, quads_;
  std::vector<March> marches_;
};

}  // namespace

// It has one quad of its own between two that it drops.
int least_shared_bytes(const StepArguments& step) {
  const unsigned needs = (step.pml[0].depth > 0 ? x_psi : simple) | (step.pml[1].depth > 0 ? y_psi : simple) |
                         (step.conductor[0].is_empty() ? simple : conductivities);
  return shared_bytes_of(3, step.pml[2].depth > 0 ? 3 : 0, rings_for(needs, step.storage));
}

TilePlan plan_tiles(const StepArguments& step, const GpuLimits& limits, const std::vector<Span>& planes,
                    const std::vector<Patch>& patches) {
  return Planner(step, limits, patches).plan(planes);
}

bool is_blocking_faster(const StepArguments& step, const GpuLimits& limits) {
  // What the plain kernel updates on one multiprocessor in the same unit of time.
  const double plain_cells = step.storage == Storage::half ? 120 : 80;
  const double duration = plan_tiles(step, limits, {{0, step.grid.nx}}, {}).duration;
  return duration * plain_cells * limits.multiprocessors < static_cast<double>(deepest * step.grid.component);
}

}  // namespace fdtdk::fdtd

// Long marches are divided to balance the GPU. The costs were measured on an H100.

#include "fdtd/gpu/blocked/plan.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

namespace fdtdk::fdtd {
namespace {

bool absorbs(const StepArguments& step, const Tile& tile) {
  const Span spans[] = {reach_of(tile.planes),
                        {tile.first_row, tile.first_row + lanes},
                        cells_of(tile.quads, step.storage)};
  for (int axis = 0; axis < 3; ++axis) {
    if (!step.axes[axis].lossless.holds(spans[axis]) || !step.axes[axis].uniform.holds(spans[axis]))
      return true;
  }
  return false;
}

/// With fewer than three, the computing warps would wait for them.
int count_movers(const March& march) {
  const int spare = std::min(most_simple_warps - march.tile.quads.size(), 4);
  return march.is_general() || spare < 3 ? 0 : spare;
}

void list_patches(const std::vector<Patch>& patches, Storage storage, Tile& tile, TilePlan& plan) {
  const auto list = [&](bool taps, const Span(&box)[3]) {
    const auto begin = static_cast<int>(plan.patch_lists.size());
    for (const Patch& patch : patches) {
      if ((patch.kind == Patch::Kind::tap) != taps ||
          !std::equal(box, box + 3, patch.cells, std::mem_fn(&Span::meets)))
        continue;
      plan.patch_lists.push_back(static_cast<int>(&patch - patches.data()));
      if (taps) tile.tapped_planes = tile.tapped_planes.joined(patch.cells[0]);
      if (patch.kind == Patch::Kind::pole) ++plan.poles;
    }
    return Span{begin, static_cast<int>(plan.patch_lists.size())};
  };
  tile.first_pole = plan.poles;
  tile.drivers = list(false, {reach_of(tile.planes),
                              {tile.first_row, tile.first_row + lanes},
                              cells_of(tile.quads, storage)});
  tile.taps = list(true, {tile.planes, tile.owned_rows, cells_of(tile.owned_quads, storage)});
}

class Balancer {
 public:
  Balancer(std::vector<March> marches, Storage storage, int multiprocessors)
      : marches_(std::move(marches)),
        is_half_(storage == Storage::half),
        multiprocessors_(multiprocessors) {}

  std::vector<March> best_division() const {
    int planes = 1;
    for (const March& march : marches_) planes = std::max(planes, march.tile.planes.size());
    std::vector<March> best;
    double least = HUGE_VAL;
    // Beyond a few dozen tiles for each multiprocessor, more would balance no better.
    const auto enough = static_cast<int>(32 * std::size_t{1} * multiprocessors_ /
                                         std::max<std::size_t>(marches_.size(), 1));
    const int fewest = (planes + longest_march - 1) / longest_march;
    for (int count = fewest; count <= std::min(planes, fewest + enough); count += 1 + count / 24) {
      std::vector<March> pieces = divided((planes + count - 1) / count);
      const double duration = duration_of(pieces);
      if (duration < least) best = std::move(pieces);
      least = std::min(least, duration);
    }
    return best;
  }

  /// A block for each if they are few, and else enough to finish well before the simple tiles do.
  int count_general_blocks(const std::vector<March>& marches) const {
    double all = 0;
    double of_general = 0;
    int count = 0;
    for (const March& march : marches) {
      all += duration_of(march);
      if (march.is_general()) of_general += duration_of(march), ++count;
    }
    if (count <= multiprocessors_) return count;
    return std::min(static_cast<int>(std::ceil(1.6 * of_general / all * multiprocessors_)),
                    multiprocessors_);
  }

  /// General blocks take their tiles in turn, and each other tile goes where there is room first.
  double duration_of(const std::vector<March>& marches) const {
    const int blocks = count_general_blocks(marches);
    std::vector<double> busy(multiprocessors_);
    auto march = marches.begin();
    for (; march != marches.end() && march->is_general(); ++march)
      busy[(march - marches.begin()) % blocks] += duration_of(*march);
    std::make_heap(busy.begin(), busy.end(), std::greater<>());
    for (; march != marches.end(); ++march) {
      std::pop_heap(busy.begin(), busy.end(), std::greater<>());
      busy.back() += duration_of(*march);
      std::push_heap(busy.begin(), busy.end(), std::greater<>());
    }
    return *std::max_element(busy.begin(), busy.end());
  }

 private:
  int cost_of_plane(const March& march) const {
    if (march.needs == March::simple) return std::max(march.tile.quads.size(), 7);
    if (march.needs == March::tapped) return march.tile.quads.size() + 3;
    if ((march.needs & March::poles) != 0) return 80;
    if ((march.needs & March::conductivities) != 0) return is_half_ ? 54 : 28;
    return (march.needs & March::currents) != 0 ? 24 : 11;
  }

  /// A march also has to fill and drain the levels.
  double duration_of(const March& march) const {
    return static_cast<double>(cost_of_plane(march)) * (march.tile.planes.size() + 2 * deepest + 2);
  }

  /// The general ones come first, and of each kind the long ones. Neighbours start close together,
  /// so that they find the cells that they share in the cache.
  std::vector<March> divided(int longest) const {
    std::vector<March> pieces;
    for (const March& march : marches_) {
      const Span all = march.tile.planes;
      const int count = (all.size() + longest - 1) / longest;
      const auto cut = [&](int piece) {
        return all.begin + static_cast<int>(1LL * all.size() * piece / count);
      };
      for (int piece = 0; piece < count; ++piece)
        pieces.emplace_back(march).tile.planes = {cut(piece), cut(piece + 1)};
    }
    // Halves may share sectors with their neighbours along z, which must then come next.
    const int band = (is_half_ ? 1 : 3) * (lanes - 2 * deepest);
    const auto order = [&](const March& march) {
      const Tile& tile = march.tile;
      const int length =
          march.is_general() ? static_cast<int>(duration_of(march)) : tile.planes.size() / 8;
      return std::tuple(March::kind_of(march.needs), -length, tile.planes.begin,
                        tile.first_row / band, tile.quads.begin, tile.first_row);
    };
    std::sort(pieces.begin(), pieces.end(),
              [&](const March& a, const March& b) { return order(a) < order(b); });
    return pieces;
  }

  std::vector<March> marches_;
  bool is_half_;
  int multiprocessors_;
};

}  // namespace

TilePlan plan_tiles(const StepArguments& step, const GpuLimits& limits,
                    const std::vector<Span>& planes, const std::vector<Patch>& patches) {
  const Balancer balancer(cut_into_marches(step, limits.shared_bytes, planes, patches),
                          step.storage, limits.multiprocessors);
  const std::vector<March> marches = balancer.best_division();
  TilePlan plan;
  plan.duration = balancer.duration_of(marches);
  for (const March& march : marches) {
    TileSet& set = plan.sets.at(static_cast<int>(March::kind_of(march.needs)));
    Tile& tile = set.tiles.emplace_back(march.tile);
    tile.movers = count_movers(march);
    tile.absorbs = absorbs(step, tile);
    list_patches(patches, step.storage, tile, plan);
    set.warps = std::max(set.warps, tile.quads.size() + tile.movers);
    set.shared_bytes = std::max(set.shared_bytes, march.shared_bytes);
  }
  for (TileSet& set : plan.sets) set.blocks = static_cast<int>(set.tiles.size());
  plan.sets[static_cast<int>(TileKind::general)].blocks = balancer.count_general_blocks(marches);
  return plan;
}

bool is_blocking_faster(const StepArguments& step, const GpuLimits& limits,
                        const std::vector<Patch>& poles) {
  // What the plain kernel updates on one multiprocessor in the same unit of time.
  const double plain_cells = step.storage == Storage::half ? 120 : 80;
  auto cells = static_cast<double>(step.grid.component);
  for (const Patch& pole : poles) cells += 0.5 * static_cast<double>(pole.pole.size);
  return plan_tiles(step, limits, {{0, step.grid.nx}}, poles).duration * plain_cells *
             limits.multiprocessors <
         deepest * cells;
}

}  // namespace fdtdk::fdtd

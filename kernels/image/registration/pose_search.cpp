#include "image/registration/pose_search.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

namespace fdtdk::image::detail {
namespace {

/// Shifts along x, y and z, and a rotation vector. A change of 1 in any
/// moves the overlap's rim by about one lattice step.
using PoseParameters = std::array<double, 6>;

class CompassSearch {
 public:
  CompassSearch(Context& context, const FieldOfView& view, const ConstImageView& moving,
                const ConstImageView& fixed, double share)
      : context_(context),
        view_(view),
        moving_(moving),
        fixed_(fixed),
        places_(sampling_grid(fixed.grid(), 4096 / share)) {
    for (int axis = 0; axis < places_.dimensions(); ++axis) {
      sides_(axis) = static_cast<double>(places_.size[axis]) * places_.spacing[axis];
    }
    overlap_sides_ = sides_ * std::pow(share, 1.0 / places_.dimensions());
    step_ = overlap_sides_.maxCoeff() / (2 * lattice_reach);
    start_count_ = sample({}).count();
  }

  Pose run(bool may_invert) const {
    constexpr double least_count = 32;
    constexpr double good_misfit = 0.1;
    constexpr double lost_overlap_cost = 0.4;
    if (start_count_ < least_count) return {{}, 1};
    const Candidate start = judged({}, 1);
    Candidate best = refined(start);
    // A repeating pattern matches in many places, so a rival must do far better than the nearest
    // pose, even after paying for what it leaves unmatched.
    const auto challenge = [&](const Candidate& rival) {
      if (rival.misfit + lost_overlap_cost * (1 - rival.kept) < best.misfit / 2) best = rival;
    };
    if (best.misfit > good_misfit && may_invert && start.misfit > 1)
      challenge(refined(judged({}, -1)));
    if (best.misfit > good_misfit) challenge(refined(best_on_lattice(start)));
    return {affine_of(best.parameters), best.polarity};
  }

 private:
  /// The lattice of shifts has this many steps to either side, which is half of the overlap.
  static constexpr int lattice_reach = 6;

  struct Candidate {
    PoseParameters parameters;
    int polarity;
    double kept;  ///< The part of the initial overlap.
    double misfit;
  };

  Affine affine_of(const PoseParameters& p) const {
    const Eigen::Vector3d turn = Eigen::Vector3d(p[3], p[4], p[5]) / lattice_reach;
    const Eigen::Matrix3d linear =
        Eigen::AngleAxisd(turn.norm(), turn.normalized()).matrix() - Eigen::Matrix3d::Identity();
    Affine affine{};
    for (int row = 0; row < places_.dimensions(); ++row) {
      affine.at_centre[row] = static_cast<float>(p[row] * step_);
      for (int axis = 0; axis < 3; ++axis)
        affine.to_rim[row][axis] = static_cast<float>(linear(row, axis) * sides_(axis) / 2);
    }
    return affine;
  }

  OverlapSamples sample(const PoseParameters& parameters) const {
    return sample_displaced(context_, places_, view_, moving_, fixed_, affine_of(parameters));
  }

  /// Small overlaps correlate by chance, so losing overlap counts against a pose.
  Candidate judged(const PoseParameters& parameters, int polarity) const {
    constexpr double least_kept = 0.4;
    const OverlapSamples samples = sample(parameters);
    const double kept = std::min(samples.count() / start_count_, 1.0);
    if (kept < least_kept) return {parameters, polarity, kept, HUGE_VAL};
    return {parameters, polarity, kept, std::max(1 - polarity * samples.correlation(), 0.0) / kept};
  }

  /// Slight gains are ignored, so that the pose does not drift along stripes or turn a disc.
  Candidate descended(Candidate best, const std::array<bool, 6>& is_free) const {
    constexpr int halvings = 4;
    for (int halved = 0; halved < halvings;) {
      const Candidate centre = best;
      for (int move = 0; move < 12; ++move) {
        if (!is_free[move / 2]) continue;
        PoseParameters next = centre.parameters;
        next[move / 2] += std::ldexp(move % 2 == 0 ? 0.5 : -0.5, -halved);
        const Candidate candidate = judged(next, centre.polarity);
        if (candidate.misfit < std::min(best.misfit, 0.99 * centre.misfit - 1e-4)) best = candidate;
      }
      if (best.parameters == centre.parameters) ++halved;
    }
    return best;
  }

  /// A rotation moves featureless regions far on little evidence, so it must pay well.
  Candidate refined(const Candidate& start) const {
    const bool is_3d = places_.dimensions() == 3;
    const Candidate shifted = descended(start, {true, true, is_3d});
    const Candidate turned = descended(shifted, {true, true, is_3d, is_3d, is_3d, true});
    return turned.misfit < shifted.misfit / 2 - 1e-3 ? turned : shifted;
  }

  Candidate best_on_lattice(Candidate best) const {
    const Eigen::Vector3i reach = (overlap_sides_.array() / (2 * step_) + 0.01).cast<int>();
    for (int z = -reach.z(); z <= reach.z(); ++z) {
      for (int y = -reach.y(); y <= reach.y(); ++y) {
        for (int x = -reach.x(); x <= reach.x(); ++x) {
          const Candidate candidate = judged({1.0 * x, 1.0 * y, 1.0 * z}, 1);
          if (candidate.misfit < best.misfit) best = candidate;
        }
      }
    }
    return best;
  }

  Context& context_;
  const FieldOfView& view_;
  ConstImageView moving_;
  ConstImageView fixed_;
  Grid places_;
  Eigen::Vector3d sides_ = Eigen::Vector3d::Zero();
  Eigen::Vector3d overlap_sides_;
  double step_ = 0;
  double start_count_ = 0;
};

}  // namespace

Pose find_pose(Context& context, const FieldOfView& view, const ConstImageView& moving,
               const ConstImageView& fixed, double share, bool may_invert) {
  return CompassSearch(context, view, moving, fixed, share).run(may_invert);
}

}  // namespace fdtdk::image::detail

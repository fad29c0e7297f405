#pragma once

#include <fdtdk/image/context.hpp>
#include <fdtdk/image/image.hpp>
#include <functional>
#include <optional>

namespace fdtdk::image {

struct TotalVariationReport {
  int iterations = 0;
  double energy = 0;
  /// The duality gap: the energy is at most this far above its minimum.
  double gap = 0;
  bool converged = false;
  /// smoothness / fidelity, as it was set or chosen.
  double weight = 0;
};

/// A number that knows whether the caller has set it.
class Weight {
 public:
  constexpr Weight(double value) noexcept : value_(value), is_set_(true) {}
  static constexpr Weight unset(double value) noexcept { return {value, false}; }

  constexpr operator double() const noexcept { return value_; }
  constexpr bool is_set() const noexcept { return is_set_; }
  constexpr Weight& operator*=(double factor) noexcept { return *this = value_ * factor; }
  constexpr Weight& operator/=(double divisor) noexcept { return *this = value_ / divisor; }

 private:
  constexpr Weight(double value, bool is_set) noexcept : value_(value), is_set_(is_set) {}

  double value_;
  bool is_set_;
};

/// The energy is fidelity / 2 * sum (mask (u - in))^2 + smoothness * sum |gradient u|.
struct TotalVariation {
  /// If neither is set, they follow the noise that the image shows, in any unit of the values, the
  /// mask and the spacing. If one is set, both are used as they stand.
  Weight fidelity = Weight::unset(20);
  Weight smoothness = Weight::unset(1);
  /// The solver stops once gap <= tolerance * energy. With 0 it runs every iteration.
  double tolerance = 1e-3;
  int max_iterations = 2000;
  /// The iterations between two duality-gap checks.
  int check_every = 40;
  /// Called at each check. Returning false stops the solver.
  std::function<bool(const TotalVariationReport&)> progress;
  /// The primal step over the dual one. It changes the path, and not the minimum. 1 is the textbook
  /// iteration. The default suits the range of the data, and often ends ten times sooner.
  std::optional<double> step_ratio;
};

/// Minimises the energy by Chambolle and Pock's method, for an image of one channel.
FDTDK_API TotalVariationReport denoise(Context& context, const ConstImageView& in,
                                       const ImageView& out, const TotalVariation& settings = {});

/// The same with a weight for each sample. Where it is 0 the image is filled in, and may be NaN.
FDTDK_API TotalVariationReport inpaint(Context& context, const ConstImageView& in,
                                       const ConstImageView& mask, const ImageView& out,
                                       const TotalVariation& settings = {});

}  // namespace fdtdk::image

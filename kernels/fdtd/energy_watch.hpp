#pragma once

// What the history of the energy says: that the fields have decayed, or that they are unstable.
// A checkpoint stores their doubles in this order.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fdtd/scene/excitation.hpp"

namespace fdtdk::fdtd {

struct DecayWatch {
  double energy_steps = 0;  ///< The energy, summed over the steps.
  double last_step = 0;
  double level = 0,
         level_step = 0;    ///< The energy when it last fell by a tenth, and when that was.
  double checks_below = 0;  ///< How many in a row have found it low enough.

  void note(std::int64_t step, double energy, bool sources_have_ended);
  /// Whether the energy has stopped falling at what the rounding of the fields has left behind.
  bool is_at_noise_floor(double energy, double peak, Precision precision) const;
};

/// No material has gain, so all energy comes from the sources, unless a PML amplifies a wave.
class GrowthWatch {
 public:
  struct Sample {
    double step;
    double peak;        ///< The largest energy so far, that of the poles included.
    double excitation;  ///< The sources' total strength so far.
  };

  /// The first is where the watch began, and the others lie ever farther apart.
  std::vector<Sample> history;
  /// The last check before which the sources gave anything, and the least energy since.
  Sample last_driven = {};
  double trough = 0;

  /// After the materials or the sources have changed.
  void restart() { history.clear(), unsteady_until_ = 0; }
  /// Returns what shows that the fields are unstable, if anything does. `leeway` is the factor by
  /// which the energy may change as a wave merely moves.
  std::optional<std::string> check(std::int64_t step, double energy, double total_strength,
                                   const Excitation& excitation, double leeway = 1);

 private:
  /// The test for steady sources evaluates most of their past, so one that fails is not soon tried
  /// again. A checkpoint need not know that.
  double unsteady_until_ = 0;
};

}  // namespace fdtdk::fdtd

#pragma once

#include <fdtdk/fdtd.hpp>
#include <optional>

#include "fdtd/grid/ghosts.hpp"
#include "fdtd/io/fingerprint.hpp"
#include "fdtd/monitors/monitors.hpp"
#include "fdtd/scene/excitation.hpp"

namespace fdtdk::fdtd {

/// What the time loop remembers besides the fields. A checkpoint holds all of it.
struct Clock {
  std::int64_t steps_done = 0;
  double peak_energy = 0;
  double total_excitation = 0;  ///< The most that the sources can have added to a field value.
  bool scale_is_due = true;     ///< The sources have changed since fp16's scale was chosen.
};

/// The time loop. Whatever changes the fields happens at fixed step numbers, so it does not matter
/// how a run is divided.
class Solver {
 public:
  Solver(detail::Team& its_team, const Device& device, const Grid& valid_grid, StreamHandle stream);

  detail::Team& team;
  const std::unique_ptr<Engine> engine;
  const Lattice lattice;
  State state;
  Media media;
  Excitation excitation;
  Monitors monitors;
  Clock clock;
  SceneFingerprints scene;
  bool media_have_changed = true;

  /// With a `decay_ratio`, it stops early once the energy has fallen that far.
  Stop run(std::int64_t steps, std::optional<double> decay_ratio, const ProgressCallback& progress);
  /// Brings the sources up to date with the materials, and checks those.
  void prepare();
  /// The fields, and all else that is scaled as they are.
  std::vector<NamedSection> scaled_sections();

 private:
  void require_the_same_scene();
  int sample_sources(int depth, std::array<double, steps_per_sweep>& strengths);
  void sweep(std::int64_t most_steps);
  void choose_scale();
  Totals checked_totals();
  bool watch(std::optional<double> decay_ratio);

  Ghosts ghosts_;
  std::vector<Patch> patches_;
  std::int64_t last_check_ = 0;
  std::optional<double> known_peak_;  ///< Of the fields as they are now.
};

}  // namespace fdtdk::fdtd

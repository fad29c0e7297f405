#pragma once

#include <fdtdk/fdtd.hpp>
#include <optional>

#include "fdtd/energy_watch.hpp"
#include "fdtd/grid/ghosts.hpp"
#include "fdtd/io/fingerprint.hpp"
#include "fdtd/monitors/monitors.hpp"
#include "fdtd/ports/ports.hpp"
#include "fdtd/scene/excitation.hpp"
#include "fdtd/scene/validate.hpp"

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
  Lattice lattice;
  State state;
  Media media;
  Ports ports;
  Excitation excitation;
  Monitors monitors;
  Clock clock;
  DecayWatch decay;
  GrowthWatch growth;
  SceneFingerprints scene;
  WaveformDigests waveforms;

  /// With a `decay_ratio`, it stops early once the energy has fallen that far.
  Stop run(std::int64_t steps, std::optional<double> decay_ratio, const ProgressCallback& progress);
  void note_new_media();
  SourceId add_source(const Source& valid_source);
  void add_port(PlacedPort port);
  void reset();
  /// That of the ports, or else of the sources, or else of the last search for modes.
  WorkingBand band() const;
  FieldContent field_content() const;
  /// Before new materials: a default time step follows them, and any other must suit them.
  /// `remaining` is the least permittivity of those that stay.
  void fit_time_step(const LeastPermittivity& least, double remaining);
  /// Brings the materials up to date with the sources' band, and chooses the update of the poles.
  void settle_media();
  /// The same, before a search for modes.
  void settle_media_for(double frequency);
  /// The same, and then the ports' modes follow the materials.
  void settle_ports();
  /// That of the oscillators which resonate where a transform measures. All ranks must call it.
  double ringing_energy();
  /// The fields, and all else that is scaled as they are.
  std::vector<NamedSection> scaled_sections();

 private:
  void note_new_scene();
  void note_new_band();
  void require_the_same_scene();
  void require_runnable(std::int64_t steps, bool until_decayed) const;
  void prepare();
  int sample_sources(int depth, std::array<double, steps_per_sweep>& strengths);
  void sweep(std::int64_t most_steps);
  void choose_scale();
  Totals checked_totals();
  void check_growth(double energy);
  std::int64_t decay_check_interval() const;
  bool watch(std::optional<double> decay_ratio);

  Ghosts ghosts_;
  std::vector<Patch> patches_;
  std::optional<Band> searched_band_;
  bool media_are_settled_ = false;
  bool ports_are_settled_ = false;
  bool terms_are_stale_ = true;  ///< The materials have changed under the sources.
  bool scene_is_checked_ = false;
  bool engine_knows_scene_ = false;
  std::int64_t last_check_ = 0;
  std::optional<double> known_peak_;  ///< Of the fields as they are now.
};

}  // namespace fdtdk::fdtd

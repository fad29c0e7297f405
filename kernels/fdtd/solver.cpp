#include "fdtd/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "fdtd/grid/axis_tables.hpp"
#include "fdtd/method.hpp"
#include "fdtd/scene/validate_scene.hpp"

namespace fdtdk::fdtd {
namespace {

// A reduction costs a step or a few.
constexpr std::int64_t steps_between_checks = 256;
constexpr std::int64_t steps_between_decay_checks = 32;
// A source that ends sooner has no say in the choice of the method.
constexpr std::int64_t brief_source_steps = 256;
// No focus or resonance gathers this much more than the sources put into one cell.
constexpr double most_growth = 1e6;

/// Sizes the batches of steps between two progress reports by the time that the last one took.
class Pacer {
 public:
  explicit Pacer(std::int64_t least) : least_(least), batch_(least) {}

  std::int64_t batch() const { return batch_; }

  void finish_batch() {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    const auto taken = now - std::exchange(start_, now);
    if (taken < 100ms) batch_ *= 2;
    if (taken > 400ms) batch_ = std::max(batch_ / 2, least_);
  }

 private:
  std::int64_t least_, batch_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Solver::Solver(detail::Team& its_team, const Device& device, const Grid& valid_grid,
               StreamHandle stream)
    : team(its_team),
      engine(device.is_gpu() ? make_gpu_engine(device, stream) : make_cpu_engine()),
      lattice(plan_lattice(valid_grid, device, *engine, team)),
      state(device, lattice, stream, *engine, team),
      media(state),
      ports(state, media),
      excitation(state),
      ghosts_(state) {
  scene.add_grid(lattice);
  require_the_same_scene();
}

void Solver::require_the_same_scene() {
  const std::vector<std::uint32_t> own = scene.values();
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::vector<double> all = team.gather(own[i]);
    const auto other =
        std::find_if(all.begin(), all.end(), [&](double value) { return value != all[0]; });
    if (other == all.end()) continue;
    refuse(fmt::format("the scenes of ranks 0 and {} differ in their {}", other - all.begin(),
                       SceneFingerprints::names[i]),
           {"make the same calls with the same values on every rank"});
  }
}

void Solver::note_new_scene() {
  scene_is_checked_ = engine_knows_scene_ = false;
  growth.restart();
  state.excite(excitation.components());
  for (RunningTransform* transform : monitors.all_transforms()) transform->stop_decimating();
}

void Solver::note_new_media() {
  media_are_settled_ = ports_are_settled_ = false;
  terms_are_stale_ = true;
  note_new_scene();
}

void Solver::note_new_band() {
  if (media.depends_on_band()) note_new_media();
}

WorkingBand Solver::band() const {
  std::optional<Band> asked = ports.band();
  if (!asked && excitation.sources().empty()) asked = searched_band_;
  if (!asked) return {lattice, excitation.spectra()};
  return {lattice, {Spectrum{(asked->low + asked->high) / 2, *asked, *asked, *asked}}};
}

SourceId Solver::add_source(const Source& valid_source) {
  excitation.add(valid_source, media, clock.steps_done);
  scene.add_source(valid_source);
  if (ports.all.empty()) note_new_band();
  clock.scale_is_due = true;
  note_new_scene();
  return SourceId{excitation.sources().size() - 1};
}

void Solver::add_port(PlacedPort port) {
  if (clock.steps_done > 0) {
    refuse(
        fmt::format("port '{}' would miss the {} steps that are done", port.name, clock.steps_done),
        {"add ports before the run, or call reset()"});
  }
  const PlacedPort& added = ports.all.emplace_back(std::move(port));
  try {
    note_new_band();
    ports_are_settled_ = false;
    settle_ports();
    monitors.ports.push_back(ports.make_transforms(added));
  } catch (...) {
    ports.all.pop_back();
    note_new_band();
    throw;
  }
  scene.add_monitor('m', added.normal(), added.plane.region, 1, added.frequencies);
  scene.monitors.add({static_cast<double>(added.way), static_cast<double>(added.modes),
                      added.polarisation ? static_cast<double>(*added.polarisation) : -1});
}

void Solver::reset() {
  state.clear();
  media.poles.clear();
  monitors.clear();
  excitation.clear();
  clock = {};
  decay = {};
  scene.sources = {};
  waveforms = {};
  last_check_ = 0;
  if (media.follow(Curves::corrected)) note_new_media();
  if (ports.all.empty()) note_new_band();
  note_new_scene();
}

FieldContent Solver::field_content() const {
  if (lattice.grid.precision == Precision::fp32) return {excitation.spectra(), 0};
  return {excitation.spectra(), media.poles.all.empty()
                                    ? lattice.highest_frequency(media.least_permittivity())
                                    : HUGE_VAL};
}

void Solver::fit_time_step(const LeastPermittivity& least, double remaining) {
  if (lattice.grid.time_step || clock.steps_done > 0) return require_stable_step(lattice, least);
  const double time_step = lattice.default_time_step(std::min(least.value, remaining));
  if (time_step == lattice.time_step) return;
  const double factor = time_step / std::exchange(lattice.time_step, time_step);
  state.follow_time_step();
  media.follow_time_step(factor);
  excitation.follow_time_step();
  note_new_media();
}

void Solver::settle_media() {
  if (media_are_settled_) return;
  if (media.follow(band()) && clock.steps_done > 0) media.poles.stop_weightless();
  media.poles.choose_update(media.least_permittivity());
  media_are_settled_ = true;
}

void Solver::settle_media_for(double frequency) {
  searched_band_ = {frequency, frequency};
  if (ports.all.empty() && excitation.sources().empty()) note_new_band();
  settle_media();
}

void Solver::settle_ports() {
  if (ports_are_settled_ || ports.all.empty()) return;
  settle_media();
  ports.follow(clock.steps_done > 0);
  ports_are_settled_ = true;
}

void Solver::prepare() {
  require_the_same_scene();
  settle_ports();
  if (!scene_is_checked_) {
    require_currents_outside_layers(lattice, excitation.sources());
    require_resolved_media(lattice, excitation, media);
    for (const RunningTransform* transform : monitors.all_transforms())
      require_no_aliasing(lattice, excitation, media, transform->frequencies(), transform->every());
    team.agree();
    scene_is_checked_ = true;
  }
  if (clock.steps_done == 0) {
    growth.check(0, 0, 0, excitation);
    for (RunningTransform* transform : monitors.all_transforms())
      transform->decimate_for(field_content());
  }
  if (terms_are_stale_) {
    settle_media();
    excitation.follow(media);
    state.excite(excitation.components());
    terms_are_stale_ = false;
  }
  if (engine_knows_scene_) return;
  const auto patches_at = [&](std::int64_t step) {
    std::vector<Patch> patches;
    excitation.add_patches(patches, step, 0);
    for (Patch& current : patches) current.levels = ~0U;
    media.poles.add_patches(patches);
    return patches;
  };
  state.is_blocked =
      state.is_blocked && can_go_on_blocking(lattice, state.step(), patches_at(0),
                                             patches_at(brief_source_steps), *engine, team);
  engine->follow_scene(state.step(), state.is_blocked,
                       static_cast<float>(state.time_step() / lattice.least_permittivity()));
  engine_knows_scene_ = true;
}

std::vector<NamedSection> Solver::scaled_sections() {
  std::vector<NamedSection> sections = state.changing_sections();
  for (NamedSection& section : media.poles.changing_sections())
    sections.push_back(std::move(section));
  return sections;
}

// A half is normal from 2^-14 to 2^16. What the next steps can reach is kept between 2^6 and 2^11,
// which leaves room for a focus that gathers 128 times the peak.
void Solver::choose_scale() {
  const std::int64_t steps = steps_between_checks - clock.steps_done % steps_between_checks;
  const double reach = 4 * (known_peak_ ? *known_peak_ : checked_totals().peak) +
                       excitation.strength(clock.steps_done, steps);
  clock.scale_is_due = false;
  if (reach == 0 || (reach * state.scale >= 0x1p6 && reach * state.scale <= 0x1p11)) return;
  const double scale = std::ldexp(1.0, std::clamp(8 - std::ilogb(reach), -120, 120));
  const auto factor = static_cast<float>(std::clamp(scale / state.scale, 0x1p-120, 0x1p120));
  for (const auto& [name, section] : scaled_sections())
    state.multiply(section.part(lattice.own(section.box)), factor);
  state.scale *= factor;
}

/// Returns how many levels can be taken. A waveform that throws ends the sweep before its step.
int Solver::sample_sources(int depth, std::array<double, steps_per_sweep>& strengths) {
  strengths[0] = excitation.sample(clock.steps_done, 0);
  int level = 1;
  try {
    for (; level < depth; ++level)
      strengths[level] = excitation.sample(clock.steps_done + level, level);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next sweep asks again
  }
  return static_cast<int>(team.least(level));
}

void Solver::sweep(std::int64_t most_steps) {
  std::array<double, steps_per_sweep> strengths = {};
  const std::int64_t before = clock.steps_done;
  const int depth = sample_sources(
      state.is_blocked ? static_cast<int>(std::min(most_steps, monitors.longest_sweep(before))) : 1,
      strengths);
  if (lattice.grid.precision == Precision::fp16 &&
      (clock.scale_is_due || before % steps_between_checks == 0))
    choose_scale();

  patches_.clear();
  excitation.add_patches(patches_, before, depth);
  media.poles.add_patches(patches_);
  monitors.add_patches(patches_, before, depth);
  std::vector<Arrays> arrays = state.changing_arrays();
  for (const Arrays& more : media.poles.changing_arrays()) arrays.push_back(more);

  const Sweep sweep = {state.step(), depth, patches_, lattice.present()};
  ghosts_.start(arrays);
  engine->sweep(sweep, Part::interior);
  ghosts_.finish(arrays);
  if (lattice.is_divided()) engine->sweep(sweep, Part::edges);
  state.swap_buffers();
  media.poles.swap_buffers();

  known_peak_.reset();
  clock.steps_done += depth;
  for (int level = 0; level < depth; ++level) clock.total_excitation += strengths[level];
  monitors.note_sweep(state, media.poles, before, depth);
}

Totals Solver::checked_totals() {
  const Totals totals = state.reduce_energy(lattice.nodes());
  last_check_ = clock.steps_done;
  const double limit =
      std::min<double>(most_growth * clock.total_excitation, std::numeric_limits<float>::max());
  if (std::isfinite(totals.energy) && totals.peak <= limit) {
    known_peak_ = totals.peak;
    return totals;
  }
  report_divergence(fmt::format(
      "by step {}, the fields {}", clock.steps_done,
      std::isfinite(totals.energy)
          ? fmt::format("have grown to {:.3g}, far beyond what the sources gave", totals.peak)
          : "are no longer finite"));
}

/// `energy` is that of the fields. Without a PML, the update is provably stable.
void Solver::check_growth(double energy) {
  const auto has_pml = [](const Line& line) {
    return line.pml_cells(false) + line.pml_cells(true) > 0;
  };
  if (std::none_of(lattice.lines.begin(), lattice.lines.end(), has_pml)) return;
  // The energy counts each cell by its width, and not by the one that kappa stretches it to.
  double leeway = 1;
  for (const Line& line : lattice.lines) leeway *= line.spread_of_kappa();
  const std::optional<std::string> sign =
      growth.check(clock.steps_done, energy + media.poles.energy(lattice.nodes()).of_oscillators,
                   clock.total_excitation, excitation, leeway);
  if (sign)
    report_divergence(fmt::format("by step {}, the fields hold {}", clock.steps_done, *sign));
}

/// The host waits for each check, which a small grid feels. So past the energy's peak, a long run
/// checks more seldom, and ends at most 1/32 late.
std::int64_t Solver::decay_check_interval() const {
  std::int64_t steps = steps_between_decay_checks;
  if (decay.last_step * lattice.time_step <= excitation.end() || decay.checks_below > 0)
    return steps;
  while (steps < steps_between_checks && 2 * steps <= clock.steps_done / 32) steps *= 2;
  return steps;
}

// A narrow line rings on with next to no field, which yet adds up at its own frequency. Lines
// elsewhere do no harm, and a Sellmeier fit's would never end.
double Solver::ringing_energy() {
  const auto is_measured = [transforms = monitors.all_transforms()](const Pole& pole) {
    const auto is_near = [&](double frequency) {
      return std::abs(std::abs(frequency) - pole.frequency) < 0.05 * pole.frequency;
    };
    return std::any_of(transforms.begin(), transforms.end(), [&](const RunningTransform* one) {
      return std::any_of(one->frequencies().begin(), one->frequencies().end(), is_near);
    });
  };
  return media.poles.energy(lattice.nodes(), is_measured).of_oscillators;
}

/// Checks the fields, and returns whether they have decayed.
bool Solver::watch(std::optional<double> decay_ratio) {
  const double energy = checked_totals().energy;
  if (clock.steps_done % steps_between_checks == 0) check_growth(energy);
  clock.peak_energy = std::max(clock.peak_energy, energy);
  const bool have_ended =
      static_cast<double>(clock.steps_done) * lattice.time_step > excitation.end();
  decay.note(clock.steps_done, energy, have_ended);
  // At the floor, a static field's polarisation may hold many times that field's own energy.
  const auto is_low_with = [&](double in_poles) {
    return energy + in_poles <= *decay_ratio * clock.peak_energy ||
           decay.is_at_noise_floor(std::max(energy, in_poles / 100), clock.peak_energy,
                                   lattice.grid.precision);
  };
  // The oscillators cost more to sum, and so come last.
  const bool is_low = decay_ratio && have_ended && is_low_with(0) && is_low_with(ringing_energy());
  if (is_low && clock.total_excitation == 0)
    refuse("the sources have ended, and their waveforms were 0 at every step");
  decay.checks_below = is_low ? decay.checks_below + 1 : 0;
  // Twice a period, a plasmon's energy is nearly all in the poles, which may not count.
  return decay.checks_below >= (media.poles.all.empty() ? 1 : 3);
}

void Solver::require_runnable(std::int64_t steps, bool until_decayed) const {
  if (steps < 0) refuse(fmt::format("cannot run {} steps", steps));
  if (excitation.is_empty()) {
    refuse(fmt::format("the simulation has no source{}, so its fields would stay 0",
                       excitation.sources().empty() ? "" : " whose profile differs from 0"));
  }
  if (until_decayed && !std::isfinite(excitation.end())) {
    refuse("a source never ends, so the fields cannot decay",
           {"run a number of steps, or give the Waveform its end"});
  }
}

Stop Solver::run(std::int64_t steps, std::optional<double> decay_ratio,
                 const ProgressCallback& progress) {
  require_runnable(steps, decay_ratio.has_value());
  prepare();
  known_peak_.reset();
  const std::int64_t first = clock.steps_done;
  const auto done = [&] { return clock.steps_done - first; };
  Stop stop = Stop::finished;
  for (Pacer pacer(lattice.depth); done() < steps && stop == Stop::finished; pacer.finish_batch()) {
    // Some ranks may have no callback.
    const double batch = team.least(progress ? static_cast<double>(pacer.batch()) : 0x1p62);
    const std::int64_t end = done() + std::min(static_cast<std::int64_t>(batch), steps - done());
    while (done() < end && stop == Stop::finished) {
      const std::int64_t between_checks =
          decay_ratio ? decay_check_interval() : steps_between_checks;
      sweep(std::min(end - done(), between_checks - clock.steps_done % between_checks));
      if (clock.steps_done % between_checks == 0 && watch(decay_ratio)) stop = Stop::decayed;
    }
    synchronize(state.device, state.stream);
    const bool goes_on = !progress || progress(done(), stop == Stop::decayed ? done() : steps);
    if (team.least(goes_on ? 1 : 0) == 0 && stop == Stop::finished && done() < steps)
      stop = Stop::cancelled;
  }
  if (clock.steps_done - last_check_ >= steps_between_decay_checks)
    check_growth(checked_totals().energy);
  return decay_ratio && stop == Stop::finished ? Stop::step_limit : stop;
}

}  // namespace fdtdk::fdtd

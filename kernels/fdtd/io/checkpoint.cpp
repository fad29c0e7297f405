#include "fdtd/io/checkpoint.hpp"

#include <fmt/format.h>

#include <cmath>
#include <tuple>
#include <utility>

#include "fdtd/io/checkpoint_file.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

std::string transform_name(std::size_t number) {
  return fmt::format("transform/{}", number);
}

template <class T>
void write_recording(CheckpointWriter& file, const std::string& name,
                     const Recording<T>& recording) {
  file.write(name + "/times", recording.times);
  file.write(name + "/values", recording.values.values);
}

template <class T>
Recording<T> read_recording(CheckpointReader& file, const std::string& name, std::size_t cells) {
  Recording<T> recording = {file.read<double>(name + "/times"),
                            Array<T>{{}, file.read<T>(name + "/values")}};
  if (recording.values.values.size() != recording.times.size() * cells)
    file.damaged(name + " has the wrong size");
  return recording;
}

void check_scene(CheckpointReader& file, const Solver& solver, const std::string& path) {
  const std::vector<std::uint32_t> own = solver.scene.values();
  const auto stored = file.read<std::uint32_t>("scene");
  if (stored.size() != own.size()) file.damaged("scene has the wrong size");
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (stored[i] == own[i]) continue;
    refuse(fmt::format("the checkpoint {} is of another scene, which differs in its {}", path,
                       SceneFingerprints::names[i]),
           {"before loading, make the same calls with the same values, in the same order"});
  }
}

void check_waveforms(CheckpointReader& file, Solver& solver, std::int64_t steps,
                     const std::string& path) {
  const double time_step = solver.lattice.time_step;
  const std::vector<double> stored_step = file.read<double>("time_step");
  if (stored_step.size() != 1) file.damaged("time_step has the wrong size");
  if (!(std::abs(stored_step[0] / time_step - 1) < 1e-12)) {
    refuse(fmt::format("the checkpoint {} has the time step {}, and this scene {}", path,
                       stored_step[0], time_step),
           {"before loading, give the materials that the first step had"});
  }
  const std::vector<double> own =
      solver.waveforms.up_to(steps, time_step, solver.excitation.sources());
  const std::vector<double> stored = file.read<double>("waveforms");
  if (stored.size() != own.size()) file.damaged("waveforms has the wrong size");
  if (const auto source = WaveformDigests::first_difference(stored, own)) {
    refuse(fmt::format(
               "the checkpoint {} is of another scene, which differs in the waveform of source {}",
               path, *source),
           {"give each waveform a checkpoint of its own, or delete this one to start again"});
  }
}

/// A file without the record counts every source from the start.
std::vector<std::int64_t> read_first_steps(CheckpointReader& file, std::size_t sources) {
  const std::string name = "sources/first_steps";
  if (file.version() < 4) return std::vector<std::int64_t>(sources);
  if (file.count(name, sizeof(std::int64_t)) != sources) file.damaged(name + " has the wrong size");
  return file.read<std::int64_t>(name);
}

Curves read_curves(CheckpointReader& file) {
  if (file.version() < 4) return Curves::sampled;
  const auto stored = file.read<std::uint32_t>("curves");
  if (stored.size() != 1 || stored[0] > 1) file.damaged("curves makes no sense");
  return static_cast<Curves>(stored[0]);
}

/// Version 1 has neither, and they begin anew.
std::pair<DecayWatch, GrowthWatch> read_watches(CheckpointReader& file, const Clock& clock) {
  const auto steps = static_cast<double>(clock.steps_done);
  if (file.version() == 1)
    return {{clock.peak_energy * steps, steps, clock.peak_energy, steps, 0}, {}};
  const auto decay = file.read<DecayWatch>("watch/decay");
  const auto latest = file.read<double>("watch/growth");
  if (decay.size() != 1 || latest.size() != 4) file.damaged("a watch has the wrong size");
  GrowthWatch growth;
  growth.history = file.read<GrowthWatch::Sample>("watch/history");
  growth.last_driven = {latest[0], latest[1], latest[2]};
  growth.trough = latest[3];
  return {decay[0], growth};
}

/// What the record of each section covers. The sections of the poles come last, two for each.
std::vector<Box> stored_boxes(const CheckpointReader& file, const Solver& solver,
                              const std::vector<NamedSection>& sections) {
  const std::vector<Oscillators>& poles = solver.media.poles.all;
  std::vector<Box> boxes(sections.size());
  const std::size_t first_pole = sections.size() - 2 * poles.size();
  for (std::size_t i = 0; i < sections.size(); ++i) {
    boxes[i] = file.version() == 1 && i >= first_pole
                   ? solver.media.nodes_in_version_1(poles[(i - first_pole) / 2])
                   : sections[i].section.box;
    if (file.count(sections[i].name, sizeof(float)) !=
        static_cast<std::uint64_t>(extent_of(boxes[i]).count()))
      file.damaged(sections[i].name + " has the wrong size");
  }
  return boxes;
}

/// What the record does not cover is 0.
std::vector<float> read_piece(CheckpointReader& file, const std::string& name, const Box& stored,
                              const Box& piece) {
  std::vector<float> values(extent_of(piece).count());
  Box run = intersection(piece, stored);
  if (is_empty(run)) return values;
  // The shared cells grow to a run that the file holds in one piece.
  for (int axis = extent_of(run).n[0] > 1 ? 1 : extent_of(run).n[1] > 1 ? 2 : 3; axis < 3; ++axis) {
    run.begin[axis] = stored.begin[axis];
    run.end[axis] = stored.end[axis];
  }
  const auto read = file.read<float>(name, number_in(stored, run.begin), extent_of(run).count());
  copy_shared_cells(read.data(), run, values.data(), piece);
  return values;
}

/// Before version 3, no transform was decimated.
Decimation read_decimation(CheckpointReader& file, const std::string& name,
                           const RunningTransform& transform) {
  const std::uint64_t cells = extent_of(transform.nodes()).count();
  const std::uint64_t sums = transform.frequencies().size() * cells;
  if (file.count(name, sizeof(std::complex<float>)) != sums)
    file.damaged(name + " has the wrong size");
  const std::uint64_t carried =
      file.version() < 5 ? 0 : file.count(name + "/carried", sizeof(std::complex<float>));
  if (carried != 0 && carried != sums) file.damaged(name + "/carried has the wrong size");
  if (file.version() < 3) return {};
  const auto stored = file.read<Decimation>(name + "/decimation");
  if (stored.size() != 1 || !stored[0].is_valid() || (stored[0].every > 1 && transform.every() > 1))
    file.damaged(name + "/decimation makes no sense");
  if (file.count(name + "/history", sizeof(float)) !=
      (stored[0].every > 1 ? transform.history_size() * cells : 0))
    file.damaged(name + "/history has the wrong size");
  return stored[0];
}

void write_transform(CheckpointWriter& file, const std::string& name, RunningTransform& transform,
                     Transfer& transfer) {
  file.write(name, transform.sums());
  file.write(name + "/carried", transform.carried());
  file.write<Decimation>(name + "/decimation", {transform.decimation()});
  const std::vector<Section> history = transform.history();
  file.begin_record(name + "/history",
                    history.size() * extent_of(transform.nodes()).count() * sizeof(float));
  for (const Section& sample : history) {
    const std::vector<float> values = transfer.gather(sample);
    file.append(values.data(), values.size() * sizeof(float));
  }
}

std::vector<std::complex<float>> read_carried(CheckpointReader& file, const std::string& name) {
  if (file.version() < 5) return {};
  return file.read<std::complex<float>>(name + "/carried");
}

void read_history(CheckpointReader& file, const std::string& name, RunningTransform& transform,
                  Transfer& transfer) {
  std::uint64_t first = 0;
  for (const Section& sample : transform.history()) {
    transfer.scatter(sample, [&](const Box& piece) {
      return file.read<float>(name + "/history", first + number_in(sample.box, piece.begin),
                              extent_of(piece).count());
    });
    first += extent_of(sample.box).count();
  }
}

/// Version 1 knew only the explicit update, and gave weights to other cells of an object's rim.
void migrate_poles_of_version_1(Poles& poles) {
  for (Oscillators& pole : poles.all) pole.share = 1;
  poles.convert_states();
  poles.stop_weightless();
}

}  // namespace

void write_checkpoint(Solver& solver, const std::string& path) {
  const Clock& clock = solver.clock;
  solver.settle_media();
  CheckpointWriter file(path, solver.team.rank() == 0);
  file.write("scene", solver.scene.values());
  file.write<double>(
      "clock", {static_cast<double>(clock.steps_done), clock.peak_energy, clock.total_excitation,
                clock.scale_is_due ? 1.0 : 0.0, solver.state.scale});
  file.write<std::uint32_t>("curves", {static_cast<std::uint32_t>(solver.media.curves())});
  file.write<double>("time_step", {solver.lattice.time_step});
  file.write("waveforms", solver.waveforms.up_to(clock.steps_done, solver.lattice.time_step,
                                                 solver.excitation.sources()));
  file.write("sources/first_steps", solver.excitation.first_steps);
  const GrowthWatch& growth = solver.growth;
  file.write<DecayWatch>("watch/decay", {solver.decay});
  file.write<double>("watch/growth", {growth.last_driven.step, growth.last_driven.peak,
                                      growth.last_driven.excitation, growth.trough});
  file.write("watch/history", growth.history);
  for (const NamedSection& named : solver.scaled_sections()) {
    file.begin_record(named.name, extent_of(named.section.box).count() * sizeof(float));
    for_each_piece(named.section.box, [&](const Box& piece) {
      const std::vector<float> values = solver.state.transfer.gather(named.section.part(piece));
      require_finite(values);  // A run that has diverged must not replace its last good checkpoint.
      file.append(values.data(), values.size() * sizeof(float));
    });
  }
  Monitors& monitors = solver.monitors;
  std::vector<std::int64_t> samples;
  for (RunningTransform* transform : monitors.all_transforms()) {
    write_transform(file, transform_name(samples.size()), *transform, solver.state.transfer);
    samples.push_back(transform->samples);
  }
  file.write("transform/samples", samples);
  for (std::size_t i = 0; i < monitors.recorders.size(); ++i) {
    monitors.recorders[i].drain();
    write_recording(file, fmt::format("recording/{}", i), monitors.recorders[i].taken);
  }
  for (std::size_t i = 0; i < monitors.energies.size(); ++i) {
    write_recording(file, fmt::format("energy/{}", i), monitors.energies[i].taken);
  }
  solver.team.agree();
  file.commit();
}

void read_checkpoint(Solver& solver, const std::string& path) {
  CheckpointReader file(path);
  check_scene(file, solver, path);
  const std::vector<double> clock = file.read<double>("clock");
  if (clock.size() != 5 || !(clock[0] >= 0 && clock[0] < 0x1p53) || !is_positive(clock[4]))
    file.damaged("its clock makes no sense");
  const Clock stored_clock = {static_cast<std::int64_t>(clock[0]), clock[1], clock[2],
                              clock[3] != 0};
  if (file.version() > 1) check_waveforms(file, solver, stored_clock.steps_done, path);
  auto first_steps = read_first_steps(file, solver.excitation.sources().size());
  const Curves curves = read_curves(file);
  auto watches = read_watches(file, stored_clock);
  const std::vector<NamedSection> sections = solver.scaled_sections();
  const std::vector<Box> boxes = stored_boxes(file, solver, sections);
  Monitors& monitors = solver.monitors;
  const std::vector<RunningTransform*> transforms = monitors.all_transforms();
  const auto samples = file.read<std::int64_t>("transform/samples");
  if (samples.size() != transforms.size()) file.damaged("transform/samples has the wrong size");
  std::vector<Decimation> decimations(transforms.size());
  for (std::size_t i = 0; i < transforms.size(); ++i)
    decimations[i] = read_decimation(file, transform_name(i), *transforms[i]);
  std::vector<Recording<float>> recordings(monitors.recorders.size());
  std::vector<Recording<double>> energies(monitors.energies.size());
  for (std::size_t i = 0; i < monitors.recorders.size(); ++i) {
    recordings[i] =
        read_recording<float>(file, fmt::format("recording/{}", i), monitors.recorders[i].cells());
  }
  for (std::size_t i = 0; i < monitors.energies.size(); ++i) {
    energies[i] = read_recording<double>(file, fmt::format("energy/{}", i), 1);
  }

  solver.team.agree();
  if (solver.media.follow(curves)) solver.note_new_media();
  solver.settle_media();
  solver.settle_ports();
  for (std::size_t i = 0; i < sections.size(); ++i) {
    solver.state.transfer.scatter(sections[i].section, [&](const Box& piece) {
      return read_piece(file, sections[i].name, boxes[i], piece);
    });
  }
  if (file.version() == 1) migrate_poles_of_version_1(solver.media.poles);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    transforms[i]->restore(file.read<std::complex<float>>(transform_name(i)),
                           read_carried(file, transform_name(i)), decimations[i]);
    transforms[i]->samples = samples[i];
    read_history(file, transform_name(i), *transforms[i], solver.state.transfer);
    transforms[i]->stop_unless_suited_to(solver.field_content());
  }
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    monitors.recorders[i].drain();
    monitors.recorders[i].taken = std::move(recordings[i]);
  }
  for (std::size_t i = 0; i < energies.size(); ++i)
    monitors.energies[i].taken = std::move(energies[i]);
  solver.clock = stored_clock;
  solver.excitation.first_steps = std::move(first_steps);
  std::tie(solver.decay, solver.growth) = std::move(watches);
  solver.state.scale = clock[4];
}

}  // namespace fdtdk::fdtd

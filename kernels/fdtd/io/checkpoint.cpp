#include "fdtd/io/checkpoint.hpp"

#include <fmt/format.h>

#include <cmath>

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
                            {{}, file.read<T>(name + "/values")}};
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

}  // namespace

void write_checkpoint(Solver& solver, const std::string& path) {
  const Clock& clock = solver.clock;
  CheckpointWriter file(path, solver.team.rank() == 0);
  file.write("scene", solver.scene.values());
  file.write<double>(
      "clock", {static_cast<double>(clock.steps_done), clock.peak_energy, clock.total_excitation,
                clock.scale_is_due ? 1.0 : 0.0, solver.state.scale});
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
    file.write(transform_name(samples.size()), transform->values());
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
  const std::vector<NamedSection> sections = solver.scaled_sections();
  for (const NamedSection& named : sections) {
    const auto count = static_cast<std::uint64_t>(extent_of(named.section.box).count());
    if (file.count(named.name, sizeof(float)) != count)
      file.damaged(named.name + " has the wrong size");
  }
  Monitors& monitors = solver.monitors;
  const std::vector<RunningTransform*> transforms = monitors.all_transforms();
  const auto samples = file.read<std::int64_t>("transform/samples");
  if (samples.size() != transforms.size()) file.damaged("transform/samples has the wrong size");
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const std::uint64_t count =
        transforms[i]->frequencies().size() * extent_of(transforms[i]->nodes()).count();
    if (file.count(transform_name(i), sizeof(std::complex<float>)) != count)
      file.damaged(transform_name(i) + " has the wrong size");
  }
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
  for (const NamedSection& named : sections) {
    solver.state.transfer.scatter(named.section, [&](const Box& piece) {
      return file.read<float>(named.name, number_in(named.section.box, piece.begin),
                              extent_of(piece).count());
    });
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    transforms[i]->set_values(file.read<std::complex<float>>(transform_name(i)));
    transforms[i]->samples = samples[i];
  }
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    monitors.recorders[i].drain();
    monitors.recorders[i].taken = std::move(recordings[i]);
  }
  for (std::size_t i = 0; i < energies.size(); ++i)
    monitors.energies[i].taken = std::move(energies[i]);
  solver.clock = {static_cast<std::int64_t>(clock[0]), clock[1], clock[2], clock[3] != 0};
  solver.state.scale = clock[4];
}

}  // namespace fdtdk::fdtd

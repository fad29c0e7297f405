#pragma once

#include <cstdint>
#include <fdtdk/device.hpp>
#include <fdtdk/fdtd/gradients.hpp>
#include <fdtdk/fdtd/grid.hpp>
#include <fdtdk/fdtd/materials.hpp>
#include <fdtdk/fdtd/modes.hpp>
#include <fdtdk/fdtd/ports.hpp>
#include <fdtdk/fdtd/results.hpp>
#include <fdtdk/fdtd/sources.hpp>
#include <fdtdk/fdtd/touchstone.hpp>
#include <fdtdk/stream.hpp>
#include <fdtdk/view.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fdtdk::fdtd {

namespace detail {
class Team;
}

/// Told a few times a second how many of a run's steps are done, and at its end. Returning false
/// stops the run there.
using ProgressCallback = std::function<bool(std::int64_t done, std::int64_t total)>;

/// Why a run returned.
enum class Stop {
  finished,  ///< `run` has taken all its steps.
  cancelled,
  decayed,
  step_limit  ///< `run_until_decayed` gave up, so its transforms have not converged.
};

/// Maxwell's equations on a Yee grid. It starts as vacuum with no field.
/// Bad input throws an Error and changes nothing. One thread may use it at a time.
class FDTDK_API Simulation {
 public:
  /// All work goes on `stream`, which must outlive the simulation.
  Simulation(const Device& device, const Grid& grid, StreamHandle stream = nullptr);
  /// For <fdtdk/fdtd_mpi.hpp> alone.
  Simulation(std::unique_ptr<detail::Team> team, const Device& device, const Grid& grid,
             StreamHandle stream);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Replaces all materials, with subpixel averaging. Later objects cover earlier ones.
  void draw(const std::vector<Object>& objects, const Material& background = {});

  /// Each replaces what one component of E sees, with a value for each cell of the grid. The values
  /// may be in host memory or in the simulation's device, and are copied. A permittivity may be 0
  /// on the wall of a conductor, as `permittivity` gives it.
  void set_permittivity(Component component, View<const float> values);
  /// The same for a region. Its poles and conductivity stay, and so does the rest of the grid.
  void set_permittivity(Component component, const Box& region, View<const float> values);
  void set_conductivity(Component component, View<const float> values);
  /// The values multiply the pole's weight. Poles of another frequency or damping stay.
  void set_pole(Component component, const Pole& pole, View<const float> values);

  SourceId add_source(const CurrentSource& source);
  SourceId add_plane_wave(const PlaneWave& wave);
  SourceId add_beam(const GaussianBeam& beam);
  SourceId add_plane_source(const PlaneSource& source);

  /// A monitor takes a sample after each step whose number is a multiple of `every`.
  RecordingId add_probe(Component component, Index cell, std::int64_t every = 1);
  RecordingId add_snapshots(Component component, const Box& region, std::int64_t every);
  /// The first is taken after step `first_step`, counted from 1, and the others `every` steps
  /// apart.
  RecordingId add_snapshots(Component component, const Box& region, std::int64_t every,
                            std::int64_t first_step, Memory kept_in = Memory::host);
  /// The integral of the field times exp(2 pi i f t) over time. By default it skips the steps that
  /// the sources' band allows. docs/fdtd-runs.md says how close that is to the sum over every step.
  DftId add_dft(Component component, const Box& region, const std::vector<double>& frequencies,
                std::optional<std::int64_t> every = {});
  FluxId add_flux(const Plane& plane, const std::vector<double>& frequencies,
                  std::optional<std::int64_t> every = {});
  /// Through the whole surface of a box.
  FluxId add_flux(const Box& box, const std::vector<double>& frequencies,
                  std::optional<std::int64_t> every = {});
  EnergyId add_energy(const Box& region, std::int64_t every);

  /// Returns when the steps are done, and throws if the fields diverge. A run in pieces equals an
  /// unbroken one bit for bit.
  Stop run(std::int64_t steps, const ProgressCallback& progress = {});
  /// Runs until the sources have ended and the energy has fallen to `ratio` of its peak, or to the
  /// floor that rounding leaves. After `most_steps` it gives up, with Stop::step_limit.
  Stop run_until_decayed(double ratio, std::int64_t most_steps,
                         const ProgressCallback& progress = {});

  /// A probe's shape is (time), and that of snapshots (time, x, y, z).
  Recording<float> result(RecordingId recording) const;
  DftResult result(DftId dft) const;
  Flux result(FluxId flux) const;
  Recording<double> result(EnergyId energy) const;
  /// The transform of the real part of a source's waveform, as the steps so far have sampled it.
  /// A DFT over this is the response to a waveform of amplitude 1 and phase 0.
  std::vector<std::complex<double>> spectrum(SourceId source,
                                             const std::vector<double>& frequencies) const;

  /// A result without its values.
  Recording<float> describe(RecordingId recording) const;
  DftResult describe(DftId dft) const;
  /// Its values alone, into the caller's memory, on the host or in the simulation's device.
  void copy_result(DftId dft, View<std::complex<float>> into) const;
  /// With a `stride`, sample n starts at n * stride, and `into` ends with the last.
  void copy_result(RecordingId recording, View<float> into,
                   std::optional<std::size_t> stride = {}) const;

  /// E is known at time(), and H half a step earlier.
  Array<float> field(Component component, const Box& region) const;
  Array<float> field(Component component) const;
  /// Into the caller's memory, on the host or in the simulation's device.
  void copy_field(Component component, const Box& region, View<float> into) const;
  /// After averaging, and above the poles. It is 0 on the wall of a conductor.
  Array<float> permittivity(Component component, const Box& region) const;
  void copy_permittivity(Component component, const Box& region, View<float> into) const;
  /// Of E and H now, without what poles hold.
  double energy(const Box& region) const;

  /// Those of the highest effective index. With a polarisation, only guided modes whose E lies
  /// mostly in that component count.
  std::vector<Mode> modes(const Plane& plane, double frequency, int count = 1,
                          std::optional<Component> polarisation = {}) const;
  /// Give the materials first. If they change later, the port follows them.
  PortId add_port(const Port& port, const std::vector<double>& frequencies);
  /// At any frequency from the port's lowest to its highest.
  std::vector<Mode> modes(PortId port, double frequency) const;
  SourceId add_port_source(const PortSource& source);
  PortAmplitudes result(PortId port) const;
  /// Of all ports, from one run for each input. Each run begins with `reset`. It throws if one does
  /// not decay, and returns nothing if `progress` cancels it. That counts 1,000 for each run.
  std::optional<SParameters> s_parameters(const SParameterOptions& options = {},
                                          const ProgressCallback& progress = {});
  /// The same, and it keeps what their gradient with respect to a region's permittivity needs.
  std::optional<Linearisation> linearise(const Box& region, const SParameterOptions& options = {},
                                         const ProgressCallback& progress = {});
  /// Of the real part of the sum of `weights` times the values of S, from at most one more run for
  /// each input. `into` has the shape (component of E, x, y, z), or (x, y, z) for the sum of the
  /// three, and may be in the device. The materials and ports must be those of the linearisation.
  Stop gradient(const Linearisation& point, View<const std::complex<double>> weights,
                View<float> into, const ProgressCallback& progress = {});

  /// Goes back to time 0 with no field, and removes the sources. The materials stay, and so do the
  /// monitors and ports, but empty.
  void reset();

  /// Saves the fields, the monitors and the time. The file appears whole or not at all.
  void save_checkpoint(const std::string& path) const;
  /// Goes on from a checkpoint, which may be another device's. Build the same scene first: if the
  /// grid, materials, sources, waveforms so far or monitors differ, this throws.
  void load_checkpoint(const std::string& path);

  const Grid& grid() const noexcept;
  /// The one in use: plain or blocked.
  Method method() const noexcept;
  /// Before the first step, a default one shortens for a permittivity below 0.9075.
  double time_step() const noexcept;
  /// The number of steps that cover a time.
  std::int64_t steps_in(double duration) const;
  std::int64_t steps_done() const noexcept;
  double time() const noexcept;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace fdtdk::fdtd

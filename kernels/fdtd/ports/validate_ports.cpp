#include "fdtd/ports/validate_ports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

/// How the guide differs at other nodes along a port's normal, as its modes feel it.
class GuideChange {
 public:
  GuideChange(State& state, Poles& poles, const PlacedPort& port)
      : state_(state), poles_(poles), port_(port), solved_(*port.solved) {
    for (int mode = 0; mode < port.modes; ++mode)
      modes_.push_back(solved_.at(solved_.centre(), mode));
  }

  /// The relative change of the effective index, if no part of it cancelled another.
  double at(std::int64_t node) const {
    Box nodes = nodes_of(state_.lattice, port_.plane);
    nodes.begin[port_.normal()] = node;
    nodes.end[port_.normal()] = node + 1;
    std::array<ComplexVector, 3> here;
    std::array<ComplexVector, 3> there;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == port_.normal()) continue;
      here[axis] = solved_.guide.permittivities[axis].at(solved_.centre());
      there[axis] =
          SteppedPermittivity(state_, poles_, electric_along(axis), nodes).at(solved_.centre());
    }
    double largest = 0;
    for (const GuideMode& mode : modes_) {
      double sum = 0;
      for (std::size_t i = 0; i < mode.e.size(); ++i) {
        const auto& [axis, place, number, area] = solved_.guide.window.samples[i];
        sum += area * std::abs(there[axis][number] - here[axis][number]) * std::norm(mode.e[i]);
      }
      largest = std::max(largest, sum / (2 * std::abs(mode.index)));
    }
    return largest;
  }

  /// Whether it passes `limit` anywhere from the port to the grid's layer or wall.
  bool exceeds(double limit, int way) const {
    const Line& line = state_.lattice.lines[port_.normal()];
    for (std::int64_t node = port_.node() + way;
         node > line.faces.low.cells && node < line.cells - line.faces.high.cells; node += way) {
      if (at(node) > limit) return true;
    }
    return false;
  }

  double wave_number() const { return two_pi * solved_.centre() * std::abs(modes_[0].index); }

 private:
  State& state_;
  Poles& poles_;
  const PlacedPort& port_;
  const ModeBand& solved_;
  std::vector<GuideMode> modes_;
};

bool holds(const std::optional<Spectrum>& spectrum, double frequency) {
  return spectrum && frequency >= spectrum->tails.low && frequency <= spectrum->tails.high;
}

}  // namespace

Plane validate_mode_search(const Lattice& lattice, const Plane& plane,
                           const std::vector<double>& frequencies, int count,
                           std::optional<Component> polarisation, const std::string& what) {
  constexpr int most_modes = 200;
  validate_plane(lattice, plane, what.c_str());
  const Plane inner = without_layers(lattice, plane);
  if (is_empty(inner.region))
    refuse(what + " lies wholly within a PML or an absorber that runs along its normal");
  if (count < 1 || count > most_modes)
    refuse(fmt::format("{} cannot have {} modes, only 1 to {}", what, count, most_modes));
  if (polarisation) {
    require_electric(*polarisation, "a polarisation");
    if (axis_of(*polarisation) == static_cast<int>(plane.normal)) {
      refuse(fmt::format("{} has the polarisation {}, which is normal to it", what,
                         name_of(*polarisation)));
    }
  }
  if (frequencies.empty()) refuse(what + " has no frequencies");
  const double highest = 0.5 / lattice.time_step;
  for (const double frequency : frequencies) {
    if (frequency > 0 && frequency < highest) continue;
    refuse(fmt::format("{} has the frequency {}, which must be above 0, and below {:.5g} for this "
                       "time step",
                       what, frequency, highest),
           {"give frequencies as 1 / wavelength, in the cells' unit of length"});
  }
  return inner;
}

PlacedPort validate_port(const Lattice& lattice, const Ports& others, const Port& port,
                         const std::vector<double>& frequencies) {
  const std::string what = fmt::format("port '{}'", port.name);
  if (port.name.empty() || port.name.find_first_of("@,") != std::string::npos)
    refuse(what + " needs a name, without '@' or ','");
  for (const PlacedPort& other : others.all) {
    if (other.name == port.name) refuse("there is already a " + what);
  }
  if (port.direction && port.direction != Direction::forward &&
      port.direction != Direction::backward)
    refuse(what + " must face forward or backward");
  PlacedPort placed = {port, 1, frequencies};
  placed.plane =
      validate_mode_search(lattice, port.plane, frequencies, port.modes, port.polarisation, what);
  const Line& line = lattice.lines[placed.normal()];
  const bool is_past_middle = 2 * line.edge(placed.node()) > line.edge(line.cells);
  if (port.direction ? port.direction == Direction::backward : is_past_middle) placed.way = -1;
  // Its currents lie up to a cell and a half behind it.
  const std::int64_t first = line.faces.low.cells + 2;
  const std::int64_t last = line.cells - line.faces.high.cells - 2;
  if (placed.node() < first || placed.node() > last) {
    refuse(fmt::format("{} lies at {} = {:.6g}, within two cells of a PML, an absorber or the "
                       "grid's end",
                       what, axis_names[placed.normal()], line.edge(placed.node())),
           {first > last ? "make the grid longer"
                         : fmt::format("move it to between {:.6g} and {:.6g}", line.edge(first),
                                       line.edge(last))});
  }
  return placed;
}

void require_mode(const PlacedPort& port, int mode) {
  if (mode >= 0 && mode < port.modes) return;
  refuse(fmt::format("port '{}' has {} modes, and so no number {}", port.name, port.modes, mode));
}

void require_some_of_band(const PlacedPort& port, const std::optional<Spectrum>& spectrum) {
  if (!spectrum) refuse(fmt::format("the waveform for port '{}' is always 0", port.name));
  if (std::any_of(port.frequencies.begin(), port.frequencies.end(),
                  [&](double frequency) { return holds(spectrum, frequency); }))
    return;
  refuse(fmt::format("the waveform's band, from {:.4g} to {:.4g}, holds no frequency of port '{}'",
                     spectrum->tails.low, spectrum->tails.high, port.name),
         {"leave the waveform out, for a pulse that covers them"});
}

void require_excited(const PlacedPort& port, const std::vector<std::optional<Spectrum>>& spectra) {
  for (const double frequency : port.frequencies) {
    if (std::any_of(spectra.begin(), spectra.end(),
                    [&](const auto& spectrum) { return holds(spectrum, frequency); }))
      continue;
    refuse(fmt::format("port '{}' has the frequency {:.6g}, at which no source has 1e-3 of its "
                       "peak, so that its amplitudes would be noise",
                       port.name, frequency),
           {"use a shorter pulse, such as pulse_covering(frequencies)",
            "measure a band of over three decades in parts"});
  }
}

void require_carried_modes(const Lattice& lattice, const PlacedPort& port) {
  const Line& line = lattice.lines[port.normal()];
  const double frequency = port.solved->band.high;
  const double index = port.solved->at(frequency, 0).index.real();
  const double cells = 1 / (frequency * std::abs(index) * line.width_around(port.node()));
  if (cells >= 4) return;
  refuse(
      fmt::format("the mode of port '{}' has {:.2g} cells a wavelength along {} at the frequency "
                  "{:.6g}, and needs at least 4",
                  port.name, cells, axis_names[port.normal()], frequency),
      {"use cells of a twentieth of the wavelength in the guide"});
}

void require_straight_guide(State& state, Poles& poles, const PlacedPort& port) {
  // For each radian of the mode's phase. It is that of a silicon wire that is about 1 degree off.
  constexpr double most_change = 1.5e-3;
  const GuideChange change(state, poles, port);
  const Line& line = state.lattice.lines[port.normal()];
  for (const int way : {-1, 1}) {
    const double distance = std::abs(line.edge(port.node() + way) - line.edge(port.node()));
    if (change.at(port.node() + way) <= most_change * change.wave_number() * distance) continue;
    refuse(fmt::format("the guide at port '{}' changes along {}, so its modes do not keep their "
                       "shape there",
                       port.name, axis_names[port.normal()]),
           {"move the port to where the guide is straight, untapered and along the normal",
            "keep other structures out of its plane"});
  }
}

void require_device_ahead(State& state, Poles& poles, const PlacedPort& port) {
  const GuideChange change(state, poles, port);
  if (change.exceeds(1e-7, port.way) || !change.exceeds(1e-3, -port.way)) return;
  refuse(fmt::format("port '{}' faces {} along {}, where its guide runs straight to the grid's "
                     "end, and the guide changes behind it",
                     port.name, port.way > 0 ? "forward" : "backward", axis_names[port.normal()]),
         {"give the port its direction, which is the way into the device",
          "draw the guide behind it on through the PML"});
}

}  // namespace fdtdk::fdtd

#include "fdtd/ports/s_parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "fdtd/grid/vectors.hpp"
#include "fdtd/ports/validate_ports.hpp"

namespace fdtdk::fdtd {
namespace {

constexpr std::int64_t progress_of_a_run = 1000;

std::size_t number_of(const std::string& name, const std::vector<std::string>& names,
                      const char* what) {
  const std::string full = name.find('@') == std::string::npos ? name + "@0" : name;
  const auto found = std::find(names.begin(), names.end(), full);
  if (found == names.end())
    refuse(fmt::format("'{}' is none of the {}: {}", name, what, fmt::join(names, ", ")));
  return found - names.begin();
}

/// One run for each input, and the matrix that explains them all.
class Measurement {
 public:
  Measurement(Simulation& simulation, Solver& solver, const SParameterOptions& options)
      : simulation_(simulation), solver_(solver), options_(options) {
    list_modes();
    if (!(options.decay > 0 && options.decay < 1))
      refuse(fmt::format("the decay is {}, and must be between 0 and 1", options.decay));
    if (options.most_steps && *options.most_steps < 1)
      refuse(fmt::format("cannot run at most {} steps", *options.most_steps));
    waves_.assign(result_.frequencies.size(),
                  {{inputs_.size(), modes_.size()}, {inputs_.size(), modes_.size()}});
  }

  std::optional<SParameters> take(const ProgressCallback& progress) {
    simulation_.reset();
    solver_.settle_ports();
    for (const PlacedPort& port : solver_.ports.all)
      require_device_ahead(solver_.state, solver_.media.poles, port);
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      if (!run(input, progress)) return {};
      read_amplitudes(input);
      require_no_echo(input);
      if (options_.after_run) options_.after_run(input);
    }
    result_.values.shape = {static_cast<std::int64_t>(waves_.size()),
                            static_cast<std::int64_t>(modes_.size()),
                            static_cast<std::int64_t>(inputs_.size())};
    for (Waves& waves : waves_) {
      DenseMatrix transposed = solve(waves);
      for (std::size_t output = 0; output < modes_.size(); ++output) {
        for (std::size_t input = 0; input < inputs_.size(); ++input)
          result_.values.values.push_back(transposed(input, output));
      }
    }
    return std::move(result_);
  }

 private:
  /// At one frequency, by run and mode.
  struct Waves {
    DenseMatrix incoming, outgoing;
  };

  void list_modes() {
    const std::deque<PlacedPort>& ports = solver_.ports.all;
    if (ports.empty()) refuse("the simulation has no ports, and so no S-parameters");
    result_.frequencies = ports.front().frequencies;
    for (std::size_t number = 0; number < ports.size(); ++number) {
      if (ports[number].frequencies != result_.frequencies) {
        refuse(fmt::format("ports '{}' and '{}' have different frequencies", ports.front().name,
                           ports[number].name));
      }
      for (int mode = 0; mode < ports[number].modes; ++mode) {
        modes_.push_back({PortId{number}, mode});
        result_.outputs.push_back(fmt::format("{}@{}", ports[number].name, mode));
      }
    }
    for (const std::string& name : options_.inputs.empty() ? result_.outputs : options_.inputs) {
      const std::size_t mode = number_of(name, result_.outputs, "ports' modes");
      if (is_input(mode)) refuse(fmt::format("the inputs name '{}' twice", result_.outputs[mode]));
      inputs_.push_back(mode);
      result_.inputs.push_back(result_.outputs[mode]);
    }
  }

  bool is_input(std::size_t mode) const {
    return std::find(inputs_.begin(), inputs_.end(), mode) != inputs_.end();
  }

  /// Returns whether the caller wants to go on.
  bool run(std::size_t input, const ProgressCallback& progress) {
    if (is_cancelled_) return false;
    const PortSource& source = modes_[inputs_[input]];
    if (input > 0) simulation_.reset();
    simulation_.add_port_source(source);
    const std::string path = fmt::format("{}.{}", options_.checkpoint, input);
    const bool is_saved = !options_.checkpoint.empty();
    std::error_code ignored;  // Saving will name it.
    if (is_saved && solver_.team.most(std::filesystem::exists(path, ignored) ? 1 : 0) > 0)
      simulation_.load_checkpoint(path);

    const ModeBand& solved = *solver_.ports.find(source.port).solved;
    const double slowness = std::abs(solved.at(solved.centre(), source.mode).group_index);
    const double crossing = length(simulation_.grid().size()) * std::max(slowness, 1.0);
    const double pulse = solver_.excitation.end();
    const auto report = [&](std::int64_t /*done*/, std::int64_t /*total*/) {
      // Most of a run is the pulse's way through the device, and the rest is its decay.
      const double decayed =
          std::log(share_of_peak(solver_.decay.level)) / std::log(options_.decay);
      const double share = 0.8 * std::min(simulation_.time() / (pulse + crossing), 1.0) +
                           (simulation_.time() > pulse ? 0.199 * std::clamp(decayed, 0.0, 1.0) : 0);
      return tell(progress, static_cast<double>(input) + share);
    };
    const Stop stop = run_out(simulation_.steps_in(pulse + 200 * crossing),
                              progress ? report : ProgressCallback());
    if (is_saved) simulation_.save_checkpoint(path);
    if (stop == Stop::step_limit) {
      refuse(
          fmt::format("the run from '{}' has not decayed: after {} steps, it holds {:.2g} of its "
                      "peak energy",
                      result_.inputs[input], simulation_.steps_done(), energy_left()),
          {"a resonator needs a larger most_steps, or a larger decay for a rougher S",
           "let each guide run on through a PML or an absorber"});
    }
    if (stop == Stop::cancelled) return false;
    if (progress) tell(progress, static_cast<double>(input + 1));
    is_cancelled_ = solver_.team.most(is_cancelled_ ? 1 : 0) > 0;
    return true;
  }

  Stop run_out(std::int64_t stretch, const ProgressCallback& progress) {
    if (options_.most_steps)
      return simulation_.run_until_decayed(options_.decay, *options_.most_steps, progress);
    while (true) {
      const double before = energy_left();
      const Stop stop = simulation_.run_until_decayed(options_.decay, stretch, progress);
      if (stop != Stop::step_limit || energy_left() > before / 2) return stop;
    }
  }

  double share_of_peak(double energy) const {
    const double peak = solver_.clock.peak_energy;
    return peak > 0 ? energy / peak : 1;
  }

  /// All ranks must call it.
  double energy_left() const {
    return share_of_peak(solver_.decay.level + solver_.ringing_energy());
  }

  bool tell(const ProgressCallback& progress, double runs) {
    told_ = std::max(told_, static_cast<std::int64_t>(runs * progress_of_a_run));
    is_cancelled_ = is_cancelled_ ||
                    !progress(told_, progress_of_a_run * static_cast<std::int64_t>(inputs_.size()));
    return !is_cancelled_;
  }

  void read_amplitudes(std::size_t input) {
    for (std::size_t first = 0; first < modes_.size();) {
      const PortAmplitudes amplitudes = simulation_.result(modes_[first].port);
      const auto count = static_cast<std::size_t>(amplitudes.incoming.shape[1]);
      for (std::size_t f = 0; f < waves_.size(); ++f) {
        for (std::size_t mode = 0; mode < count; ++mode) {
          waves_[f].incoming(input, first + mode) = amplitudes.incoming.values[f * count + mode];
          waves_[f].outgoing(input, first + mode) = amplitudes.outgoing.values[f * count + mode];
        }
      }
      first += count;
    }
  }

  /// What comes back in through an input is solved for. Through any other mode it is an error in S.
  void require_no_echo(std::size_t input) {
    for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
      double echo = 0;
      for (Waves& waves : waves_) {
        echo = std::max(
            echo, std::abs(waves.incoming(input, mode) / waves.incoming(input, inputs_[input])));
      }
      if (mode == inputs_[input] || echo <= (is_input(mode) ? 0.1 : 0.003)) continue;
      std::vector<std::string> fixes = {
          "draw the guide behind the port on through the PML, and make that thick enough",
          "give the port its direction, which is the way into the device"};
      if (echo <= 0.1) fixes.emplace_back("make it an input too, which takes the echo out of S");
      refuse(fmt::format("in the run from '{}', a wave of {:.2g} times its amplitude comes in "
                         "through '{}'",
                         result_.inputs[input], echo, result_.outputs[mode]),
             fixes);
    }
  }

  /// By input and output.
  DenseMatrix solve(Waves& waves) const {
    DenseMatrix driven(inputs_.size(), inputs_.size());
    for (std::size_t run = 0; run < inputs_.size(); ++run) {
      for (std::size_t input = 0; input < inputs_.size(); ++input)
        driven(run, input) = waves.incoming(run, inputs_[input]);
    }
    // By reciprocity, the columns also tell what an echo through any other mode gives the inputs.
    DenseMatrix first = least_squares(driven, waves.outgoing);
    for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
      for (std::size_t run = 0; run < inputs_.size() && !is_input(mode); ++run) {
        for (std::size_t input = 0; input < inputs_.size(); ++input)
          waves.outgoing(run, inputs_[input]) -= first(input, mode) * waves.incoming(run, mode);
      }
    }
    return least_squares(driven, waves.outgoing);
  }

  Simulation& simulation_;
  Solver& solver_;
  const SParameterOptions& options_;
  std::vector<PortSource> modes_;
  std::vector<std::size_t> inputs_;  ///< Numbers of modes.
  std::vector<Waves> waves_;
  SParameters result_;
  std::int64_t told_ = 0;
  bool is_cancelled_ = false;
};

}  // namespace

std::vector<std::complex<double>> SParameters::operator()(const std::string& output,
                                                          const std::string& input) const {
  const std::size_t row = number_of(output, outputs, "outputs");
  const std::size_t column = number_of(input, inputs, "inputs");
  std::vector<std::complex<double>> spectrum(frequencies.size());
  for (std::size_t f = 0; f < spectrum.size(); ++f)
    spectrum[f] = values.values.at((f * outputs.size() + row) * inputs.size() + column);
  return spectrum;
}

std::optional<SParameters> measure_s_parameters(Simulation& simulation, Solver& solver,
                                                const SParameterOptions& options,
                                                const ProgressCallback& progress) {
  return Measurement(simulation, solver, options).take(progress);
}

}  // namespace fdtdk::fdtd

#include "fdtd/scene/excitation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "fdtd/grid/ghost_images.hpp"
#include "fdtd/scene/validate.hpp"
#include "fdtd/scene/validate_scene.hpp"

namespace fdtdk::fdtd {

Buffer<float> Excitation::upload(const std::vector<float>& profile, const Box& region,
                                 const Box& held) {
  Buffer<float> buffer(state_.device, profile.empty() ? 0 : state_.room_for(held));
  if (profile.empty()) return buffer;
  const auto fill = [&](const Box& piece) { return values_at(piece, profile.data(), region); };
  state_.transfer.write(state_.arrange(buffer.data(), held),
                        repeated(state_.lattice, state_.lattice.with_walls(region), fill));
  return buffer;
}

Excitation::Response Excitation::response_at(const Current& current, const Index& node,
                                             double coefficient) const {
  const Lattice& lattice = state_.lattice;
  if (lattice.is_in_conductor(current.component, node)) return {};
  const std::int64_t i = number_in(current.region, node);
  const double size = (current.real.empty() ? 1 : std::abs(current.real[i])) +
                      (current.imaginary.empty() ? 0 : std::abs(current.imaginary[i]));
  const double gain = size * lattice.unit * coefficient;
  return {gain, gain * size * lattice.time_step * lattice.volume(current.component, node) / 2};
}

Excitation::Response Excitation::response_to(const Current& current) {
  const Lattice& lattice = state_.lattice;
  const bool electric = is_electric(current.component);
  Response own = {};
  for_each_piece(lattice.own(lattice.with_walls(current.region)), [&](const Box& piece) {
    const std::vector<float> coefficients =
        electric ? state_.transfer.read(state_.coefficients(current.component, piece))
                 : std::vector<float>();
    // By row, so that the sum does not depend on the number of threads.
    const Extent extent = extent_of(piece);
    std::vector<Response> rows(extent.n[0] * extent.n[1]);
#pragma omp parallel for if (extent.count() > 1 << 12)
    for (long long row = 0; row < extent.n[0] * extent.n[1]; ++row) {
      Index node = {piece.begin.x + row / extent.n[1], piece.begin.y + row % extent.n[1],
                    piece.begin.z};
      for (; node.z < piece.end.z; ++node.z) {
        const double coefficient =
            electric ? coefficients[number_in(piece, node)] : state_.time_step();
        rows[row].add(response_at(current, node, coefficient));
      }
    }
    for (const Response& row : rows) own.add(row);
  });
  return {state_.team.most(own.gain), state_.team.sum(own.energy)};
}

std::vector<Excitation::Term> Excitation::make_terms(const Source& source, std::size_t number,
                                                     const std::optional<Spectrum>& spectrum,
                                                     Media& media) {
  const Currents currents =
      currents_of(source, state_.lattice, media, WorkingBand(state_.lattice, {spectrum}).centre);
  std::vector<Term> terms;
  if (is_switched_off(source)) return terms;
  if (spectrum) require_resolved_launch(state_.lattice, source, *spectrum, currents.index);
  if (spectrum) require_phasor_convention(source, *spectrum, currents);
  for (const Current& current : currents.all) {
    const Response response = response_to(current);
    if (response.gain == 0) continue;
    std::vector<Profile> profiles;
    for (const Box& held : images_of(state_.lattice, state_.lattice.with_walls(current.region))) {
      profiles.push_back({held, upload(current.real, current.region, held),
                          upload(current.imaginary, current.region, held)});
    }
    const double delay =
        current.lead + (is_electric(current.component) ? state_.lattice.time_step / 2 : 0);
    terms.push_back(
        {number, current.component, std::move(profiles), current.waveform, delay, response});
  }
  if (terms.empty())
    refuse("the source would do nothing: its profile is 0 everywhere outside conductors");
  const double end = waveform_of(source).end();
  const auto is_missed = [&](const Term& term) { return term.waveform(time_of(term, 0)) == 0.0; };
  if (end < state_.lattice.time_step / 2 && std::all_of(terms.begin(), terms.end(), is_missed)) {
    refuse(fmt::format("the source's waveform ends at {:.4g}, before the first step of {:.4g} "
                       "samples it",
                       end, state_.lattice.time_step),
           {"give times in the cells' unit of length, and frequencies as 1 / wavelength: c is 1"});
  }
  return terms;
}

void Excitation::add(Source source, Media& media, std::int64_t steps_done) {
  const std::optional<Spectrum> spectrum =
      finds_spectra ? spectrum_of(waveform_of(source), state_.lattice.time_step) : std::nullopt;
  for (Term& term : make_terms(source, sources_.size(), spectrum, media)) keep(std::move(term));
  sources_.push_back(std::move(source));
  spectra_.push_back(spectrum);
  first_steps.push_back(steps_done);
}

std::vector<std::complex<double>> Excitation::transform(std::size_t source,
                                                        const std::vector<double>& frequencies,
                                                        std::int64_t steps_done) const {
  const double time_step = state_.lattice.time_step;
  // The E of a one-way wave comes from its magnetic currents, which are taken at whole steps.
  const bool has_magnetic = std::any_of(terms_.begin(), terms_.end(), [&](const Term& term) {
    return term.source == source && !is_electric(term.component);
  });
  const double start =
      (static_cast<double>(first_steps[source]) + (has_magnetic ? 0 : 0.5)) * time_step;
  std::vector<std::complex<double>> sums(frequencies.size());
  std::vector<std::complex<double>> weights;
  std::vector<std::complex<double>> turns;
  for (const double frequency : frequencies) {
    weights.push_back(std::polar(time_step, two_pi * frequency * start));
    turns.push_back(std::polar(1.0, two_pi * frequency * time_step));
  }
  const Waveform& waveform = waveform_of(sources_[source]);
  for (std::int64_t step = first_steps[source]; step < steps_done; ++step) {
    const double time = static_cast<double>(step) * time_step + (has_magnetic ? 0 : time_step / 2);
    if (time > waveform.end()) break;
    const double value = waveform(time).real();
    for (std::size_t f = 0; f < sums.size(); ++f) {
      sums[f] += value * weights[f];
      weights[f] *= turns[f];
    }
  }
  return sums;
}

void Excitation::clear() {
  synchronize(state_.device, state_.stream);
  sources_.clear();
  spectra_.clear();
  first_steps.clear();
  terms_.clear();
  components_.clear();
}

void Excitation::follow_time_step() {
  for (std::size_t number = 0; number < sources_.size(); ++number)
    spectra_[number] = spectrum_of(waveform_of(sources_[number]), state_.lattice.time_step);
}

void Excitation::follow(Media& media) {
  std::vector<Term> terms;
  for (std::size_t number = 0; number < sources_.size(); ++number) {
    for (Term& term : make_terms(sources_[number], number, spectra_[number], media))
      terms.push_back(std::move(term));
  }
  synchronize(state_.device, state_.stream);
  terms_.clear();
  components_.clear();
  for (Term& term : terms) keep(std::move(term));
}

void Excitation::keep(Term term) {
  components_.insert(term.component);
  terms_.push_back(std::move(term));
}

double Excitation::end() const {
  double end = 0;
  for (const Term& term : terms_) end = std::max(end, term.waveform.end());
  return end;
}

double Excitation::energy_norm() const {
  double norm = 0;
  for (const Term& term : terms_)
    norm = std::max(norm, std::sqrt(term.response.energy) / term.response.gain);
  return norm;
}

// A tone of angular frequency w obeys a(t + dt) + a(t - dt) = 2 cos(w dt) a(t).
bool Excitation::is_steady(std::int64_t first_step, std::int64_t last_step) const {
  return std::all_of(terms_.begin(), terms_.end(), [&](const Term& term) {
    const auto for_each_step = [&](const auto& visit) {
      std::complex<double> before = term.waveform(time_of(term, first_step));
      std::complex<double> now = term.waveform(time_of(term, first_step + 1));
      for (std::int64_t step = first_step + 2; step < last_step; ++step) {
        const std::complex<double> next = term.waveform(time_of(term, step));
        visit(now, before - 2.0 * now + next);
        before = std::exchange(now, next);
      }
    };
    double power = 0;
    double bending = 0;
    for_each_step([&](std::complex<double> value, std::complex<double> curvature) {
      power += std::norm(value);
      bending -= std::real(curvature * std::conj(value));
    });
    if (power == 0) return true;
    const double rate = bending / power;
    double misfit = 0;
    for_each_step([&](std::complex<double> value, std::complex<double> curvature) {
      misfit += std::norm(curvature + rate * value);
    });
    return rate > 0 && misfit < 1e-12 * rate * rate * power;
  });
}

double Excitation::time_of(const Term& term, std::int64_t step) const {
  return static_cast<double>(step) * state_.lattice.time_step + term.delay;
}

double Excitation::strength(std::int64_t first_step, std::int64_t steps) const {
  double sum = 0;
  for (const Term& term : terms_) {
    for (std::int64_t step = first_step; step < first_step + steps; ++step) {
      const double size = std::abs(term.waveform(time_of(term, step)));
      if (std::isfinite(size)) sum += term.response.gain * size;  // else that step will say so
    }
  }
  return sum;
}

double Excitation::sample(std::int64_t step, int level) {
  double sum = 0;
  for (Term& term : terms_) {
    term.amplitudes[level] = term.waveform(time_of(term, step));
    const double size = std::abs(term.amplitudes[level]);
    if (!std::isfinite(size)) {
      refuse(fmt::format("the waveform of source {} is {} at time {}", term.source, size,
                         time_of(term, step)));
    }
    sum += term.response.gain * size;
  }
  return sum;
}

void Excitation::add_patches(std::vector<Patch>& patches, std::int64_t step, int depth) const {
  for (const Term& term : terms_) {
    if (time_of(term, step) > term.waveform.end()) continue;
    // E's coefficients hold the time step, in the stepper's units.
    const double factor = state_.scale * (is_electric(term.component) ? state_.lattice.unit
                                                                      : state_.lattice.time_step);
    for (const Profile& profile : term.profiles) {
      Patch patch = state_.patch(term.component, state_.arrange(nullptr, profile.held));
      patch.kind = Patch::Kind::current;
      patch.current = {state_.first_cell(profile.real.data(), profile.held),
                       state_.first_cell(profile.imaginary.data(), profile.held),
                       {}};
      for (int level = 0; level < depth; ++level) {
        const std::complex<double> amplitude = factor * term.amplitudes[level];
        if (amplitude != 0.0) patch.levels |= 1U << level;
        patch.current.amplitudes[level] = {static_cast<float>(amplitude.real()),
                                           static_cast<float>(amplitude.imag())};
      }
      patches.push_back(patch);
    }
  }
}

}  // namespace fdtdk::fdtd

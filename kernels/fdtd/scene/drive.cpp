#include "fdtd/scene/drive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fdtd/grid/ghost_images.hpp"
#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {

Buffer<float> Drive::upload(const std::vector<float>& profile, const Box& region, const Box& held) {
  Buffer<float> buffer(state_.device, profile.empty() ? 0 : extent_of(held).count());
  if (profile.empty()) return buffer;
  const auto fill = [&](const Box& piece) { return values_at(piece, profile.data(), region); };
  state_.transfer.write(state_.arrange(buffer.data(), held),
                        repeated(state_.lattice, state_.lattice.with_walls(region), fill));
  return buffer;
}

double Drive::gain_of(const Current& current) {
  double gain = 0;
  for_each_piece(
      state_.lattice.own(state_.lattice.with_walls(current.region)), [&](const Box& piece) {
        const bool electric = is_electric(current.component);
        const std::vector<float> coefficients =
            electric ? state_.transfer.read(state_.coefficients(current.component, piece))
                     : std::vector<float>();
        for_each_cell(piece, [&](const Index& node) {
          if (state_.lattice.is_in_conductor(current.component, node)) return;
          const std::int64_t i = number_in(current.region, node);
          const double size = (current.real.empty() ? 1 : std::abs(current.real[i])) +
                              (current.imaginary.empty() ? 0 : std::abs(current.imaginary[i]));
          gain = std::max(
              gain, size * (electric ? coefficients[number_in(piece, node)] : state_.time_step()));
        });
      });
  return state_.team.most(gain) * state_.lattice.unit;
}

std::vector<Drive::Feed> Drive::make_feeds(const Source& source, std::size_t number,
                                           const Media& media) {
  std::vector<Feed> feeds;
  for (const Current& current : currents_of(source, state_.lattice, media)) {
    const double gain = gain_of(current);
    if (gain == 0) continue;
    std::vector<Profile> profiles;
    for (const Box& held : images_of(state_.lattice, state_.lattice.with_walls(current.region))) {
      profiles.push_back({held, upload(current.real, current.region, held),
                          upload(current.imaginary, current.region, held)});
    }
    const double delay =
        current.lead + (is_electric(current.component) ? state_.lattice.time_step / 2 : 0);
    feeds.push_back(
        {number, current.component, std::move(profiles), current.waveform, delay, gain});
  }
  if (feeds.empty())
    refuse("the source would do nothing: its profile is 0 everywhere outside conductors");
  return feeds;
}

void Drive::add(Source source, const Media& media) {
  for (Feed& feed : make_feeds(source, sources_.size(), media)) feeds_.push_back(std::move(feed));
  sources_.push_back(std::move(source));
}

void Drive::follow(const Media& media) {
  std::vector<Feed> feeds;
  for (std::size_t number = 0; number < sources_.size(); ++number) {
    for (Feed& feed : make_feeds(sources_[number], number, media)) feeds.push_back(std::move(feed));
  }
  synchronize(state_.device, state_.stream);
  feeds_ = std::move(feeds);
}

double Drive::end() const {
  double end = 0;
  for (const Feed& feed : feeds_) end = std::max(end, feed.waveform.end());
  return end;
}

double Drive::time_of(const Feed& feed, std::int64_t step) const {
  return static_cast<double>(step) * state_.lattice.time_step + feed.delay;
}

double Drive::strength(std::int64_t first_step, std::int64_t steps) const {
  double sum = 0;
  for (const Feed& feed : feeds_) {
    for (std::int64_t step = first_step; step < first_step + steps; ++step) {
      const double size = std::abs(feed.waveform(time_of(feed, step)));
      if (std::isfinite(size)) sum += feed.gain * size;  // else that step will say so
    }
  }
  return sum;
}

double Drive::sample(std::int64_t step, int level) {
  double sum = 0;
  for (Feed& feed : feeds_) {
    feed.amplitudes[level] = feed.waveform(time_of(feed, step));
    const double size = std::abs(feed.amplitudes[level]);
    if (!std::isfinite(size)) {
      refuse(fmt::format("the waveform of source {} is {} at time {}", feed.source, size,
                         time_of(feed, step)));
    }
    sum += feed.gain * size;
  }
  return sum;
}

void Drive::add_patches(std::vector<Patch>& patches, std::int64_t step, int depth) const {
  for (const Feed& feed : feeds_) {
    if (time_of(feed, step) > feed.waveform.end()) continue;
    // E's coefficients hold the time step, in the stepper's units.
    const double factor = state_.scale * (is_electric(feed.component) ? state_.lattice.unit
                                                                      : state_.lattice.time_step);
    for (const Profile& profile : feed.profiles) {
      Patch patch = state_.patch(feed.component, state_.arrange(nullptr, profile.held));
      patch.kind = Patch::Kind::current;
      patch.current = {profile.real.data(), profile.imaginary.data(), {}};
      for (int level = 0; level < depth; ++level) {
        const std::complex<double> amplitude = factor * feed.amplitudes[level];
        if (amplitude != 0.0) patch.levels |= 1U << level;
        patch.current.amplitudes[level][0] = static_cast<float>(amplitude.real());
        patch.current.amplitudes[level][1] = static_cast<float>(amplitude.imag());
      }
      patches.push_back(patch);
    }
  }
}

}  // namespace fdtdk::fdtd

#pragma once

// Arrays that belong to the caller. They are worked on where they are, on the host or the device.

#include <cstdint>
#include <fdtdk/view.hpp>
#include <functional>
#include <string>
#include <vector>

#include "fdtd/scene/validate.hpp"
#include "fdtd/state.hpp"

namespace fdtdk::fdtd {

/// Whether the state's engine can work on an array in place.
bool is_at_hand(const State& state, const void* array);

/// For results, wherever they are. It waits for the stream.
void require_finite(State& state, View<const float> values);

/// A quantity of one component of E, with a value for each cell of a region.
class MaterialArray {
 public:
  /// Throws unless the component, the region and the number of values fit.
  MaterialArray(State& state, Component its_component, const Box& its_region,
                View<const float> values, const char* quantity);

  const Component component;
  const Box region;

  const ValueRange& range() const { return range_; }
  std::uint32_t crc() const;
  /// The first call copies an array of the device.
  View<const float> on_host();
  /// Brings the array to the engine, in pieces that follow each other. It waits for the stream.
  void for_each_piece(const std::function<void(const Section& piece)>& visit) const;

  /// Both throw for a bad value, and name its cell. A conductor's wall may have a permittivity of
  /// 0.
  LeastPermittivity validate_permittivity(bool is_time_step_fixed);
  void validate_amounts();

 private:
  std::string describe(const float* on_host) const;
  void replace_zeros_on_walls();

  State& state_;
  View<const float> values_;
  const char* quantity_;
  std::vector<float> copy_;
  ValueRange range_ = {};
};

/// The least box around the cells of a region whose values, on the host, are above 0.
Box support_of(const float* values, const Box& region);

}  // namespace fdtdk::fdtd

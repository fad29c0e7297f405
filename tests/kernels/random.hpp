#pragma once

#include <fdtdk/fdtd/grid.hpp>
#include <random>
#include <vector>

namespace fdtdk::test {

/// The standard's distributions differ between libraries, and its engines do not.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(engine_() % end); }
  /// In 64 steps, which are exact in any arithmetic.
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(below(64)) / 64;
  }
  std::vector<float> values(const fdtd::Box& box, float low, float high) {
    std::vector<float> result((box.end.x - box.begin.x) * (box.end.y - box.begin.y) *
                              (box.end.z - box.begin.z));
    for (float& value : result) value = between(low, high);
    return result;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace fdtdk::test

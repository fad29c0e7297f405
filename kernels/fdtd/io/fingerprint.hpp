#pragma once

// Checksums of what the caller gave, by which a checkpoint knows its scene. They never depend on
// what is computed from that, so they are the same on every machine and in every release.

#include <cstdint>
#include <initializer_list>

#include "fdtd/scene/plane_sources.hpp"

namespace fdtdk::fdtd {

/// A CRC-32 that runs on.
class Checksum {
 public:
  void add_bytes(const void* bytes, std::size_t size);
  void add(std::initializer_list<double> numbers) {
    add_bytes(numbers.begin(), numbers.size() * sizeof(double));
  }
  template <class T>
  void add(const Triple<T>& t) {
    add({static_cast<double>(t.x), static_cast<double>(t.y), static_cast<double>(t.z)});
  }
  void add(const Box& box) {
    add(box.begin);
    add(box.end);
  }
  template <class Values>
  void add_array(const Values& values) {
    add({static_cast<double>(values.size())});
    add_bytes(values.data(), values.size() * sizeof *values.data());
  }

  std::uint32_t value() const { return value_; }

 private:
  std::uint32_t value_ = 0;
};

struct SceneFingerprints {
  Checksum grid, materials, sources, monitors;

  std::vector<std::uint32_t> values() const {
    return {grid.value(), materials.value(), sources.value(), monitors.value()};
  }
  /// For messages, in the same order.
  static constexpr const char* names[] = {"grid, boundaries, time step or precision", "materials",
                                          "sources", "monitors"};

  void add_grid(const Lattice& lattice);
  void add_drawing(const std::vector<Object>& objects, const Material& background);
  /// `kind` tells the calls apart.
  void add_array(char kind, Component component, View<const float> values, const Pole& pole = {});
  void add_source(const Source& source);
  void add_monitor(char kind, int of, const Box& region, std::int64_t every,
                   const std::vector<double>& frequencies = {});
};

}  // namespace fdtdk::fdtd

#include "fdtd/io/fingerprint.hpp"

#include <zlib.h>

namespace fdtdk::fdtd {
namespace {

template <class T>
double number(T value) {
  return static_cast<double>(value);
}

struct Adder {
  Checksum& sum;

  void operator()(const Block& block) const {
    sum.add(block.centre);
    sum.add(block.size);
  }
  void operator()(const Cylinder& cylinder) const {
    sum.add(cylinder.centre);
    sum.add({cylinder.radius, cylinder.height, number(cylinder.axis)});
  }
  void operator()(const Sphere& sphere) const {
    sum.add(sphere.centre);
    sum.add({sphere.radius});
  }
  void operator()(const Material& material) const {
    sum.add(material.permittivity);
    sum.add(material.conductivity);
    for (const Pole& pole : material.poles) sum.add({pole.weight, pole.frequency, pole.damping});
  }

  void operator()(const CurrentSource& source) const {
    sum.add(source.region);
    sum.add({number(source.component)});
    sum.add_array(source.profile);
  }
  void operator()(const PlaneWave& wave) const {
    sum.add(wave.plane.region);
    sum.add({number(wave.plane.normal), number(wave.polarisation), number(wave.direction),
             wave.index.value_or(0)});
  }
  void operator()(const GaussianBeam& beam) const {
    sum.add(beam.plane.region);
    for (const Point& point : {beam.focus, beam.direction, beam.polarisation}) sum.add(point);
    sum.add({number(beam.plane.normal), beam.waist, beam.frequency, beam.index.value_or(0)});
  }
  void operator()(const PlaneSource& source) const {
    sum.add(source.plane.region);
    sum.add({number(source.plane.normal), number(source.direction), source.index.value_or(0)});
    for (const auto& [component, profile] : source.fields) {
      sum.add({number(component)});
      sum.add_array(profile);
    }
  }
};

}  // namespace

void Checksum::add_bytes(const void* bytes, std::size_t size) {
  if (size > 0)
    value_ = static_cast<std::uint32_t>(crc32_z(value_, static_cast<const Bytef*>(bytes), size));
}

void SceneFingerprints::add_grid(const Lattice& lattice) {
  grid.add(lattice.grid.cells);
  grid.add({lattice.grid.time_step.value_or(0), number(lattice.grid.precision)});
  for (int axis = 0; axis < 3; ++axis) {
    const Faces& faces = lattice.grid.faces[axis];
    for (const Boundary& face : {faces.low, faces.high})
      grid.add({number(face.kind), number(face.cells), face.alpha});
    grid.add_array(lattice.grid.spacing[axis]);
  }
}

void SceneFingerprints::add_drawing(const std::vector<Object>& objects,
                                    const Material& background) {
  materials = {};
  const Adder add{materials};
  add(background);
  for (const Object& object : objects) {
    materials.add({number(object.shape.index())});
    std::visit(add, object.shape);
    add(object.material);
  }
}

void SceneFingerprints::add_array(char kind, Component component, View<const float> values,
                                  const Pole& pole) {
  materials.add({number(kind), number(component), pole.weight, pole.frequency, pole.damping});
  materials.add_array(values);
}

void SceneFingerprints::add_source(const Source& source) {
  sources.add({number(source.index())});
  std::visit(Adder{sources}, source);
}

void SceneFingerprints::add_monitor(char kind, int of, const Box& region, std::int64_t every,
                                    const std::vector<double>& frequencies) {
  monitors.add({number(kind), number(of), number(every)});
  monitors.add(region);
  monitors.add_array(frequencies);
}

}  // namespace fdtdk::fdtd

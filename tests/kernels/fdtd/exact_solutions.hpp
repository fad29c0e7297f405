#pragma once

// Series and dispersion relations for bodies in vacuum, and for a gap between two metals.

#include <cmath>
#include <complex>
#include <fdtdk/fdtd/materials.hpp>

#include "kernels/fdtd/analysis.hpp"

namespace fdtdk::test {

using Complex = std::complex<double>;

/// A complex frequency is that of a mode that decays.
inline Complex permittivity_of(const fdtd::Material& material, Complex f) {
  const Complex i(0, 1);
  Complex value = material.permittivity.x + i * material.conductivity.x / (2 * pi * f);
  for (const fdtd::Pole& pole : material.poles)
    value += pole.weight / (pole.frequency * pole.frequency - f * f - i * f * pole.damping);
  return value;
}

/// J'(z) / J(z), by a recurrence that is stable downwards.
inline Complex bessel_log_derivative(double order, Complex z) {
  Complex value;
  for (int above = 60; above > 0; --above)
    value = (order + above - 1) / z - 1.0 / ((order + above) / z + value);
  return value;
}

/// What a partial wave loses, if the field inside has that logarithmic derivative at the surface.
inline double absorbed_part(double order, double x, Complex log_derivative) {
  const auto hankel = [x](double n) {
    return Complex(std::cyl_bessel_j(n, x), std::cyl_neumann(n, x));
  };
  const Complex wave = hankel(order);
  const Complex slope = order / x * wave - hankel(order + 1);
  const Complex scattered =
      (slope.real() - log_derivative * wave.real()) / (slope - log_derivative * wave);
  return scattered.real() - std::norm(scattered);
}

/// The absorption width of a wire, with E across it.
inline double wire_absorption(const fdtd::Material& material, double radius, double f) {
  const Complex m = std::sqrt(permittivity_of(material, f));
  const double x = 2 * pi * f * radius;
  double sum = 0;
  for (int n = 0; n < 12; ++n)
    sum += (n == 0 ? 1 : 2) * absorbed_part(n, x, bessel_log_derivative(n, m * x) / m);
  return 4 * sum / (2 * pi * f);
}

/// Mie's absorption cross-section.
inline double sphere_absorption(const fdtd::Material& material, double radius, double f) {
  const Complex m = std::sqrt(permittivity_of(material, f));
  const double x = 2 * pi * f * radius;
  double sum = 0;
  for (int n = 1; n < 12; ++n) {
    const double order = n + 0.5;
    const Complex inside = bessel_log_derivative(order, m * x) + 0.5 / (m * x);
    sum += (2 * n + 1) * (absorbed_part(order, x, inside / m - 0.5 / x) +
                          absorbed_part(order, x, inside * m - 0.5 / x));
  }
  return sum / (2 * pi * f * f);
}

/// The fundamental plasmon of a metal-insulator-metal guide, at a wave number along it.
inline Resonance gap_plasmon(const fdtd::Material& metal, double insulator, double gap,
                             double wave_number) {
  const auto mismatch = [&](Complex f) {
    const auto decay = [&](Complex permittivity) {
      return std::sqrt(wave_number * wave_number - permittivity * std::pow(2 * pi * f, 2));
    };
    const Complex outer = permittivity_of(metal, f);
    return decay(insulator) * std::tanh(decay(insulator) * gap / 2.0) / insulator +
           decay(outer) / outer;
  };
  Complex f = 0.7 * wave_number / (2 * pi * std::sqrt(insulator));
  for (int pass = 0; pass < 30; ++pass)
    f -= 1e-7 * mismatch(f) / (mismatch(f + 1e-7) - mismatch(f));
  return {f.real(), -f.real() / (2 * f.imag())};
}

}  // namespace fdtdk::test

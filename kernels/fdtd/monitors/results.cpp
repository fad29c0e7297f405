#include <algorithm>
#include <fdtdk/fdtd/results.hpp>

#include "fdtd/scene/validate.hpp"

namespace fdtdk::fdtd {
namespace {

void validate_flux(const Flux& flux) {
  const std::size_t count = flux.frequencies.size() * flux.areas.size();
  if (flux.e.values.size() != count || flux.h.values.size() != count) {
    refuse("a flux needs an E and an H for each frequency and area");
  }
}

template <class Function>
Array<float> map_values(const Array<std::complex<float>>& array, Function function) {
  Array<float> result = {array.shape, std::vector<float>(array.values.size())};
  std::transform(array.values.begin(), array.values.end(), result.values.begin(), function);
  return result;
}

}  // namespace

std::vector<double> Flux::power() const {
  validate_flux(*this);
  std::vector<double> spectrum(frequencies.size());
  for (std::size_t i = 0; i < e.values.size(); ++i) {
    const std::complex<double> product =
        std::complex<double>(e.values[i]) * std::conj(std::complex<double>(h.values[i]));
    spectrum[i / areas.size()] += areas[i % areas.size()] * product.real();
  }
  return spectrum;
}

Flux Flux::operator-(const Flux& incident) const {
  validate_flux(*this);
  validate_flux(incident);
  if (frequencies != incident.frequencies) refuse("the two fluxes have different frequencies");
  if (areas != incident.areas) refuse("the two fluxes are through different surfaces");
  Flux difference = *this;
  for (std::size_t i = 0; i < e.values.size(); ++i) {
    difference.e.values[i] -= incident.e.values[i];
    difference.h.values[i] -= incident.h.values[i];
  }
  return difference;
}

Array<float> real_part(const Array<std::complex<float>>& array) {
  return map_values(array, [](std::complex<float> value) { return value.real(); });
}

Array<float> magnitude(const Array<std::complex<float>>& array) {
  return map_values(array, [](std::complex<float> value) { return std::abs(value); });
}

}  // namespace fdtdk::fdtd

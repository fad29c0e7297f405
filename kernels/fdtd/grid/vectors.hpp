#pragma once

#include <cmath>
#include <fdtdk/fdtd/grid.hpp>

namespace fdtdk::fdtd {

inline double dot(const Point& a, const Point& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Point cross(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double length(const Point& p) {
  return std::sqrt(dot(p, p));
}

}  // namespace fdtdk::fdtd

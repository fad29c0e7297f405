#pragma once

// As-rigid-as-possible deformation. The unknowns are three planes: the displacement d, and an angle
// whose rotation is R. With e the way from a neighbour j to sample i, the residuals are
//   sqrt(rigidity) (d_i - d_j + e - R_i e)   for each neighbour in the shape, and
//   sqrt(fit) (d_i - target_i)               if i is pinned.

#include "image/least_squares/pcg.hpp"

namespace fdtdk::image::detail {

/// A sample's flags. The four lowest say which neighbours are in the shape: -x, +x, -y, +y.
constexpr unsigned in_shape = 16;
constexpr unsigned pinned = 32;
constexpr unsigned has_handle = 64;

struct alignas(8) Pair {
  float x, y;
};

struct Triple {
  float x, y, angle;

  FDTDK_CELL Triple operator+(Triple b) const { return {x + b.x, y + b.y, angle + b.angle}; }
};

struct RigidMesh {
  static constexpr const char* turn_kernel = "fdtdk_rigid_turn";
  static constexpr const char* advance_kernel = "fdtdk_rigid_advance";

  int width;
  Offset count;
  float aspect;  ///< The spacing along y. That along x is 1.
  float rigidity;
  float fit;
  unsigned* flags;
  Pair* targets;
  Pair* rotations;  ///< cos - 1 and sin, which keeps small angles exact.
  float reach;      ///< The part of the way to the targets that this stage goes.

  FDTDK_CELL Offset neighbour(Offset i, int side) const {
    const Offset stride = side < 2 ? 1 : width;
    return side % 2 == 0 ? i - stride : i + stride;
  }
  FDTDK_CELL float length(int side) const { return side < 2 ? 1 : aspect; }
  /// The product of a complex number and the side's e.
  FDTDK_CELL Pair times_edge(Pair a, int side) const {
    const float along = side % 2 == 0 ? length(side) : -length(side);
    return side < 2 ? Pair{a.x * along, a.y * along} : Pair{-a.y * along, a.x * along};
  }
  /// The derivative of a rotation by its angle.
  static FDTDK_CELL Pair tangent(Pair rotation) { return {-rotation.y, 1 + rotation.x}; }
  FDTDK_CELL Pair miss(const float* x, Offset i) const {
    return {x[i] - reach * targets[i].x, x[count + i] - reach * targets[i].y};
  }

  /// R - 1, or if `linear` its change with the angles of u.
  template <bool linear>
  FDTDK_CELL Pair swing(const float* u, Offset i) const {
    if (!linear) return rotations[i];
    const Pair t = tangent(rotations[i]);
    return {t.x * u[2 * count + i], t.y * u[2 * count + i]};
  }

  /// One side's share of pull_back, from this sample's residual and the neighbour's.
  template <bool linear, int side>
  FDTDK_CELL Triple pull_side(const float* u, Offset i, unsigned sides) const {
    // Without a branch, the loads of all sides are under way together.
    const bool is_there = (sides >> side & 1) != 0;
    const Offset j = is_there ? neighbour(i, side) : i;
    const float weight = is_there ? rigidity : 0;
    const Pair apart = {u[i] - u[j], u[count + i] - u[count + j]};
    const Pair mine = times_edge(swing<linear>(u, i), side);
    const Pair its = times_edge(swing<linear>(u, j), side);
    const Pair t = times_edge(tangent(rotations[i]), side);
    const Pair residual = {apart.x - mine.x, apart.y - mine.y};
    return {weight * (residual.x + (apart.x - its.x)), weight * (residual.y + (apart.y - its.y)),
            -weight * (t.x * residual.x + t.y * residual.y)};
  }

  /// J^T times the residuals of the unknowns u. If `linear`, times J u instead.
  template <bool linear>
  FDTDK_CELL void pull_back(const float* u, Offset i, unsigned sides, float (&out)[3]) const {
    const Triple sum = (pull_side<linear, 0>(u, i, sides) + pull_side<linear, 1>(u, i, sides)) +
                       (pull_side<linear, 2>(u, i, sides) + pull_side<linear, 3>(u, i, sides));
    out[0] = sum.x;
    out[1] = sum.y;
    out[2] = sum.angle;
    if ((sides & pinned) == 0) return;
    const Pair off = linear ? Pair{u[i], u[count + i]} : miss(u, i);
    out[0] += fit * off.x;
    out[1] += fit * off.y;
  }

  FDTDK_CELL double turn(const PcgVectors& v, Offset i, float beta) const {
    const unsigned sides = flags[i];
    if (sides == 0) return 0;
    float product[3];
    pull_back<true>(v.z, i, sides, product);
    return v.turn(i, count, product, beta);
  }
  FDTDK_CELL double advance(const PcgVectors& v, Offset i, float alpha) const {
    return flags[i] == 0 ? 0 : v.advance<3>(i, count, alpha);
  }
};

struct RigidSetUp {
  static constexpr const char* kernel = "fdtdk_rigid_set_up";
  Extent extent;
  RigidMesh mesh;
  const float* mask;
  bool pin_edge;

  FDTDK_CELL void operator()(const Cell& cell) const {
    unsigned flags = in_shape;
    FDTDK_UNROLL
    for (int side = 0; side < 4; ++side) {
      const int last = side % 2 == 0 ? 0 : extent.size[side / 2] - 1;
      if (cell.at[side / 2] == last) {
        flags |= pin_edge ? pinned : 0;
      } else if (mask[mesh.neighbour(cell.index, side)] > 0) {
        flags |= 1U << side;
      }
    }
    mesh.flags[cell.index] = mask[cell.index] > 0 ? flags : 0;
    mesh.targets[cell.index] = {0, 0};
  }
};

struct RigidRotations {
  static constexpr const char* kernel = "fdtdk_rigid_rotations";
  Extent extent;
  const float* angles;
  Pair* rotations;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const float sine = sinf(0.5F * angles[cell.index]);
    rotations[cell.index] = {-2 * sine * sine, 2 * sine * cosf(0.5F * angles[cell.index])};
  }
};

struct RigidCost {
  static constexpr const char* kernel = "fdtdk_rigid_cost";
  Extent extent;
  RigidMesh mesh;
  const float* x;
  double* result;

  static FDTDK_CELL double square(float a, float b) {
    return static_cast<double>(a) * a + static_cast<double>(b) * b;
  }
  FDTDK_CELL double operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const unsigned flags = mesh.flags[i];
    double sum = 0;
    FDTDK_UNROLL
    for (int side = 0; side < 4; ++side) {
      if ((flags >> side & 1) == 0) continue;
      const Offset j = mesh.neighbour(i, side);
      const Pair moved = mesh.times_edge(mesh.rotations[i], side);
      sum += mesh.rigidity *
             square(x[i] - x[j] - moved.x, x[mesh.count + i] - x[mesh.count + j] - moved.y);
    }
    if ((flags & pinned) == 0) return sum;
    const Pair off = mesh.miss(x, i);
    return sum + mesh.fit * square(off.x, off.y);
  }
  FDTDK_CELL void finish(double total) const { *result = total / 2; }
};

struct RigidLinearise {
  static constexpr const char* kernel = "fdtdk_rigid_linearise";
  Extent extent;
  RigidMesh mesh;
  const float* x;
  float* gradient;
  float* diagonal;

  FDTDK_CELL void operator()(const Cell& cell) const {
    const Offset i = cell.index;
    const unsigned flags = mesh.flags[i];
    float pulled[3];
    mesh.pull_back<false>(x, i, flags, pulled);
    float of_position = (flags & pinned) != 0 ? mesh.fit : 0;
    float of_angle = 0;
    FDTDK_UNROLL
    for (int side = 0; side < 4; ++side) {
      if ((flags >> side & 1) == 0) continue;
      of_position += 2 * mesh.rigidity;
      of_angle += mesh.rigidity * mesh.length(side) * mesh.length(side);
    }
    FDTDK_UNROLL
    for (int k = 0; k < 3; ++k) {
      gradient[k * mesh.count + i] = pulled[k];
      diagonal[k * mesh.count + i] = k < 2 ? of_position : of_angle;
    }
  }
};

}  // namespace fdtdk::image::detail

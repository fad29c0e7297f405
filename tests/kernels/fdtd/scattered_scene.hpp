#pragma once

// Random scenes that are mostly empty, with features in boxes that end anywhere. They have the
// monitors of a random_scene, so worst_error compares them.

#include "kernels/fdtd/random_scene.hpp"

namespace fdtdk::test {

/// It is a few of the blocked kernel's tiles wide, and usually has cubic cells.
fdtd::Grid scattered_grid(unsigned seed, const SceneOptions& options);
void scatter(fdtd::Simulation& simulation, unsigned seed);

}  // namespace fdtdk::test

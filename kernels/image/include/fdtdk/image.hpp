#pragma once

// Images and vector fields on a GPU or the CPU. docs/image.md is the manual.

#include <fdtdk/image/arithmetic.hpp>
#include <fdtdk/image/context.hpp>
#include <fdtdk/image/differences.hpp>
#include <fdtdk/image/filters.hpp>
#include <fdtdk/image/fluid.hpp>
#include <fdtdk/image/grid.hpp>
#include <fdtdk/image/image.hpp>
#include <fdtdk/image/least_squares.hpp>
#include <fdtdk/image/registration.hpp>
#include <fdtdk/image/total_variation.hpp>
#include <fdtdk/image/warping.hpp>

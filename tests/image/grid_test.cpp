#include <fdtdk/image.hpp>

#include "kernels/device_test.hpp"

namespace fdtdk::test {
namespace {

using namespace image;

TEST(ImageGrid, MapsIndicesToTheWorldAndBack) {
  Grid grid(4, 5, 6);
  grid.spacing = {2, 3, 4};
  grid.origin = {10, 20, 30};
  grid.direction = {0, -1, 0, 1, 0, 0, 0, 0, 1};  // x points along the world's y
  EXPECT_EQ(grid.to_world({1, 2, 3}), (Vector{4, 22, 42}));
  EXPECT_EQ(grid.to_index({4, 22, 42}), (Vector{1, 2, 3}));
}

TEST(ImageGrid, KeepsItsRegionWhenCoarsened) {
  const Grid fine(9, 4, 3);
  const Grid coarse = fine.coarsened(4);
  EXPECT_EQ(coarse.size, (Size{3, 1, 2}));
  EXPECT_EQ(coarse.to_world({-0.5, -0.5, -0.5}), fine.to_world({-0.5, -0.5, -0.5}));
  EXPECT_EQ(coarse.to_world({2.5, 0.5, 1.5}), fine.to_world({8.5, 3.5, 2.5}));
  EXPECT_EQ(Grid(9, 4).coarsened(2).size, (Size{5, 2, 1}));
}

}  // namespace
}  // namespace fdtdk::test

#include <gtest/gtest.h>
#include <omp.h>

#include <cmath>

#include "kernels/image/solvers/data.hpp"

namespace fdtdk::test {

long allocation_count();  // in ../on_cpu.cpp

namespace solvers {
namespace {

class SolversOnCpu : public testing::Test {
 protected:
  SolversOnCpu() {
    registration.max_iterations = 2;
    rigid.handles = {{{50, 40}, {53, 42}}};
    rigid.stages = 2;
    rigid.solver.max_steps = shading.solver.max_steps = 2;
    rigid.solver.max_linear_iterations = 5;
    shading.focal_length = {100, 100};
    shading.lighting = {0.6, 0.3, 0.1};
  }

  /// Each solver feeds the next.
  double run_every_solver() {
    deform_rigidly(context, depth, field, rigid);
    assign(context, depth, picture);
    draw_deformed(context, depth, depth, field, picture);
    register_images(context, picture, depth, field, registration);
    apply_fluid(context, field, field);
    return shape_from_shading(context, depth, picture, field, refined, shading).cost;
  }

  const Device cpu = Device::cpu();
  const image::Grid grid{131, 97};
  const image::Image depth = drawn(cpu, grid, 1, [](int, double x, double y, double) {
    return 1 + 0.01 * std::sin(x / 3) * std::cos(y / 4);
  });
  image::Image picture{cpu, grid}, refined{cpu, grid}, field{cpu, grid, 2};
  image::Context context{cpu};
  image::Registration registration;
  image::RigidDeformation rigid;
  image::Shading shading;
};

TEST_F(SolversOnCpu, AllocateNothingOnceWarm) {
  run_every_solver();
  const long warm = allocation_count();
  run_every_solver();
  EXPECT_EQ(allocation_count(), warm);
}

TEST_F(SolversOnCpu, GiveTheSameBitsWithAnyThreads) {
  const int usual = omp_get_max_threads();
  omp_set_num_threads(1);
  const double alone = run_every_solver();
  EXPECT_GT(alone, 0);
  omp_set_num_threads(5);
  EXPECT_EQ(run_every_solver(), alone);
  omp_set_num_threads(usual);
}

TEST_F(SolversOnCpu, TakeTheScratchOfTheManual) {
  const auto images = [&] {
    return static_cast<double>(context.scratch_bytes()) / static_cast<double>(4 * grid.count());
  };
  solve_fluid(context, field, field);
  EXPECT_LT(images(), 2.05);
  context.release_scratch();
  register_images(context, picture, depth, field, registration);
  EXPECT_LT(images(), 20);
}

}  // namespace
}  // namespace solvers
}  // namespace fdtdk::test

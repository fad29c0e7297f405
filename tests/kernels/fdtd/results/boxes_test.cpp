// The permittivity of a part of the grid.

#include <fdtdk/buffer.hpp>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

class PermittivityBoxes : public DeviceTest {
 protected:
  Buffer<float> uploaded(const std::vector<float>& values) const {
    Buffer<float> buffer(device, values.size());
    buffer.upload(values);
    return buffer;
  }
};

std::vector<float> ramp(std::size_t count, float first) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = first + static_cast<float>(i % 101) / 50;
  return values;
}

TEST_F(PermittivityBoxes, EqualTheWholeArrayAtEveryKindOfFace) {
  for (int turn = 0; turn < 6; ++turn) {
    Grid grid({20, 20, 20}, Boundary::pec());
    grid.faces[turn % 3] = Boundary::periodic();
    grid.faces[(turn + 1) % 3] = Boundary::pmc();
    grid.method = turn < 3 || device.is_gpu() ? Method::automatic : Method::blocked;
    Simulation whole(device, grid);
    Simulation in_parts(device, grid);
    for (const Component component : electric) {
      std::vector<float> all(8000, 1);
      for (const Box& box : {Box{{0, 0, 0}, {9, 12, 7}}, Box{{5, 6, 4}, {20, 20, 20}},
                             Box{{19, 19, 19}, {20, 20, 20}}}) {
        const Index size = {box.end.x - box.begin.x, box.end.y - box.begin.y,
                            box.end.z - box.begin.z};
        const std::vector<float> part = ramp(size.x * size.y * size.z, 1.5);
        for (std::int64_t i = 0; i < size.x * size.y * size.z; ++i) {
          all[((box.begin.x + i / size.z / size.y) * 20 + box.begin.y + i / size.z % size.y) * 20 +
              box.begin.z + i % size.z] = part[i];
        }
        in_parts.set_permittivity(component, box, uploaded(part).view());
      }
      whole.set_permittivity(component, all);
    }
    for (Simulation* simulation : {&whole, &in_parts}) {
      simulation->add_source({Component::ey, Box::at({16, 17, 15}), gaussian_pulse(0.05, 4)});
      simulation->run(60);
    }
    EXPECT_EQ(peak_error(all_fields(in_parts), all_fields(whole)), 0) << turn;
  }
}

TEST_F(PermittivityBoxes, MayBeLargerThanTheStagingMemory) {
  const Grid grid({1200, 1000, 1});
  const Box box = {{30, 20, 0}, {1150, 990, 1}};
  const std::vector<float> values = ramp(std::size_t{1120} * 970, 2);
  Simulation simulation(device, grid);
  simulation.set_permittivity(Component::ex, box, values);
  EXPECT_LT(peak_error(simulation.permittivity(Component::ex, box).values, values), 2e-7);
  EXPECT_FLOAT_EQ(simulation.permittivity(Component::ex, Box::at({31, 19, 0})).values[0], 1);
}

TEST_F(PermittivityBoxes, OutlastANewAverageOfTheDrawing) {
  const Grid grid({30, 30, 1}, Boundary::pml(4));
  Simulation simulation(device, grid);
  simulation.draw({{Sphere{{15, 15}, 6.3}, {2, 0, {Pole::lorentz(2, 0.2, 0.01)}}}});
  const Box box = {{5, 5, 0}, {15, 15, 1}};
  const std::vector<float> values = ramp(100, 4);
  simulation.set_permittivity(Component::ex, box, values);
  const Box rest = {{15, 5, 0}, {25, 25, 1}};
  const std::vector<float> before = simulation.permittivity(Component::ex, rest).values;
  simulation.add_source({Component::ex, Box::at({8, 20, 0}), gaussian_pulse(0.05, 30)});
  EXPECT_NE(simulation.permittivity(Component::ex, rest).values, before);
  EXPECT_LT(peak_error(simulation.permittivity(Component::ex, box).values, values), 2e-7);
}

TEST_F(PermittivityBoxes, LeaveNoTraceOnceTheyAreCovered) {
  const ScratchFolder folder;
  const Grid grid({60, 50, 1});
  const Box box = {{10, 10, 0}, {50, 45, 1}};
  const auto scene = [&] {
    Simulation simulation(device, grid);
    simulation.add_source({Component::ez, Box::at({25, 25, 0}), gaussian_pulse(0.05, 20)});
    return simulation;
  };
  Simulation looped = scene();
  const double time_step = looped.time_step();
  looped.set_permittivity(Component::ez, box, ramp(1400, 0.5));
  EXPECT_LT(looped.time_step(), 0.75 * time_step);
  looped.set_permittivity(Component::ez, box, ramp(1400, 900));
  EXPECT_TRUE(throws("invalid-argument", "in the permittivities of Ez", [&] { looped.run(1); }));
  std::vector<float> last = ramp(1400, 2);
  looped.set_permittivity(Component::ez, box, uploaded(last).view());
  EXPECT_EQ(looped.time_step(), time_step);
  looped.run(10);
  looped.save_checkpoint(folder / "saved");

  Simulation resumed = scene();
  resumed.set_permittivity(Component::ez, box, last);
  resumed.load_checkpoint(folder / "saved");
  EXPECT_EQ(resumed.steps_done(), 10);
  last.back() += 1e-3F;
  resumed.set_permittivity(Component::ez, box, uploaded(last).view());
  EXPECT_TRUE(throws("invalid-argument", "differs in its materials",
                     [&] { resumed.load_checkpoint(folder / "saved"); }));
}

TEST_F(PermittivityBoxes, MayBeZeroOnAWallAsTheyAreRead) {
  const Grid grid({12, 10, 8}, Boundary::pec());
  Simulation drawn(device, grid);
  Simulation copied(device, grid);
  drawn.draw({{Sphere{grid.centre(), 3}, 4.0}}, 2.0);
  for (const Component component : electric) {
    std::vector<float> values = drawn.permittivity(component, grid.all()).values;
    ASSERT_EQ(values[0], 0);
    copied.set_permittivity(component, uploaded(values).view());
    const std::vector<float> read = copied.permittivity(component, grid.all()).values;
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_FLOAT_EQ(read[i], values[i]);
    values.back() = 0;
    EXPECT_TRUE(throws("invalid-argument", "is 0 at (11, 9, 7)",
                       [&] { copied.set_permittivity(component, values); }));
  }
  EXPECT_EQ(copied.time_step(), drawn.time_step());
}

TEST_F(PermittivityBoxes, AreRefusedByCellAndChangeNothing) {
  Grid grid({200, 100, 1});
  grid.time_step = 0.6;
  Simulation simulation(device, grid);
  const Box box = {{10, 20, 0}, {110, 90, 1}};
  const std::vector<float> before = simulation.permittivity(Component::ez, box).values;
  const std::pair<float, const char*> cases[] = {
      {NAN, "is nan at (109, 88, 0), and must be finite and positive"},
      {HUGE_VALF, "is inf at (109, 88, 0)"},
      {0, "is 0 at (109, 88, 0)"},
      {0.5, "is 0.5 at (109, 88, 0), which puts the time step of 0.6 past the Courant limit"}};
  for (const auto& [value, message] : cases) {
    std::vector<float> values(7000, 2);
    values[6998] = value;
    EXPECT_TRUE(throws("invalid-argument", message, [&] {
      simulation.set_permittivity(Component::ez, box, uploaded(values).view());
    }));
  }
  EXPECT_TRUE(throws("invalid-argument", "has 3 values, and its region of (100, 70, 1) has 7000",
                     [&] { simulation.set_permittivity(Component::ez, box, ramp(3, 1)); }));
  EXPECT_TRUE(throws("invalid-argument", "leaves the grid", [&] {
    simulation.set_permittivity(Component::ez, Box::at({200, 0, 0}), ramp(1, 1));
  }));
  EXPECT_EQ(simulation.permittivity(Component::ez, box).values, before);
}

}  // namespace
}  // namespace fdtdk::test

// What would give a wrong S in silence.

#include "kernels/device_test.hpp"
#include "kernels/fdtd/ports/guides.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

Simulation drawn_in_oxide(const Device& device, const std::vector<Object>& objects) {
  Simulation simulation(device, junction_grid());
  simulation.draw(objects, oxide);
  return simulation;
}

Plane plane_at(double x, double width = unbounded) {
  return cross_section(junction_grid(), Axis::x, {x, 1.6, 0}, {0, width, 0});
}

testing::AssertionResult is_refused(const std::string& phrase, const std::function<void()>& work) {
  return throws("invalid-argument", phrase, work);
}

testing::AssertionResult is_refused(const std::string& phrase, Simulation& simulation,
                                    const Port& port) {
  return is_refused(phrase, [&] { simulation.add_port(port, telecom_band(3)); });
}

using Ports = DeviceTest;

TEST_F(Ports, ThatAreBadlyGivenAreRefusedByName) {
  Simulation simulation = drawn_in_oxide(device, {guide_along_x(1.6)});
  EXPECT_TRUE(
      is_refused("port 'a' lies at x = 0.2, within the PML", simulation, {"a", plane_at(0.2)}));
  EXPECT_TRUE(is_refused("port 'a' lies at x = 0.44, within two cells of a PML", simulation,
                         {"a", plane_at(0.44)}));
  EXPECT_TRUE(is_refused("port 'a' lies wholly within a PML", simulation,
                         {"a", cross_section(junction_grid(), Axis::x, {1, 0.1, 0}, {0, 0.2, 0})}));
  EXPECT_TRUE(is_refused("port 'a@1' needs a name", simulation, {"a@1", plane_at(1)}));
  EXPECT_TRUE(
      is_refused("port 'a' must face", simulation, {"a", plane_at(1), {}, 1, Direction::both}));
  EXPECT_TRUE(is_refused("port 'a' has no guided mode 2 with E along z", simulation,
                         {"a", plane_at(1), Component::ez, 3}));
  EXPECT_TRUE(is_refused("port 'a' has no frequencies",
                         [&] { simulation.add_port({"a", plane_at(1)}, {}); }));
  EXPECT_TRUE(is_refused("cells a wavelength along x",
                         [&] { simulation.add_port({"a", plane_at(1)}, {2.5}); }));
  EXPECT_TRUE(is_refused("has no ports", [&] { simulation.s_parameters(); }));

  const PortId port = simulation.add_port({"a", plane_at(1)}, telecom_band(3));
  EXPECT_EQ(port, PortId{0});
  EXPECT_TRUE(is_refused("already a port 'a'", simulation, {"a", plane_at(2)}));
  EXPECT_TRUE(is_refused("port 'a' has 1 modes, and so no number 1",
                         [&] { simulation.add_port_source({port, 1}); }));
  EXPECT_TRUE(
      is_refused("1 ports, and so no number 1", [&] { simulation.add_port_source({PortId{1}}); }));
  EXPECT_TRUE(is_refused("so none at 0.9", [&] { simulation.modes(port, 0.9); }));
  EXPECT_TRUE(is_refused("'b' is none of the ports' modes: a@0",
                         [&] { simulation.s_parameters({{"b"}}); }));
  EXPECT_TRUE(is_refused("name 'a@0' twice", [&] { simulation.s_parameters({{"a", "a@0"}}); }));
  simulation.add_port({"b", plane_at(2)}, {telecom});
  EXPECT_TRUE(
      is_refused("'a' and 'b' have different frequencies", [&] { simulation.s_parameters(); }));
}

TEST_F(Ports, NeedOneWholeStraightGuide) {
  Simulation empty = drawn_in_oxide(device, {});
  EXPECT_TRUE(
      is_refused("port 'a' has no guided mode at the frequency", empty, {"a", plane_at(1)}));
  Simulation on_substrate =
      drawn_in_oxide(device, {guide_along_x(1.6), guide_along_x(0, 1.2, silicon)});
  EXPECT_TRUE(is_refused("must be above 3.476", on_substrate, {"a", plane_at(1)}));
  Simulation near_cutoff = drawn_in_oxide(device, {guide_along_x(1.6, 0.33)});
  EXPECT_TRUE(is_refused("port 'a' has no guided mode 1", [&] {
    near_cutoff.add_port({"a", plane_at(1), Component::ez, 2}, {0.5, 1.0});
  }));
  Simulation pair = drawn_in_oxide(device, {guide_along_x(1.15), guide_along_x(2.05)});
  EXPECT_TRUE(is_refused("port 'a' covers 2 guides", pair, {"a", plane_at(1)}));
  EXPECT_NO_THROW(pair.add_port({"a", plane_at(1), {}, 2}, telecom_band(3)));
  Simulation unlike = drawn_in_oxide(device, {guide_along_x(0.7, 0.2), guide_along_x(1.8)});
  EXPECT_TRUE(is_refused("port 'a' covers another guide", unlike, {"a", plane_at(1)}));
  Simulation hollow(device, Grid({40, 10, 10}, Boundary::pec(), 0.04));
  EXPECT_TRUE(is_refused("it is cut off", hollow, {"a", hollow.grid().plane(Axis::x, 0.8)}));
  Simulation slanted =
      drawn_in_oxide(device, {{Prism{{{-1, 1.2}, {4, 1.45}, {4, 1.95}, {-1, 1.7}}}, film}});
  EXPECT_TRUE(is_refused("the guide at port 'a' changes along x", slanted, {"a", plane_at(1)}));
}

TEST_F(Ports, TakeOnlyWidthsThatGiveTheRightTransmission) {
  for (const Component polarisation : {Component::ez, Component::ey}) {
    Simulation simulation = drawn_in_oxide(device, {guide_along_x(1.6, 0.3)});
    double width = 0.64;
    while (is_refused("port 'a' is too narrow for its mode 0", simulation,
                      {"a", plane_at(0.6, width), polarisation}))
      width += 0.08;
    EXPECT_GT(width, 0.9);
    EXPECT_LT(width, 2);
    simulation.add_port({"b", plane_at(2.6, width), polarisation}, telecom_band(3));
    for (const std::complex<double> passed : simulation.s_parameters({{"a"}}).value()("b", "a"))
      EXPECT_NEAR(std::norm(passed), 1, 1e-3);
  }
}

TEST_F(Ports, RefuseAGuideThatEndsAndAPortThatFacesAway) {
  Simulation cut = drawn_in_oxide(device, {{Block{{1.6, 1.6, 0}, {2.2, 0.5, 1}}, film}});
  cut.add_port({"a", plane_at(0.8)}, telecom_band(3));
  cut.add_port({"b", plane_at(2.4)}, telecom_band(3));
  EXPECT_TRUE(
      is_refused("times its amplitude comes in through 'b@0'", [&] { cut.s_parameters(); }));

  Simulation lopsided =
      drawn_in_oxide(device, {guide_along_x(1.6), {Cylinder{{1, 1.6, 0}, 0.1}, oxide}});
  lopsided.add_port({"a", plane_at(0.6)}, telecom_band(3));
  lopsided.add_port({"b", plane_at(1.4)}, telecom_band(3));
  EXPECT_TRUE(
      is_refused("port 'b' faces forward along x", [&] { lopsided.s_parameters({{"b"}}); }));
}

TEST_F(Ports, GiveUpWhereTheEnergyDoesNotFall) {
  Grid walled({60, 1, 1}, Boundary::pml(), 0.05);
  walled.faces[0] = Boundary::pec();
  Simulation closed(device, walled);
  closed.add_port({"a", walled.plane(Axis::x, 1)}, {telecom});
  EXPECT_TRUE(is_refused("the run from 'a@0' has not decayed", [&] { closed.s_parameters(); }));
}

TEST_F(Ports, CoverABandOfTwentyToOne) {
  const Grid line({80, 1, 1}, Boundary::pml(), 0.01);
  Simulation simulation(device, line);
  simulation.add_port({"a", line.plane(Axis::x, 0.2), Component::ez}, {0.1, 1, 2});
  simulation.add_port({"b", line.plane(Axis::x, 0.6), Component::ez}, {0.1, 1, 2});
  for (const std::complex<double> through : simulation.s_parameters().value()("b", "a"))
    EXPECT_NEAR(std::norm(through), 1, 1e-3);
}

TEST_F(Ports, NeedADecayedRunAndASourceAtEachFrequency) {
  Simulation simulation = drawn_in_oxide(device, {guide_along_x(1.6)});
  const PortId port = simulation.add_port({"a", plane_at(1)}, {0.5, 0.7});
  SParameterOptions options;
  options.most_steps = 600;
  EXPECT_TRUE(is_refused("the run from 'a@0' has not decayed: after 600 steps",
                         [&] { simulation.s_parameters(options); }));
  EXPECT_TRUE(is_refused("port 'b' would miss the 600 steps", simulation, {"b", plane_at(2)}));
  simulation.reset();
  EXPECT_TRUE(is_refused("holds no frequency of port 'a'",
                         [&] { simulation.add_port_source({port, 0, gaussian_pulse(1.55, 5)}); }));
  simulation.add_port_source({port, 0, gaussian_pulse(0.7, 5)});
  simulation.run(10);
  EXPECT_TRUE(is_refused("port 'a' has the frequency 0.5, at which no source",
                         [&] { simulation.result(port); }));
}

}  // namespace
}  // namespace fdtdk::test

#include <string>

#include "kernels/device_test.hpp"
#include "kernels/fdtd/random_scene.hpp"
#include "kernels/fdtd/stored_scenes.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

using Checkpoints = DeviceTest;

std::string stored_file(const std::string& name) {
  return FDTDK_TEST_DATA_DIR "/checkpoints/" + name + ".checkpoint";
}

TEST_F(Checkpoints, RefuseAnotherWaveformUnlessItDiffersOnlyLater) {
  const ScratchFolder folder;
  const auto scene = [&](const Waveform& waveform) {
    Simulation simulation(device, Grid({100, 1, 1}, Boundary::pml(10), 0.025));
    simulation.add_source({Component::ey, Box::at({30, 0, 0}), continuous_wave(0.5)});
    simulation.add_source({Component::ez, Box::at({40, 0, 0}), waveform});
    return simulation;
  };
  const Waveform pulse = gaussian_pulse(1 / 1.55, 3);
  Simulation saved = scene(pulse);
  for (const int steps : {3, 600}) {
    saved.run(steps);
    saved.save_checkpoint(folder / "saved");
    const Waveform others[] = {
        gaussian_pulse(1 / 1.31, 3), gaussian_pulse(1 / 1.5501, 3), gaussian_pulse(1 / 1.55, 3.01),
        [=](double time) { return -pulse(time); }, continuous_wave(1 / 1.55)};
    for (const Waveform& other : others) {
      Simulation simulation = scene(other);
      EXPECT_TRUE(throws("invalid-argument", "differs in the waveform of source 1",
                         [&] { simulation.load_checkpoint(folder / "saved"); }));
      EXPECT_EQ(simulation.steps_done(), 0);
    }
  }
  const Waveform cut_short = [=](double time) { return time < 16 ? (1 + 1e-15) * pulse(time) : 0; };
  Simulation resumed = scene(cut_short);
  Simulation whole = scene(cut_short);
  resumed.load_checkpoint(folder / "saved");
  resumed.run(200);
  whole.run(803);
  EXPECT_LT(peak_error(all_fields(resumed), all_fields(whole)), 1e-6);
}

TEST_F(Checkpoints, OfVersion1OpenWholeAlsoWithDrawnPoles) {
  struct Case {
    const char* name;
    StoredScene scene;
    Index inside;
    float field, next_field, probe;  ///< As the release that wrote it gave them.
  };
  const Case cases[] = {{"version-1-metals",
                         StoredScene::metals,
                         {13, 5, 0},
                         0.061380744F,
                         0.0628020242F,
                         -0.785853863F},
                        {"version-1-dielectric",
                         StoredScene::dielectric,
                         {15, 10, 0},
                         -0.187669605F,
                         -0.18443808F,
                         -0.894135833F},
                        {"version-1-periodic",
                         StoredScene::periodic,
                         {15, 19, 0},
                         -0.0716332272F,
                         -0.0690933466F,
                         -0.887633681F}};
  for (const Case& item : cases) {
    Simulation stored = stored_scene(device, item.scene);
    stored.load_checkpoint(stored_file(item.name));
    const auto field = [&] { return stored.field(Component::ey, Box::at(item.inside)).values[0]; };
    EXPECT_EQ(stored.steps_done(), stored_steps);
    EXPECT_EQ(field(), item.field);
    EXPECT_EQ(stored.result(RecordingId{0}).values.values.back(), item.probe);
    stored.run(1);  // which takes the cell's oscillator
    EXPECT_NEAR(field(), item.next_field, 1e-5) << item.name;
    if (item.scene == StoredScene::periodic) continue;  // It now has the whole object.

    // Only the cells at an object's rim have other materials since.
    Simulation whole = stored_scene(device, item.scene);
    whole.run(stored_steps + 600);
    stored.run(599);
    EXPECT_LT(peak_error(stored.result(RecordingId{0}).values.values,
                         whole.result(RecordingId{0}).values.values),
              0.1)
        << item.name;
  }
}

// A cylinder's rim is averaged otherwise today, so the figures are from unbroken runs of the
// versions that wrote the files.
TEST_F(Checkpoints, OfVersions2And3GoOnInThePermittivitiesTheyBeganIn) {
  struct Case {
    const char* name;
    StoredScene scene;
    double power, energy, field_at_rim;
  };
  const ScratchFolder folder;
  for (const Case& item :
       {Case{"version-2-stabilised", StoredScene::stabilised, 0.2155732, 1.787629e-4, 0.03595887},
        Case{"version-3-decimated", StoredScene::decimated, 0.2750896, 0.03794109, 0.2937005}}) {
    Simulation first = stored_scene(device, item.scene);
    first.load_checkpoint(stored_file(item.name));
    first.run(40);
    first.save_checkpoint(folder / "saved");
    Simulation stored = stored_scene(device, item.scene);
    stored.load_checkpoint(folder / "saved");
    stored.run(60);
    EXPECT_NEAR(stored.result(FluxId{0}).power()[1] / item.power, 1, 1e-4) << item.name;
    EXPECT_NEAR(stored.energy(stored.grid().all()) / item.energy, 1, 1e-4) << item.name;
    EXPECT_NEAR(stored.field(Component::ey, Box::at({18, 13, 0})).values[0] / item.field_at_rim, 1,
                1e-4);
  }
}

TEST_F(Checkpoints, OfVersion4GoOnAsAnUnbrokenRun) {
  Simulation stored = stored_scene(device, StoredScene::decimated);
  stored.load_checkpoint(stored_file("version-3-decimated"));
  stored.load_checkpoint(stored_file("version-4-decimated"));
  stored.run(100);
  Simulation whole = stored_scene(device, StoredScene::decimated);
  whole.run(stored_steps + 100);
  EXPECT_LT(peak_error(all_fields(stored), all_fields(whole)), 1e-4);
  EXPECT_NEAR(stored.result(FluxId{0}).power()[1] / whole.result(FluxId{0}).power()[1], 1, 1e-4);
}

TEST_F(Checkpoints, OfVersion5KeepWhatTheirTransformsHaveCarried) {
  Simulation stored = stored_scene(device, StoredScene::carried);
  stored.load_checkpoint(stored_file("version-5-carried"));
  stored.run(100);
  Simulation whole = stored_scene(device, StoredScene::carried);
  whole.run(long_stored_steps + 100);
  EXPECT_NEAR(stored.result(FluxId{0}).power()[1] / whole.result(FluxId{0}).power()[1], 1, 1e-4);
}

TEST_F(Checkpoints, OfTheStabilisedUpdateGiveTheSameBits) {
  const ScratchFolder folder;
  Simulation whole = stored_scene(device, StoredScene::stabilised);
  whole.run(111);
  whole.save_checkpoint(folder / "saved");
  whole.run(150);
  Simulation resumed = stored_scene(device, StoredScene::stabilised);
  resumed.load_checkpoint(folder / "saved");
  resumed.run(150);
  EXPECT_EQ(peak_error(all_fields(resumed), all_fields(whole)), 0);
}

}  // namespace
}  // namespace fdtdk::test

// The rules of doctor, on machines that no test can set up.

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "doctor/redact.hpp"
#include "doctor/rules.hpp"

namespace fdtdk::doctor {
namespace {

const compat::Tables& tables = compat::Tables::builtin();
using Via = DriverLibrary::Via;

Facts machine_with(const char* driver, Version cuda, const char* gpu, int sm) {
  Facts facts;
  facts.driver.kernel_module = DriverVersion::parse(driver);
  facts.driver.libcuda = {"/usr/lib64/libcuda.so.1", Via::cache, facts.driver.kernel_module};
  facts.driver.probe.cuda = cuda;
  facts.driver.probe.init_result = 0;
  facts.driver.probe.gpus = {{gpu, sm, 0, ""}};
  return facts;
}

void install(Facts& facts, Version release) {
  InstalledToolkit toolkit;
  toolkit.root = "/sw/cuda";
  toolkit.nvcc = facts.nvcc_on_path = "/sw/cuda/bin/nvcc";
  toolkit.ptxas = toolkit.fatbinary = toolkit.include = "/sw/cuda/part";
  toolkit.release = toolkit.ptxas_release = release;
  facts.toolkits.push_back(toolkit);
}

void fail_to_start(Facts& facts, const char* library, int code) {
  facts.driver.libcuda->version = DriverVersion::parse(library);
  facts.driver.probe.init_result = code;
  facts.driver.probe.gpus.clear();
}

void expect_first(const Facts& facts, const std::vector<std::string>& phrases,
                  const std::string& absent = "no such phrase") {
  const std::string text = to_string(diagnose(tables, facts).at(0));
  for (const std::string& phrase : phrases) EXPECT_TRUE(contains(text, phrase)) << phrase << text;
  EXPECT_FALSE(contains(text, absent)) << text;
}

TEST(Doctor, NvidiaSmisVersionIsNoToolkit) {
  expect_first(machine_with("535.104.05", {12, 2}, "A100", 80),
               {"info[toolkit-not-found]", "CUDA Version: 12.2", "cuda-nvcc=12.2"});
  expect_first(machine_with("580.65.06", {13, 0}, "V100", 70), {"cuda-nvcc=12.9"});
}

TEST(Doctor, ADriverUpdatedWithoutAReboot) {
  Facts facts = machine_with("535.104.05", {12, 4}, "A100", 80);
  fail_to_start(facts, "550.54.15", 803);
  expect_first(facts, {"error[driver-mismatch]", "libcuda 550.54.15", "module is 535.104.05",
                       "fix: without root, unpack the libraries of driver 535.104.05", "reboot"});
  EXPECT_EQ(facts.usable_driver(tables)->cuda, (Version{12, 2}));
}

TEST(Doctor, AContainersCompatibilityLibraryOnAGeForce) {
  Facts facts = machine_with("535.104.05", {12, 4}, "GeForce RTX 3090", 86);
  facts.driver.hidden = facts.driver.libcuda;
  fail_to_start(facts, "550.54.15", 804);
  facts.driver.libcuda->path = "/usr/local/cuda/compat/libcuda.so.1";
  expect_first(facts, {"(804)", "LD_PRELOAD=/usr/lib64/libcuda.so.1"}, "reboot");
}

TEST(Doctor, AContainerWithoutTheDriversLibraries) {
  Facts facts;
  facts.driver.kernel_module = DriverVersion::parse("550.54.15");
  expect_first(facts, {"warning[runtime-library-missing]", "--gpus all"});
  facts.driver.has_device_files = true;
  expect_first(facts, {"error[runtime-library-missing]"});
}

TEST(Doctor, ACardUnderNouveau) {
  Facts facts;
  facts.driver.card_drivers = {"nouveau"};
  expect_first(facts, {"warning[no-gpu]", "nouveau drives it", "580 for Volta"});
}

TEST(Doctor, NoFixNamesADriverThatHasDroppedTheGpu) {
  Facts facts = machine_with("470.57.02", {11, 4}, "Tesla K80", 37);
  install(facts, {11, 8});
  expect_first(facts, {"warning[ptx-too-new]", "code=sm_37", "cuda@11.4"}, "520");
}

TEST(Doctor, OnlyADataCentreGpuIsOfferedForwardCompatibility) {
  Facts facts = machine_with("535.104.05", {12, 2}, "NVIDIA A100", 80);
  install(facts, {13, 0});
  expect_first(facts, {"error[driver-too-old]", "cuda-nvcc=12.2", "cuda-compat-impl=590"});
  facts.driver.probe.gpus[0].name = "NVIDIA GeForce RTX 3090";
  expect_first(facts, {"driver 580.65.06"}, "cuda-compat");
}

TEST(Doctor, ForwardCompatibilityNeedsABranchThatNvidiaSupportsItOn) {
  Facts facts = machine_with("545.23.06", {12, 3}, "NVIDIA A100", 80);
  install(facts, {13, 0});
  expect_first(facts, {"error[driver-too-old]", "driver 580.65.06"}, "cuda-compat");
}

TEST(Doctor, AToolkitOlderThanTheGpu) {
  Facts facts = machine_with("550.54.15", {12, 4}, "H100", 90);
  install(facts, {11, 7});
  expect_first(facts, {"error[arch-unknown-to-toolkit]", "needs 11.8", "-arch=sm_86, whose PTX"});
  facts.driver.probe.gpus = {{"L40", 89, 0, ""}};
  expect_first(facts, {"warning[arch-unknown-to-toolkit]", "runs on this GPU too"});
}

TEST(Doctor, WhatIsNewerThanTheTablesIsNoError) {
  Facts facts = machine_with("900.10", {40, 0}, "Z100", 190);
  install(facts, {40, 0});
  facts.toolkits[0].targets = {190};
  EXPECT_TRUE(diagnose(tables, facts).empty());
  facts.toolkits.clear();
  expect_first(facts, {"info[toolkit-not-found]"});
}

TEST(Doctor, RedactionSparesWordsThatOnlyHoldAShortName) {
  const Identity identity{{"/u/li/"}, {"li", "root"}, {"n1.example.org"}};
  EXPECT_EQ(redact("/u/li/lib /u/lisa /data/Li-2 as root on n1.example.org, n1", identity),
            "~/lib /u/lisa /data/USER-2 as root on HOST, HOST");
  EXPECT_EQ(redact("X=GPU-8932f937,GPU-11aa", identity), "X=GPU-UUID,GPU-UUID");
}

}  // namespace
}  // namespace fdtdk::doctor

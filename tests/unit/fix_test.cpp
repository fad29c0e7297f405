#include <gtest/gtest.h>

#include <random>

#include "binary/write/ptx_edit.hpp"
#include "fix/apply/ptxas.hpp"
#include "fix/output/record.hpp"
#include "fix/plan/file_fix.hpp"
#include "unit/sketch.hpp"

namespace fdtdk::test {
namespace {

using Words = std::vector<std::string>;

const compat::Tables& builtin_tables() {
  return compat::Tables::builtin();
}

compat::Target target(const std::string& text) {
  return compat::parse_target(builtin_tables(), text, "", compat::Os::linux_os);
}

std::vector<fix::Assembler> assemblers(const Words& releases) {
  std::vector<fix::Assembler> all;
  for (const std::string& release : releases) all.push_back({*Version::parse(release), "ptxas"});
  return all;
}

/// The module once it is fixed in a dry run, and what was done.
std::pair<DeviceCode, std::string> fix(DeviceCode code, const std::vector<compat::Target>& targets,
                                       const Words& ptxas, fix::Wishes wishes = {}) {
  const fix::ModuleFixer fixer(builtin_tables(), targets, assemblers(ptxas), wishes);
  fix::FileFix fix(fixer, code, sketched_kernels, {});
  for (fix::Task& task : fix.tasks()) fixer.fix(task, fix::apply_dry);
  Words actions;
  for (const fix::Piece* piece : fix.changed_pieces()) {
    code.modules[piece->module.offset - 1] = piece->module;
    for (const fix::Step& step : piece->steps) actions.push_back(step.action);
  }
  return {code, join(actions, " ")};
}

std::string plan(const std::string& module, const std::string& on, const Words& ptxas,
                 fix::Wishes wishes = {}) {
  return fix(sketch({module}), {target(on)}, ptxas, wishes).second;
}

TEST(FixPlan, DropsHidingPtxRatherThanLowerItUnverified) {
  EXPECT_EQ(plan("compute_80/9.2 compute_80/8.0", "H100@580", {}, {false, true}), "drop-image");
  EXPECT_EQ(plan("compute_80/9.2", "H100@580", {}, {false, true}), "lower");
  EXPECT_EQ(plan("compute_80/9.2", "H100@580", {}), "");
}

TEST(FixPlan, KeepsPtxThatAnotherGpuNeeds) {
  EXPECT_EQ(plan("compute_80/9.2 compute_75/8.0", "H100@580", {}), "drop-image");
  EXPECT_EQ(plan("sm_75/13.0 sm_80/13.0 compute_75/9.0", "A100@535", {"13.0"}), "lower drop-image");
  EXPECT_EQ(plan("sm_80/13.0 compute_86/8.0", "A10@535", {"12.4"}), "assemble");
}

TEST(FixPlan, TakesTheMostSpecificPtx) {
  const auto fixed =
      fix(sketch({"compute_90/9.2 compute_90a/9.2"}), {target("H100@580")}, {"13.2"});
  EXPECT_EQ(arch_name(fixed.first.modules[0].images.back()), "sm_90a");
}

TEST(FixPlan, SassDoesNotHideBetterPtxFromAnotherGpu) {
  EXPECT_EQ(plan("compute_80/9.2 compute_89/9.2", "A100@580", {"13.2"}), "lower");
}

TEST(FixPlan, WhateverRanStillRunsAndASecondRunDoesNothing) {
  const Words images = {"sm_70/11.8",      "sm_80/12.4",       "sm_80/13.2",
                        "sm_86/12.9+zstd", "sm_90a/13.0+zstd", "compute_70/7.8",
                        "compute_75/8.8",  "compute_80/8.4",   "compute_80/9.2+zstd",
                        "compute_90a/9.0", "compute_100f/8.8"};
  std::vector<compat::Target> all;
  for (const std::string gpu : {"V100@", "T4@", "A100@", "A10@", "L4@", "H100@", "B200@"}) {
    for (const char* driver : {"470", "525", "550", "570", "580", "595"})
      all.push_back(target(gpu + driver));
  }
  std::mt19937 random(7);
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  int changed = 0;
  for (int round = 0; round < 60; ++round) {
    const std::string module = join({pick(images), pick(images), pick(images)}, " ");
    const std::vector<compat::Target> targets = {pick(all), pick(all)};
    const Words ptxas = {"11.8", pick(Words{"12.4", "12.9", "13.2"})};
    const fix::Wishes wishes{round % 2 == 0, false};
    const DeviceCode before = sketch({module});
    const auto [after, actions] = fix(before, targets, ptxas, wishes);
    changed += actions.empty() ? 0 : 1;
    const compat::FileCheck old_check(builtin_tables(), before, sketched_kernels);
    const compat::FileCheck new_check(builtin_tables(), after, sketched_kernels);
    for (const compat::Target& other : all) {
      EXPECT_GE(new_check.on(other).runs(), old_check.on(other).runs())
          << module << ": " << actions << ", on " << describe(other);
    }
    EXPECT_EQ(fix(after, targets, ptxas, wishes).second, "") << module << ": " << actions;
  }
  EXPECT_GE(changed, 20);
}

TEST(LinkedByDriver, SassMustNotBeNewerThanTheDriver) {
  DeviceCode code = sketch({"sm_80/13.2", "compute_80/9.0", "sm_90/13.2"});
  code.modules[0].role = Role::linked;
  code.modules[1].role = code.modules[2].role = Role::relocatable;
  EXPECT_EQ(brief(assess(code, "H100@580")), "fails 209 driver-too-old");
  EXPECT_EQ(brief(assess(code, "H100@595")), "jit");
}

TEST(PtxEdit, DropsOnlyTheNamedPragmasAndMovesNoLine) {
  std::string text =
      "// .pragma \"hint\";\n.pragma \"hint 7\";\r\n.pragma \"nounroll\",\n\"hint\";\n"
      ".pragma \"hinted\"; .file 1 \".pragma\"";
  EXPECT_EQ(binary::drop_ptx_pragmas(text, {"hint", "other"}), std::set<std::string>{"hint"});
  EXPECT_EQ(
      text,
      "// .pragma \"hint\";\n\r\n.pragma \"nounroll\";\n\n.pragma \"hinted\"; .file 1 \".pragma\"");
}

TEST(PtxasOptions, OnlyKnownOnesPass) {
  const auto options = fix::parse_ptxas_options(" -O1  --fmad false -v -maxrregcount=32 -O 2 -o x");
  EXPECT_EQ(options.arguments, (Words{"-O1", "--fmad=false", "-maxrregcount=32", "-O=2"}));
  EXPECT_EQ(options.unknown, "-o");
}

TEST(Record, HashesAsWheelsDo) {
  const auto line_for = [](const std::string& content) {
    return fix::update_record("\"a,\"\"b\",md5=x,1\r\nc,,\n", [&](const std::string& path) {
      return path == "a,\"b" ? std::optional(binary::Region(binary::own_bytes(content)))
                             : std::nullopt;
    });
  };
  // The examples of FIPS 180-2, whose second needs a block of padding alone.
  EXPECT_EQ(line_for("abc"),
            "\"a,\"\"b\",sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3\r\nc,,\n");
  EXPECT_EQ(line_for("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "\"a,\"\"b\",sha256=JI1qYdIGOLjlwCaTDD5gOaM85Flk_yFn9uzt1BnbBsE,56\r\nc,,\n");
}

}  // namespace
}  // namespace fdtdk::test

#include <gtest/gtest.h>

#include <fstream>

#include "base/text.hpp"
#include "run/make_rules.hpp"
#include "run/stand_in/enforce.hpp"
#include "system/scratch.hpp"

namespace fdtdk::run {
namespace {

// Driver 535 compiles the PTX of CUDA 12.0, and not that of 12.9. Driver 580 compiles both.
Rules rules_for(const std::string& release,
                const std::vector<std::string>& gpus = {"V100@535", "A100@535", "H100@580"}) {
  const compat::Tables& tables = compat::Tables::builtin();
  std::vector<compat::Target> targets;
  targets.reserve(gpus.size());
  for (const std::string& gpu : gpus)
    targets.push_back(compat::parse_target(tables, gpu, "", compat::Os::linux_os));
  Choice choice;
  choice.release = release;
  choice.host_compiler = "/opt/g++-12";
  choice.targets = {"50", "52", "60", "70", "72", "75", "80", "86", "89", "90", "90a"};
  choice.sass = {"70", "80", "90"};
  choice.ptx = {"90"};
  return make_rules(tables, targets, choice);
}

struct Enforced {
  std::string line, notes;
};

Enforced enforced(const Rules& rules, const std::string& line) {
  NvccCommand command = NvccCommand::parse(split_words(line));
  const std::string notes = join(enforce_plan(rules, command), "\n");
  if (command.value_of("-ccbin") == rules.host_compiler) command.remove({"-ccbin"});
  command.remove({"-Wno-deprecated-gpu-targets"});
  return {join(command.words(), " "), notes};
}

// The code of each -gencode that was written, or "as it was".
std::string codes(const Rules& rules, const std::string& line) {
  const std::string result = enforced(rules, line).line;
  if (result == join(split_words(line), " ")) return "as it was";
  std::vector<std::string> found;
  for (const NvccArgument& argument : NvccCommand::parse(split_words(result)).arguments) {
    if (argument.name == "-gencode" || argument.name == "-arch")
      found.push_back(argument.value.substr(argument.value.rfind('=') + 1));
  }
  return join(found, " ");
}

TEST(StandIn, CompletesOrReplacesArchitectures) {
  const std::string plan = "sm_70 sm_80 sm_90 compute_90";
  const std::pair<const char*, std::string> cases[] = {
      {"", plan},
      {"-arch=native", plan},
      {"-arch=sm_35", plan},
      {"-arch sm_", plan},
      {"-gencode arch=compute_120,code=sm_120", plan},
      {"-arch=sm_75", "sm_75 compute_75 sm_70 sm_80"},
      {"-arch=sm_35 --gpu-architecture sm_70", "sm_70 compute_70 sm_80"},
      {"-arch=compute_70 -code=sm_70,sm_86", "sm_70 sm_86 sm_80 sm_90 compute_90"},
      {"--generate-code=arch=compute_80,code=[compute_80,sm_80]", "compute_80 sm_80 sm_70"},
      {R"(-gencode arch=compute_80,code=\"sm_80,compute_80\")", "sm_80 compute_80 sm_70"},
      {"-arch=sm_90a", "sm_90a compute_90a compute_90 sm_70 sm_80"},
      {"-arch=sm_72", "sm_72 compute_72 sm_70 sm_80"},
      {"-arch=all", "as it was"},
      {"-arch=all-major", "as it was"},
      {"-arch=sm_80 -gencode=arch=compute_70,code=sm_70", "as it was"},
      {"-Xptxas -arch=sm_70 -o -gencode", plan}};
  for (const auto& [flags, expected] : cases)
    EXPECT_EQ(codes(rules_for("12.9"), flags + std::string(" -c k.cu")), expected) << flags;
}

TEST(StandIn, CountsOnPtxOnlyWhereTheDriverCompilesIt) {
  EXPECT_EQ(codes(rules_for("12.0"), "-arch=sm_60 -c k.cu"), "as it was");
  EXPECT_EQ(codes(rules_for("12.9"), "-arch=sm_60 -c k.cu"), "sm_60 compute_60 sm_70 sm_80");
  EXPECT_EQ(codes(rules_for("12.0", {"A100"}), "-arch=sm_70 -c k.cu"), "sm_70 compute_70 sm_80");
}

TEST(StandIn, GivesTheDeviceLinkerSassForEveryGpu) {
  for (const char* step : {"-dc k.cu", "-rdc=true k.cu", "-dlink k.o", "k.o -o app"}) {
    EXPECT_EQ(codes(rules_for("12.0"), std::string("-arch=sm_70 ") + step),
              "sm_70 compute_70 sm_80 sm_90")
        << step;
  }
  const Enforced lto = enforced(rules_for("12.0"), "-arch=sm_70 -dc -dlto k.cu");
  EXPECT_TRUE(contains(lto.line, "code=lto_90") && !contains(lto.line, "-dlto")) << lto.line;
}

TEST(StandIn, KeepsOneArchitectureInAPtxFile) {
  const Rules rules = rules_for("12.0");
  EXPECT_EQ(codes(rules, "-ptx k.cu"), "compute_70");
  EXPECT_EQ(codes(rules, "-ptx -arch=sm_80 k.cu -o k.ptx"), "compute_70");
  EXPECT_EQ(codes(rules, "-ptx -arch=sm_80 k.cu -o k180.ptx"), "compute_70");
  EXPECT_EQ(codes(rules, "-ptx -arch=sm_80 k.cu -o k_80.ptx"), "as it was");
  EXPECT_EQ(codes(rules, "-ptx -arch=sm_60 k.cu"), "as it was");
  EXPECT_EQ(codes(rules, "-ptx -arch=sm_37 k.cu -o k_37.ptx"), "compute_70");
  EXPECT_EQ(codes(rules,
                  "-cubin -gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_80,code=sm_80 "
                  "k.cu"),
            "sm_70");
}

TEST(StandIn, SaysWhatItChanged) {
  const Rules rules = rules_for("12.9");
  EXPECT_EQ(enforced(rules, "-c k.cu").notes, "");
  EXPECT_EQ(enforced(rules, "-gencode arch=compute_35,code=sm_35 -arch=sm_80 -c k.cu").notes,
            "the project asks for sm_35 sm_80 compute_80: dropped sm_35, which CUDA 12.9 lacks; "
            "added sm_70 for V100");
  // As from -arch=sm_$(SM), with SM unset.
  EXPECT_EQ(enforced(rules, "-arch=sm_ -c k.cu").notes.rfind("the project asks for sm_: ", 0), 0U);
}

TEST(StandIn, DropsCompressionThatADriverCannotRead) {
  const std::string rest = "-arch=all -c k.cu";
  for (const char* flags : {"-compress-mode=size", "--compress-mode balance",
                            "-Xfatbin -compress-mode=size", "-Xfatbin=--compress-mode=size"}) {
    const std::string line = rest + " " + flags;
    EXPECT_EQ(enforced(rules_for("12.9"), line).line, rest) << flags;
    EXPECT_EQ(enforced(rules_for("12.9", {"A100@550.54.14"}), line).notes, "") << flags;
  }
  EXPECT_EQ(enforced(rules_for("12.9"), rest + " -Xfatbin=-compress-all,-compress-mode=size").line,
            rest + " -Xfatbin=-compress-all");
  EXPECT_EQ(enforced(rules_for("12.9"), rest + " -compress-mode=speed").notes, "");
  EXPECT_EQ(enforced(rules_for("12.0"), rest + " -compress-mode=speed").notes,
            "dropped -compress-mode=speed: CUDA 12.0 lacks it");
}

TEST(StandIn, ReplacesOnlyTheDefaultHostCompiler) {
  const Rules rules = rules_for("12.9");
  EXPECT_EQ(enforced(rules, "-ccbin g++ -c k.cu").notes, "replaced -ccbin g++ with /opt/g++-12");
  EXPECT_TRUE(contains(enforced(rules, "-ccbin mpicxx -c k.cu").line, "-ccbin mpicxx"));
}

TEST(StandIn, ReadsThePlanOfAnEarlierRelease) {
  const Rules rules = read_rules(FDTDK_TEST_DATA_DIR "/stand-in/plan-1.json");
  EXPECT_EQ(codes(rules, "-arch=sm_80 -c k.cu"), "sm_80 compute_80 sm_70");
}

TEST(StandIn, ReadsOptionsFilesThatMatter) {
  const std::string folder = system::make_unique_folder(system::temporary_folder(), "fdtdk-");
  std::ofstream(folder + "/flags") << "-DNAME=\"a b\"\r\n-arch=sm_35\n";
  std::ofstream(folder + "/includes") << "-I/a\n";
  const NvccCommand command = NvccCommand::parse(
      {"--options-file", folder + "/flags", "-optf=" + folder + "/includes", "k.cu"});
  system::remove_folder(folder);
  EXPECT_EQ(command.words(), (std::vector<std::string>{"-DNAME=a b", "-arch=sm_35",
                                                       "-optf=" + folder + "/includes", "k.cu"}));
}

}  // namespace
}  // namespace fdtdk::run

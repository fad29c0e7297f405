// The rules of `check` that weigh one file against the others.

#include <gtest/gtest.h>

#include "check/node_lists.hpp"
#include "check/rules/judge.hpp"
#include "check/summary.hpp"
#include "compat/job/container_requirements.hpp"
#include "compat/job/runtime_compilers.hpp"
#include "unit/sketch.hpp"

namespace fdtdk::test {
namespace {

compat::Target target_named(const std::string& text) {
  return compat::parse_target(compat::Tables::builtin(), text, "", compat::Os::linux_os);
}

class Job {
 public:
  explicit Job(const std::string& target) : target_(target) {
    survey.apart.targets = {target_named(target)};
    survey.apart.packages.emplace_back().name = "demo";
  }

  /// A file of the package, unless its path is absolute. `kernels` tells sets of kernels apart.
  check::FileFacts& add(const std::string& path, std::size_t count, const std::string& images,
                        std::size_t kernels, const std::vector<std::string>& more = {}) {
    std::vector<std::string> modules(count, images);
    modules.insert(modules.end(), more.begin(), more.end());
    const DeviceCode code = sketch(modules);
    check::FileReport file{{path, {}, true}, {assess(code, target_)}};
    check::FileFacts facts;
    facts.format = ends_with(path, ".cubin") ? FileFormat::cubin : FileFormat::elf;
    facts.coverage = compat::Coverage(code);
    facts.kernels = {kernels};
    if (path[0] != '/') {
      file.package = 0;
      facts.path_in_package = "/" + path;
    }
    return survey.facts[survey.add(file, facts)];
  }

  check::CheckReport report() const { return judge_together(compat::Tables::builtin(), survey); }
  int status() const { return status_of(report()); }

  check::Survey survey;

 private:
  std::string target_;
};

constexpr const char* every_gpu = "sm_70 sm_80 sm_90";

TEST(Jobs, AnExtraIsSmallerThanWhatRunsAndIsForOtherGpus) {
  const auto status = [](const char* target, std::size_t modules, const char* images) {
    Job job(target);
    job.add("main.so", 10, every_gpu, 1);
    job.add("extra.so", modules, images, 2);
    return job.status();
  };
  EXPECT_EQ(status("V100@580", 20, "sm_80 sm_90"), 0);
  EXPECT_EQ(status("V100@580", 21, "sm_80 sm_90"), 1);
  EXPECT_EQ(status("A100@580", 40, "sm_90a"), 0);
  EXPECT_EQ(status("A100@580", 41, "sm_90a"), 1);
  EXPECT_EQ(status("H100@580", 1, "sm_70 sm_80"), 1);
}

TEST(Jobs, ALibraryThatIsLinkedOrMostOfASmallPackageIsNoExtra) {
  Job small("A100@580");
  small.add("util.so", 1, every_gpu, 1);
  small.add("core.so", 4, "sm_90", 2);
  EXPECT_EQ(small.status(), 1);
  Job linked("A100@580");
  linked.add("util.so", 10, every_gpu, 1);
  linked.add("core.so", 11, "sm_90", 2).is_linked = true;
  EXPECT_EQ(linked.status(), 1);
}

TEST(Jobs, FilesOfNoPackageExcuseNoLibrary) {
  Job job("A100@580");
  job.add("/build/main.so", 10, every_gpu, 1);
  job.add("/build/old.so", 1, "sm_90", 1);
  EXPECT_EQ(job.status(), 1);
}

TEST(Jobs, ALibraryThatIsLinkedHasNoAlternative) {
  Job job("A100@580");
  job.add("a.so", 1, "sm_80", 1);
  check::FileFacts& other = job.add("b.so", 1, "sm_70", 1);
  EXPECT_EQ(brief(job.report().files[1].on_target[0]), "native alternative-used");
  other.is_linked = true;
  EXPECT_EQ(job.status(), 1);
}

TEST(Jobs, LooseFilesAreAlternativesOnlyInOneFolder) {
  const auto status = [](const char* other) {
    Job job("A100@580");
    job.add("/k/sm_70/a.cubin", 1, "sm_70", 1);
    job.add(other, 1, "sm_80", 1);
    return job.status();
  };
  EXPECT_EQ(status("/k/sm_80/a.cubin"), 0);
  EXPECT_EQ(status("/k/b.cubin"), 0);
  EXPECT_EQ(status("/k/old/a.cubin"), 1);
}

TEST(Jobs, ATenthOfADownloadedLibraryMayBeMissing) {
  const auto status = [](const char* path, std::size_t whole, std::size_t missing) {
    Job job("H100@580");
    job.add(path, whole, every_gpu, 1, std::vector<std::string>(missing, "sm_70 sm_80"));
    return job.status();
  };
  EXPECT_EQ(status("lib.so", 90, 10), 0);
  EXPECT_EQ(status("lib.so", 89, 11), 1);
  EXPECT_EQ(status("lib.so", 20, 1), 1);
  EXPECT_EQ(status("/own/lib.so", 99, 1), 1);
  EXPECT_EQ(status("/opt/libcusolver.so.11", 99, 1), 0);
}

TEST(Jobs, TestDataDecidesNothing) {
  Job job("A100@580");
  job.add("demo/tests/runs.so", 1, "sm_80", 1);
  job.add("demo/tests/fails.so", 1, "sm_90", 2);
  EXPECT_EQ(job.status(), 3);
  EXPECT_STREQ(summarize(job.report(), 0).at(0).verdict(), "optional");
  job.add("demo/main.so", 1, "sm_80", 3);
  EXPECT_EQ(job.status(), 0);
}

TEST(Jobs, AWaivedCauseDoesNotHideAnother) {
  Job job("H100@535");
  job.add("lib.so", 1, "sm_80", 1, {"compute_80/8.4"});
  job.survey.apart.targets[0].hosts = {"n1"};
  job.survey.policy.waivers = {check::parse_waiver("cause:ptx-too-new")};
  EXPECT_EQ(list_nodes(job.report()).exclude(), "n1");
  job.survey.policy.waivers.push_back(check::parse_waiver("no-kernel-image"));
  EXPECT_EQ(list_nodes(job.report()).exclude(), "");
}

TEST(RuntimeCompilers, AreHeldAgainstTheGpuAndTheDriver) {
  using compat::Output;
  const auto result = [](Version release, Output output, const char* target) {
    return brief(judge_compiler(compat::Tables::builtin(), {CompilerKind::nvrtc, release}, output,
                                target_named(target)));
  };
  EXPECT_EQ(result({12, 6}, Output::ptx, "T4@550"), "fails 222 ptx-too-new");
  EXPECT_EQ(result({12, 6}, Output::ptx, "T4@555"), "jit");  // 12.5 has the same ISA
  EXPECT_EQ(result({12, 6}, Output::cubin, "T4@525"), "jit");
  EXPECT_EQ(result({13, 0}, Output::cubin, "T4@575"), "fails 200 driver-too-old");
  EXPECT_EQ(result({13, 0}, Output::ptx, "V100@580"), "fails arch-dropped-by-toolkit");
  EXPECT_EQ(result({11, 7}, Output::cubin, "L4@535"), "fails arch-unknown-to-toolkit");
  EXPECT_EQ(result({11, 7}, Output::nearest_cubin, "L4@535"), "jit");
  EXPECT_EQ(result({11, 7}, Output::nearest_cubin, "H100@535"), "fails arch-unknown-to-toolkit");
  EXPECT_EQ(result({11, 7}, Output::either, "H100@535"), "jit");
  EXPECT_EQ(result({40, 0}, Output::ptx, "H100@latest"), "unknown beyond-tables");
}

TEST(ContainerRequirements, AreAlternativesOfConjunctions) {
  using compat::Answer;
  const auto meets = [](const char* target, const char* requirement) {
    return meets_requirement(compat::Tables::builtin(), target_named(target), requirement);
  };
  EXPECT_EQ(meets("T4@550", "cuda>=12.4"), Answer::yes);
  EXPECT_EQ(meets("T4@545", "cuda>=12.4"), Answer::no);
  EXPECT_EQ(meets("T4@470", "cuda>=12.4 brand=tesla,driver>=470,driver<471"), Answer::yes);
  EXPECT_EQ(meets("RTX 3090@470", "cuda>=12.4 brand=tesla,driver>=470,driver<471"), Answer::no);
  EXPECT_EQ(meets("V100@580", "arch>=7.5"), Answer::no);
  EXPECT_EQ(meets("T4", "cuda>=12.4"), Answer::unknown);
  EXPECT_EQ(meets("T4@550", "colour=green"), Answer::unknown);
  EXPECT_EQ(meets("T4@550", ""), Answer::yes);
}

}  // namespace
}  // namespace fdtdk::test

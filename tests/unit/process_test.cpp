#include "system/process.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "system/files.hpp"

namespace fdtdk::system {
namespace {

using namespace std::chrono_literals;
using End = ProcessResult::End;

ProcessResult shell(const std::string& script, const ProcessOptions& options = {}) {
  return run_process({"sh", "-c", script}, options);
}

// In a container nobody may reap an orphan, so a zombie counts as gone.
bool goes_away(std::string_view pid) {
  for (int round = 0; round < 1000; ++round, std::this_thread::sleep_for(10ms)) {
    const std::string status = read_start("/proc/" + std::string(trim(pid)) + "/stat");
    if (status.empty() || contains(status, ") Z ")) return !trim(pid).empty();
  }
  return false;
}

TEST(Process, KeepsItsStreamsApartAndItsArgumentsAsText) {
  const auto result =
      run_process({"sh", "-c", R"(cat; printf %s "$0"; echo oops >&2; exit 3)", "$(id) 'a' *"});
  EXPECT_EQ(result.out, "$(id) 'a' *");
  EXPECT_EQ(result.err, "oops\n");
  EXPECT_EQ(result.describe_end(), "exited with status 3");
  EXPECT_EQ(shell("kill -SEGV $$").describe_end(), "was ended by signal 11");
}

TEST(Process, TakesAnEnvironmentAndAFolder) {
  ProcessOptions options;
  options.environment = {{"ADDED", "a b"}, {"HOME", std::nullopt}};
  options.folder = "/";
  EXPECT_EQ(shell(R"(echo "$ADDED ${HOME-unset} $PWD")", options).out, "a b unset /\n");
}

TEST(Process, SaysWhyItCannotStart) {
  EXPECT_EQ(run_process({"fdtdk-no-such-program"}).describe_end(),
            "could not be started: No such file or directory");
  EXPECT_EQ(run_process({"/dev/null"}).describe_end(), "could not be started: Permission denied");
  EXPECT_EQ(find_program("fdtdk-no-such-program"), std::nullopt);
  EXPECT_EQ(name_of(find_program("sh").value()), "sh");
}

TEST(Process, ReadsBothStreamsAtOnceUpToTheLimit) {
  ProcessOptions options;
  options.output_limit = 2'000'000;
  const auto result = shell("head -c 1000000 /dev/zero >&2; head -c 3000000 /dev/zero", options);
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.err.size(), 1'000'000U);
  EXPECT_EQ(result.out.size(), 2'000'000U);
}

TEST(Process, TheTimeLimitEndsAGroupThatIgnoresSigterm) {
  ProcessOptions options;
  options.time_limit = 500ms;
  const auto result = shell("trap '' TERM; sleep 600 & echo $!; wait", options);
  EXPECT_EQ(result.end, End::timed_out);
  EXPECT_TRUE(goes_away(result.out));
}

TEST(Process, WhatAProgramLeavesRunningIsNotWaitedFor) {
  const auto result = shell("sleep 600 & echo $!");
  EXPECT_TRUE(result.succeeded());
  EXPECT_TRUE(goes_away(result.out));
}

TEST(Process, RunsFromManyThreads) {
  std::vector<std::future<ProcessResult>> runs(64);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i] = std::async(std::launch::async, [i] { return shell("echo " + std::to_string(i)); });
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    EXPECT_EQ(runs[i].get().out, std::to_string(i) + "\n");
  }
}

TEST(ProcessDeathTest, ASignalEndsGrandchildrenAndThenThisProcess) {
  const std::string note = testing::TempDir() + "fdtdk-grandchild-" + std::to_string(::getpid());
  const auto interrupt = [&] {
    run_process({"sh", "-c", R"(sleep 600 & echo $! >"$0"; kill -TERM $PPID; wait)", note});
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_TRUE(goes_away(read_start(note)));
  std::remove(note.c_str());
}

}  // namespace
}  // namespace fdtdk::system

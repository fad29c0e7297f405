#include "system/atomic_file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <fdtdk/error.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace fdtdk {
namespace {

namespace fs = std::filesystem;

class AtomicFiles : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    path = folder + "/file";
  }
  void TearDown() override { fs::remove_all(folder); }

  std::string content() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  std::string folder = testing::TempDir() + "atomic-XXXXXX";
  std::string path;
};

std::string failure_of_writing(const std::string& path) {
  try {
    system::write_file_atomically(path, "new");
  } catch (const Error& error) {
    return error.finding().message;
  }
  return "none";
}

/// Makes this process see every file system as one without O_TMPFILE.
bool lose_unnamed_files() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program = {std::size(rules), rules};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/// A child that has stopped halfway through a file, and commits it when it goes on.
pid_t start_writer(const std::string& path, bool has_unnamed_files) {
  const pid_t child = ::fork();
  if (child == 0) {
    if (!has_unnamed_files && !lose_unnamed_files()) ::_exit(2);
    system::AtomicFile file(path);
    file.write("child's");
    ::raise(SIGSTOP);
    file.commit();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, WUNTRACED);
  EXPECT_TRUE(WIFSTOPPED(status)) << status;
  return child;
}

int status_after(pid_t child, int signal) {
  int status = -1;
  ::kill(child, signal);
  ::waitpid(child, &status, 0);
  return status;
}

TEST_F(AtomicFiles, LeaveNothingOfAKilledWriterAfterTheNextWrite) {
  for (const bool has_unnamed_files : {true, false}) {
    system::write_file_atomically(path, "old");
    status_after(start_writer(path, has_unnamed_files), SIGKILL);
    EXPECT_EQ(content(), "old");
    const int unnamed = ::open(folder.c_str(), O_TMPFILE | O_RDWR, 0600);
    EXPECT_EQ(entries(), has_unnamed_files && unnamed >= 0 ? 1 : 2);
    if (unnamed >= 0) ::close(unnamed);
    system::write_file_atomically(folder + "/other", "new");
    fs::remove(folder + "/other");
    EXPECT_EQ(entries(), 1);
  }
}

TEST_F(AtomicFiles, SpareTheTemporaryOfALiveWriter) {
  const pid_t child = start_writer(path, false);
  system::write_file_atomically(path, "parent's");
  EXPECT_EQ(entries(), 2);
  EXPECT_EQ(status_after(child, SIGCONT), 0);
  EXPECT_EQ(content(), "child's");
  EXPECT_EQ(entries(), 1);
}

TEST_F(AtomicFiles, SpareThatOfAnotherNodeUntilItHasLongBeenIdle) {
  const std::string foreign = folder + "/.fdtdk-0-0.tmp";
  std::ofstream(foreign) << "half";
  system::write_file_atomically(path, "new");
  ASSERT_TRUE(fs::exists(foreign));
  fs::last_write_time(foreign, fs::last_write_time(foreign) - std::chrono::hours(1));
  system::write_file_atomically(path, "new");
  EXPECT_FALSE(fs::exists(foreign));
}

TEST_F(AtomicFiles, LeaveTheEarlierFileUntilTheCommit) {
  system::write_file_atomically(path, "old");
  system::AtomicFile(path).write("abandoned");
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(AtomicFiles, KeepPermissionsAndLinks) {
  const std::string link = folder + "/link";
  fs::create_symlink("file", link);
  system::write_file_atomically(link, "old");
  fs::permissions(path, static_cast<fs::perms>(0762));
  system::write_file_atomically(link, "new");
  EXPECT_EQ(content(), "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(path).permissions(), static_cast<fs::perms>(0762));
  EXPECT_EQ(entries(), 2);
}

TEST_F(AtomicFiles, SayWhyTheyCannotBeWritten) {
  EXPECT_EQ(failure_of_writing(folder), "cannot write " + folder + ": Is a directory");
  EXPECT_EQ(failure_of_writing(path + "/x"),
            "cannot write " + path + "/x: No such file or directory");
  EXPECT_EQ(entries(), 0);
}

}  // namespace
}  // namespace fdtdk

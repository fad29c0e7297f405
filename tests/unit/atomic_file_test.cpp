#include "system/atomic_file.hpp"

#include <gtest/gtest.h>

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

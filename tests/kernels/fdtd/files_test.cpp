#include <png.h>

#include <fdtdk/fdtd/results.hpp>

#include "support/expect_error.hpp"
#include "support/scratch_folder.hpp"

namespace fdtdk::test {
namespace {

using namespace fdtd;

TEST(Files, AreNpyAsNumPyWritesIt) {
  const ScratchFolder folder;
  const auto expected = [](std::string header, const std::string& data) {
    header.resize(117, ' ');
    return std::string("\x93NUMPY\x01\x00v\x00", 10) + header + "\n" + data;
  };
  save_npy(folder / "a.npy", Array<float>{{1, 2}, {1, -2}});
  EXPECT_EQ(bytes_of(folder / "a.npy"),
            expected("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }",
                     {"\0\0\x80\x3f\0\0\0\xc0", 8}));
  save_npy(folder / "a.npy", Array<std::complex<float>>{{1}, {{1, -2}}});
  EXPECT_EQ(bytes_of(folder / "a.npy"),
            expected("{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }",
                     {"\0\0\x80\x3f\0\0\0\xc0", 8}));
}

TEST(Files, ShowTheFirstAxisToTheRightAndTheSecondUpwards) {
  const ScratchFolder folder;
  save_png(folder / "a.png", {{3, 1, 2}, {0, 2, 0, 0, -2, 0}},
           {1, 0, {{3, 2}, {1, 1, 5, 0, 1, 1}}});
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, (folder / "a.png").c_str()), 0);
  EXPECT_EQ(image.width, 3U);
  image.format = PNG_FORMAT_RGB;
  std::vector<std::uint8_t> pixels(PNG_IMAGE_SIZE(image));
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  EXPECT_EQ(pixels, (std::vector<std::uint8_t>{178, 24, 43, 255, 255, 255, 255, 255, 255, 255, 255,
                                               255, 215, 215, 215, 33, 102, 172}));
}

TEST(Files, AreRefusedByNameAndNothingIsWritten) {
  const ScratchFolder folder;
  const std::string path = folder / "out";
  EXPECT_TRUE(throws("invalid-argument", "shape (2, 2), and 3 values",
                     [&] { save_npy(path, Array<float>{{2, 2}, {1, 2, 3}}); }));
  EXPECT_TRUE(throws("invalid-argument", "(2, 2, 2) is no slice",
                     [&] { save_png(path, {{2, 2, 2}, std::vector<float>(8, 1)}); }));
  EXPECT_TRUE(throws("invalid-argument", "0 everywhere", [&] { save_png(path, {{2}, {0, 0}}); }));
  EXPECT_TRUE(throws("invalid-argument", "its background (3)",
                     [&] { save_png(path, {{2}, {0, 1}}, {1, 0, {{3}, {1, 1, 1}}}); }));
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_TRUE(throws("unwritable", "No such file",
                     [&] { save_npy(folder / "no/a.npy", Array<double>{{1}, {1}}); }));
}

}  // namespace
}  // namespace fdtdk::test

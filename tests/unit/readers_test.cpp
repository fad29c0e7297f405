#include <gtest/gtest.h>

#include "base/text.hpp"
#include "binary/payload.hpp"
#include "binary/read.hpp"
#include "support/expect_error.hpp"
#include "support/recorded_images.hpp"

namespace fdtdk::binary {
namespace {

using test::recorded_image;
using test::throws;
using Names = std::vector<std::string>;

constexpr const char* ptx_header = ".version 7.8\n.target sm_70\n";
constexpr std::size_t first_entry = 16;

DeviceCode read(const std::string& bytes, const ReadOptions& options = {}) {
  return read_device_code(Region(borrow_bytes(bytes)), options);
}

Image only_image(const std::string& name, const ReadOptions& options = {}) {
  return read(recorded_image(name), options).modules.at(0).images.at(0);
}

Names kernels(const std::string& bytes) {
  return kernel_names(Region(borrow_bytes(bytes)), read(bytes).modules.at(0)).value();
}

std::string patched(const std::string& name, std::size_t at, std::string_view bytes) {
  return recorded_image(name).replace(at, bytes.size(), bytes);
}

TEST(Cubins, OfBothAbisGiveTheirArchitectureAndToolkit) {
  int count = 0;
  for (const std::string& name : test::recorded_image_names()) {
    if (!ends_with(name, ".cubin")) continue;
    const Image image = only_image(name);
    EXPECT_EQ("cuda" + image.toolkit.value().str() + "-" + arch_name(image) + ".cubin", name);
    ++count;
  }
  EXPECT_GE(count, 15);
}

TEST(Fatbins, GiveTheArchitecturesInTheirNames) {
  for (const std::string& name : test::recorded_image_names()) {
    if (!starts_with(name, "cuda") || !ends_with(name, ".fatbin")) continue;
    const std::string targets = name.substr(9, name.find_first_of("-.", 9) - 9);
    const auto parts = split(targets, '+');
    const DeviceCode code = read(recorded_image(name));
    Names found;
    for (const Image& image : code.modules.at(0).images) found.push_back(arch_name(image));
    EXPECT_TRUE(std::is_permutation(found.begin(), found.end(), parts.begin(), parts.end()))
        << name;
  }
}

TEST(Fatbins, GiveTheirCodec) {
  EXPECT_EQ(only_image("cuda12.8-sm_90-none.fatbin").compression, Compression::none);
  EXPECT_EQ(only_image("cuda12.8-sm_90-speed.fatbin").compression, Compression::lz4);
  EXPECT_EQ(only_image("cuda12.8-sm_90-size.fatbin").compression, Compression::zstd);
}

TEST(Fatbins, ShowTheirToolkitsMajorVersionWithoutBeingDecompressed) {
  for (const std::string& name : test::recorded_image_names()) {
    if (!starts_with(name, "cuda") || !ends_with(name, ".fatbin")) continue;
    std::string bytes = recorded_image(name);
    const DeviceCode code = read(bytes, {0, {}});
    for (const Image& image : code.modules.at(0).images) {
      if (image.kind != ImageKind::sass) continue;
      EXPECT_EQ(std::to_string(image.toolkit.value().major), name.substr(4, 2)) << name;
    }
  }
}

TEST(KernelNames, ComeFromEveryKindOfImage) {
  for (const std::string& name : test::recorded_image_names()) {
    if (!contains(name, "lto")) {
      EXPECT_EQ(kernels(recorded_image(name)), Names{"scale"}) << name;
    }
  }
}

TEST(KernelNames, OfOneImageAreItsOwn) {
  std::string bytes = recorded_image("cuda12.0-sm_90+compute_90.fatbin");
  const std::vector<Image> images = read(bytes).modules.at(0).images;
  ASSERT_EQ(images.size(), 2U);
  for (std::size_t at = images[0].offset;
       (at = bytes.find("scale", at)) < images[0].offset + images[0].stored_size;)
    bytes.replace(at, 5, "shift");
  const Region file(borrow_bytes(bytes));
  EXPECT_EQ(kernel_names(file, images[0]), Names{"shift"});
  EXPECT_EQ(kernel_names(file, images[1]), Names{"scale"});
}

TEST(Fatbins, MayStandBackToBackWithPadding) {
  const std::string one = recorded_image("cuda12.0-sm_90.fatbin");
  EXPECT_EQ(read(one + one + std::string(24, '\0') + one + '\0').modules.size(), 3U);
}

TEST(Fatbins, MayBeEmpty) {
  const DeviceCode code =
      read(std::string("\x50\xED\x55\xBA\x01\0\x10\0", 8) + std::string(8, '\0'));
  EXPECT_FALSE(code.modules.at(0).has_kernels);
}

TEST(Damage, ByCuttingIsFoundAtEveryLength) {
  for (const char* name :
       {"cuda12.0-sm_90+compute_90.fatbin", "cuda12.0-sm_90.cubin", "cuda13.0-sm_90.cubin"}) {
    const std::string whole = recorded_image(name);
    for (std::size_t length = 4; length < whole.size(); ++length) {
      ASSERT_TRUE(throws("unreadable", " at offset 0x", [&] { read(whole.substr(0, length)); }))
          << name << " " << length;
    }
  }
}

TEST(Damage, NamesTheStructureAndTheOffset) {
  const char* zstd = "cuda13.0-sm_90-size.fatbin";
  const std::pair<std::string, const char*> cases[] = {
      {patched(zstd, first_entry + 4, std::string(4, '\0')),
       "fatbin entry at offset 0x10: its header is only 0 bytes"},
      {patched(zstd, first_entry + 8, std::string(8, '\xFF')), "fatbin image at offset 0x50"},
      {patched(zstd, first_entry + 0x38, "\xFF\xFF\xFF\x7F"), "cannot expand to 2147483647"},
      {patched(zstd, 0x50, "junk"), "zstd image at offset 0x50: it does not decompress"},
      {patched("cuda12.8-sm_90-speed.fatbin", 0x50, std::string(64, '\xFF')),
       "LZ4 image at offset 0x50"},
      {patched("cuda12.0-sm_90.fatbin", 0x50, "junk"), "ELF header at offset 0x50"},
      {recorded_image(zstd) + "junk after the end", "fatbin container at offset 0x410"},
      {".version 7.x\n.target sm_70\n", "PTX .version at offset 0x9: '7.x' is not a version"},
      {".version 7.8\n.address_size 64\n", ".target does not follow .version"},
      {".version 7.8\n.target gfx90a\n", "names no architecture"},
      {".target sm_70\n", "does not begin with .version"},
      {recorded_image("cuda12.0-compute_75.ptx").substr(0, 600), "ends inside a function"}};
  for (const auto& item : cases)
    EXPECT_TRUE(throws("unreadable", item.second, [&] { read(item.first); }));
}

TEST(Ptx, IsReadAsPeopleSaveIt) {
  const std::string body = ".visible .entry k() { ret; }";
  const std::string texts[] = {
      "\xEF\xBB\xBF" + (ptx_header + body),
      ".version 7.8\r\n.target sm_70\r\n" + body + "\r\n",
      "// old Mac\r.version 7.8\r.target sm_70\r" + body,
      ptx_header + body + std::string(3, '\0'),
      "//" + std::string(1 << 20, 'x') + "\n/* .version 9.9 \n .target sm_90 { */" + ptx_header +
          body,
      "\t.version\t7.8 // note\n  .target texmode_independent, sm_70, debug\n" + body};
  for (const std::string& text : texts) {
    const Image image = read(text).modules.at(0).images.at(0);
    EXPECT_EQ(image.ptx_isa->str() + " " + arch_name(image), "7.8 compute_70");
    EXPECT_EQ(kernels(text), Names{"k"});
  }
}

TEST(Ptx, HasKernelsOnlyWhereOneIsDefined) {
  EXPECT_EQ(kernels(ptx_header + std::string(R"(.file 1 "a {.entry b"
    .extern .entry declared(.param .u32 n);
    // .entry comment() {}
    .func helper() { ret; }
    .entry first() .maxntid 32 .pragma "nounroll"; { { ret; } }
    .weak .entry _Z6secondv{ret;})")),
            (Names{"first", "_Z6secondv"}));
}

TEST(Ptx, IsNotSeenInOtherText) {
  for (const std::string& text :
       {std::string(), std::string("\t.version \"01.01\"\n.text\nnop\n"),
        "PTX = '''" + recorded_image("cuda12.0-compute_75.ptx") + "'''\n"}) {
    EXPECT_TRUE(read(text).modules.empty()) << text;
  }
}

TEST(Data, GivesUpItsImagesAtAnyOffset) {
  const std::string images = recorded_image("cuda13.0-sm_90-size.fatbin") + "\xFF" +
                             recorded_image("cuda12.0-compute_75.ptx") + '\0' +
                             recorded_image("cuda12.0-sm_89.cubin");
  constexpr std::size_t search_window = 128 << 10;
  for (std::size_t at = search_window - 270; at < search_window + 270; ++at) {
    const DeviceCode code = read(std::string(at, '\xFE') + images + "tail");
    ASSERT_EQ(code.modules.size(), 3U) << at;
    EXPECT_EQ(code.modules[0].offset, at);
    EXPECT_EQ(arch_name(code.modules[1].images.at(0)), "compute_75");
    EXPECT_EQ(code.modules[2].size, recorded_image("cuda12.0-sm_89.cubin").size());
  }
}

TEST(Data, ThatOnlyBeginsLikeAnImageIsPassedOver) {
  const std::string start = recorded_image("cuda12.0-sm_90.fatbin").substr(0, 100);
  EXPECT_TRUE(read("x" + start + ".version %d.%d\n.target %s\n" + '\0').modules.empty());
}

TEST(Limits, RefuseAnImageThatExpandsTooFar) {
  std::string bytes =
      patched("cuda13.0-sm_90-size.fatbin", first_entry + 0x38, std::string("\0\0\0\x80", 4));
  const std::string megabyte("\0\0\x10\0", 4);
  bytes.replace(first_entry + 8, 4, megabyte).replace(first_entry + 0x10, 4, megabyte);
  bytes.replace(8, 4, std::string("\x40\0\x10\0", 4)).resize(0x50 + (1 << 20));
  EXPECT_TRUE(
      throws("limit-exceeded", "it expands to 2.0 GiB", [&] { read(bytes, {UINT64_MAX, {}}); }));
}

TEST(Limits, RefuseEndlessContainers) {
  std::string bytes;
  for (std::size_t i = 0; i <= limits::images_per_file; ++i)
    bytes.append("\x50\xED\x55\xBA\x01\0\x10\0\0\0\0\0\0\0\0\0", 16);
  EXPECT_TRUE(throws("limit-exceeded", "limit of 1000000 images", [&] { read(bytes); }));
}

}  // namespace
}  // namespace fdtdk::binary

// PNG files of every kind. Samples are taken as they are stored, with no change of gamma.

#include <png.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "picture.hpp"

namespace imaging {

struct PngDetails {
  struct Chunk {
    png_unknown_chunk header;
    std::vector<png_byte> data;
  };

  int bits = 8;
  std::vector<Chunk> chunks;
};

namespace {

// They say how the samples look, so a result gets them too.
constexpr png_byte kept_chunks[] = "cHRM\0cICP\0eXIf\0gAMA\0iCCP\0pHYs\0sRGB";
constexpr int kept_chunk_count = sizeof kept_chunks / 5;

class PngFile {
 public:
  PngFile(const std::string& path, bool writes)
      : writes_(writes), file_(std::fopen(path.c_str(), writes ? "wb" : "rb")) {
    if (file_ == nullptr) throw std::runtime_error(std::strerror(errno));
    const auto create = writes ? png_create_write_struct : png_create_read_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {});
    info = png_create_info_struct(png);
    png_init_io(png, file_);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, kept_chunks, kept_chunk_count);
  }
  PngFile(const PngFile&) = delete;
  PngFile& operator=(const PngFile&) = delete;
  ~PngFile() {
    if (writes_) {
      png_destroy_write_struct(&png, &info);
    } else {
      png_destroy_read_struct(&png, &info, nullptr);
    }
    std::fclose(file_);
  }

  /// libpng leaves by longjmp, so `calls` must own nothing.
  template <class Calls>
  void run(const Calls& calls) {
    if (info == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png)) != 0) {  // NOLINT(modernize-avoid-setjmp-longjmp)
      throw std::runtime_error(std::feof(file_) != 0 ? "it is cut short" : problem_);
    }
    calls();
    if (writes_ && std::fflush(file_) != 0) throw std::runtime_error(std::strerror(errno));
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp png, const char* message) {
    auto* self = static_cast<PngFile*>(png_get_error_ptr(png));
    self->problem_ = std::ferror(self->file_) != 0 ? std::strerror(errno) : message;
    png_longjmp(png, 1);
  }

  bool writes_;
  std::FILE* file_;
  std::string problem_;
};

std::shared_ptr<PngDetails> details_of(const PngFile& file) {
  auto details = std::make_shared<PngDetails>();
  details->bits = png_get_bit_depth(file.png, file.info);
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(file.png, file.info, &chunks);
  for (int i = 0; i < count; ++i) {
    details->chunks.push_back({chunks[i], {chunks[i].data, chunks[i].data + chunks[i].size}});
  }
  return details;
}

std::vector<png_byte> stored_samples(const Picture& picture, int bits) {
  std::vector<png_byte> bytes;
  const float top = bits == 16 ? 65535 : 255;
  const std::size_t count = picture.grid.count();
  for (std::size_t i = 0; i < count; ++i) {
    for (int channel = 0; channel < picture.channels; ++channel) {
      const long value =
          std::lround(top * std::clamp(picture.values[channel * count + i], 0.F, 1.F));
      if (bits == 16) bytes.push_back(static_cast<png_byte>(value >> 8));
      bytes.push_back(static_cast<png_byte>(value));
    }
  }
  return bytes;
}

}  // namespace

Picture read_png(const std::string& path) {
  PngFile file(path, false);
  // Palettes become colours, few bits become 8, and a transparent colour becomes alpha.
  file.run([&] { png_read_png(file.png, file.info, PNG_TRANSFORM_EXPAND, nullptr); });
  Picture picture;
  picture.grid = {png_get_image_width(file.png, file.info),
                  png_get_image_height(file.png, file.info)};
  picture.channels = png_get_channels(file.png, file.info);
  picture.has_alpha = picture.channels % 2 == 0;
  picture.png = details_of(file);
  const std::size_t count = picture.grid.count();
  picture.values.resize(count * picture.channels);

  const bool is_deep = picture.png->bits == 16;
  const auto [width, height, depth] = picture.grid.size;
  for (std::int64_t y = 0; y < height; ++y) {
    const png_byte* next = png_get_rows(file.png, file.info)[y];
    for (std::int64_t i = 0; i < width * picture.channels; ++i, next += is_deep ? 2 : 1) {
      // 257 times a byte is the same brightness in 16 bits.
      const int value = next[0] * 256 + next[is_deep ? 1 : 0];
      picture.values[i % picture.channels * count + y * width + i / picture.channels] =
          static_cast<float>(value) / 65535;
    }
  }
  return picture;
}

void write_png(const std::string& path, const Picture& picture) {
  PngDetails details = picture.png != nullptr ? *picture.png : PngDetails();
  const std::vector<png_byte> bytes = stored_samples(picture, details.bits);
  const auto width = static_cast<png_uint_32>(picture.grid.size[0]);
  const auto height = static_cast<png_uint_32>(picture.grid.size[1]);
  const int type = (picture.colours() == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                   (picture.has_alpha ? PNG_COLOR_MASK_ALPHA : 0);
  PngFile file(path, true);
  file.run([&] {
    png_set_IHDR(file.png, file.info, width, height, details.bits, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    for (PngDetails::Chunk& chunk : details.chunks) {
      chunk.header.data = chunk.data.data();
      chunk.header.location = PNG_HAVE_IHDR;
      png_set_unknown_chunks(file.png, file.info, &chunk.header, 1);
    }
    png_write_info(file.png, file.info);
    for (std::size_t y = 0; y < height; ++y) {
      png_write_row(file.png, &bytes[y * (bytes.size() / height)]);
    }
    png_write_end(file.png, nullptr);
  });
}

}  // namespace imaging

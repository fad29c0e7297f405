#pragma once

// Pictures and volumes in the host's memory, and their files.

#include <fdtdk/image.hpp>
#include <memory>
#include <string>
#include <vector>

#include "voxels.hpp"

namespace imaging {

namespace fi = fdtdk::image;

/// What a result keeps of the file that it came from.
struct PngDetails;
struct NiftiDetails;

struct Picture {
  fi::Grid grid;
  int channels = 1;
  bool has_alpha = false;  ///< As the last channel.
  /// One channel after the other. A PNG's run from 0 to 1.
  std::vector<float> values;
  std::shared_ptr<const PngDetails> png = nullptr;
  std::shared_ptr<const NiftiDetails> nifti = nullptr;
  /// What a NIfTI file stores in place of `values`. Without it, that is the floats.
  std::shared_ptr<const Voxels> voxels = nullptr;

  int colours() const { return channels - (has_alpha ? 1 : 0); }
  float* channel(int index) { return values.data() + index * grid.count(); }
  const float* channel(int index) const { return values.data() + index * grid.count(); }
  fi::ConstImageView view() const { return {grid, values, channels}; }
};

/// A mask of the samples that are finite and not transparent.
Picture known_part(const Picture& picture);
/// With the least finite value, the background's, in place of NaNs and infinities.
Picture patched(Picture picture);

/// These throw an error that names the file. A field is a Middlebury .flo file or a NIfTI file.
Picture load_picture(const std::string& path);
Picture load_field(const std::string& path);
/// The file's name chooses the format. It appears whole or not at all.
void save(const std::string& path, const Picture& picture, bool is_field = false);

bool is_nifti_name(const std::string& path);

// The formats, whose errors leave the file's name to the caller.
Picture read_png(const std::string& path);
void write_png(const std::string& path, const Picture& picture);
Picture read_nifti(const std::string& path, bool is_field);
void write_nifti(const std::string& path, const Picture& picture, bool is_field);

}  // namespace imaging

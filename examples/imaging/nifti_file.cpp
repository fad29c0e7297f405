// NIfTI-1 and NIfTI-2 volumes, through nifti_clib. Results are NIfTI-1 files of floats.

#include <stdexcept>

#include "picture.hpp"

#ifdef IMAGING_HAS_NIFTI

#include <nifti2_io.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

namespace imaging {

struct NiftiDetails {
  std::shared_ptr<nifti_image> header;
};

namespace {

bool is_compressed(const char* path) {
  return nifti_is_gzfile(path) != 0;
}

// Not by nifti_image_load, which takes head.nii for head.nii.gz if both are there.
template <class Sample>
std::vector<float> read_samples(nifti_image& header) {
  constexpr std::int64_t piece = 1 << 20;  // so that a damaged header cannot exhaust the memory
  const bool is_scaled = header.scl_slope != 0;
  std::vector<float> values;
  std::vector<Sample> samples;
  znzFile file = znzopen(header.iname, "rb", is_compressed(header.iname) ? 1 : 0);
  if (znz_isnull(file)) throw std::runtime_error(std::string("cannot open ") + header.iname);
  bool is_whole = znzseek(file, header.iname_offset, SEEK_SET) >= 0;
  for (std::int64_t left = header.nvox; left > 0 && is_whole; left -= piece) {
    samples.resize(std::min(left, piece));
    const auto bytes = static_cast<std::int64_t>(samples.size() * sizeof(Sample));
    is_whole = nifti_read_buffer(file, samples.data(), bytes, &header) == bytes;
    for (const Sample sample : samples) {
      const auto value = static_cast<double>(sample);
      values.push_back(
          static_cast<float>(is_scaled ? value * header.scl_slope + header.scl_inter : value));
    }
  }
  // zlib compares its checksum only at the end of the file.
  std::array<char, 4096> rest{};
  for (std::size_t size = rest.size(); is_whole && size == rest.size();) {
    size = znzread(rest.data(), 1, rest.size(), file);
    is_whole = size <= rest.size();  // an error is -1
  }
  is_whole = znzclose(file) == 0 && is_whole;
  if (!is_whole) throw std::runtime_error("it is cut short or damaged");
  return values;
}

std::vector<float> read_values(nifti_image& header) {
  switch (header.datatype) {
    case DT_UINT8:
      return read_samples<std::uint8_t>(header);
    case DT_INT8:
      return read_samples<std::int8_t>(header);
    case DT_UINT16:
      return read_samples<std::uint16_t>(header);
    case DT_INT16:
      return read_samples<std::int16_t>(header);
    case DT_UINT32:
      return read_samples<std::uint32_t>(header);
    case DT_INT32:
      return read_samples<std::int32_t>(header);
    case DT_UINT64:
      return read_samples<std::uint64_t>(header);
    case DT_INT64:
      return read_samples<std::int64_t>(header);
    case DT_FLOAT32:
      return read_samples<float>(header);
    case DT_FLOAT64:
      return read_samples<double>(header);
    default:
      throw std::runtime_error(std::string("its voxels are ") +
                               nifti_datatype_string(header.datatype) +
                               ", and must be real numbers");
  }
}

double millimetres_in(int unit) {
  return unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

fi::Grid grid_of(const nifti_image& header) {
  const auto& map = (header.sform_code > 0 ? header.sto_xyz : header.qto_xyz).m;
  const double unit = millimetres_in(header.xyz_units);
  fi::Grid grid(header.nx, header.ndim > 1 ? header.ny : 1, header.ndim > 2 ? header.nz : 1);
  for (int axis = 0; axis < 3; ++axis) {
    const double length = std::hypot(map[0][axis], map[1][axis], map[2][axis]);
    grid.spacing.at(axis) = unit * length;
    grid.origin.at(axis) = unit * map[axis][3];
    for (int row = 0; row < 3; ++row) grid.direction.at(3 * row + axis) = map[row][axis] / length;
  }
  return grid;
}

/// The file's vectors are in the world, in its own unit, and ours run along the grid's axes.
void turn_vectors(Picture& field, double unit, bool to_world) {
  fi::Grid axes = field.grid;
  axes.origin = {0, 0, 0};
  axes.spacing = {1 / unit, 1 / unit, 1 / unit};
  const std::size_t count = field.grid.count();
  std::array<fi::Vector, 3> columns = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (fi::Vector& column : columns)
    column = to_world ? axes.to_world(column) : axes.to_index(column);
  for (std::size_t i = 0; i < count; ++i) {
    float* v = &field.values[i];
    const fi::Vector old = {v[0], v[count], v[2 * count]};
    for (int row = 0; row < 3; ++row) {
      v[row * count] = static_cast<float>(
          columns[0].at(row) * old[0] + columns[1].at(row) * old[1] + columns[2].at(row) * old[2]);
    }
  }
}

}  // namespace

Picture read_nifti(const std::string& path, bool is_field) {
  nifti_set_debug_level(0);
  const std::shared_ptr<nifti_image> header(nifti_image_read(path.c_str(), 0), nifti_image_free);
  if (header == nullptr) throw std::runtime_error("it has no valid NIfTI header");
  Picture volume{grid_of(*header), is_field ? 3 : 1, false, {}};
  volume.nifti = std::make_shared<NiftiDetails>(NiftiDetails{header});
  if (volume.grid.dimensions() != 3) {
    throw std::runtime_error("it is a single slice, and must be a 3D volume");
  }
  const auto volumes = header->nvox / static_cast<std::int64_t>(volume.grid.count());
  if (is_field && (header->intent_code != NIFTI_INTENT_DISPVECT || volumes != 3)) {
    throw std::runtime_error(
        "it is no displacement: three volumes with the intent DISPVECT (1006)");
  }
  if (!is_field && volumes != 1) {
    throw std::runtime_error("it holds " + std::to_string(volumes) + " volumes, and must hold one");
  }
  volume.values = read_values(*header);
  if (is_field) turn_vectors(volume, millimetres_in(header->xyz_units), false);
  return volume;
}

void write_nifti(const std::string& path, const Picture& picture, bool is_field) {
  Picture volume = picture;
  nifti_image header = *picture.nifti->header;  // a shallow copy, which is never freed
  if (is_field) turn_vectors(volume, millimetres_in(header.xyz_units), true);
  header.nifti_type = NIFTI_FTYPE_NIFTI1_1;
  header.ndim = is_field ? 5 : 3;
  header.nt = header.nv = header.nw = 1;
  header.nu = picture.channels;
  header.intent_code = is_field ? NIFTI_INTENT_DISPVECT : NIFTI_INTENT_NONE;
  header.datatype = DT_FLOAT32;
  header.nbyper = sizeof(float);
  header.scl_slope = header.scl_inter = header.cal_min = header.cal_max = 0;
  header.iname_offset = sizeof(nifti_1_header) + sizeof(nifti1_extender);
  nifti_1_header stored{};
  if (nifti_convert_nim2n1hdr(&header, &stored) != 0) {
    throw std::runtime_error("it is too large for NIfTI-1");
  }
  znzFile file = znzopen(path.c_str(), "wb", 1);
  if (znz_isnull(file)) throw std::runtime_error(std::strerror(errno));
  const auto put = [&](const void* bytes, std::size_t size) {
    return znzwrite(bytes, 1, size, file) == size;
  };
  const nifti1_extender no_extensions{};
  const bool is_whole = put(&stored, sizeof stored) && put(&no_extensions, sizeof no_extensions) &&
                        put(volume.values.data(), volume.values.size() * sizeof(float));
  if (znzclose(file) != 0 || !is_whole) throw std::runtime_error(std::strerror(errno));
}

}  // namespace imaging

#else

namespace imaging {

constexpr const char* no_nifti =
    "this program was built without nifti_clib; install it (libnifti2-dev), and build again";

Picture read_nifti(const std::string& /*path*/, bool /*is_field*/) {
  throw std::runtime_error(no_nifti);
}

void write_nifti(const std::string& /*path*/, const Picture& /*picture*/, bool /*is_field*/) {
  throw std::runtime_error(no_nifti);
}

}  // namespace imaging

#endif

// NIfTI-1 and NIfTI-2 files, through nifti_clib. Results are NIfTI-1 files.
//
// A volume's world is NIfTI's, RAS. A slice's is ITK's, LPS, in which ITK also places a PNG file.

#include <stdexcept>

#include "picture.hpp"

#ifdef IMAGING_HAS_NIFTI

#include <nifti2_io.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

namespace imaging {

struct NiftiDetails {
  std::shared_ptr<nifti_image> header;
};

namespace {

bool is_compressed(const char* path) {
  return nifti_is_gzfile(path) != 0;
}

/// An empty array of each data type that is read and written.
std::vector<std::pair<int, Voxels::Array>> data_types() {
  return {{DT_FLOAT32, std::vector<float>()},        {DT_FLOAT64, std::vector<double>()},
          {DT_UINT8, std::vector<std::uint8_t>()},   {DT_INT8, std::vector<std::int8_t>()},
          {DT_UINT16, std::vector<std::uint16_t>()}, {DT_INT16, std::vector<std::int16_t>()},
          {DT_UINT32, std::vector<std::uint32_t>()}, {DT_INT32, std::vector<std::int32_t>()},
          {DT_UINT64, std::vector<std::uint64_t>()}, {DT_INT64, std::vector<std::int64_t>()}};
}

// Not by nifti_image_load, which takes head.nii for head.nii.gz if both are there, and turns NaNs
// into zeros.
template <class Sample>
void read_samples(const nifti_image& header, std::vector<Sample>& samples) {
  constexpr std::int64_t piece = 1 << 20;  // so that a damaged header cannot exhaust the memory
  znzFile file = znzopen(header.iname, "rb", is_compressed(header.iname) ? 1 : 0);
  if (znz_isnull(file)) throw std::runtime_error(std::string("cannot open ") + header.iname);
  bool is_whole = znzseek(file, header.iname_offset, SEEK_SET) >= 0;
  for (std::int64_t done = 0; done < header.nvox && is_whole; done += piece) {
    samples.resize(std::min(header.nvox, done + piece));
    const std::size_t bytes = (samples.size() - done) * sizeof(Sample);
    is_whole = znzread(&samples[done], 1, bytes, file) == bytes;
  }
  // zlib compares its checksum only at the end of the file.
  std::array<char, 4096> rest{};
  for (std::size_t size = rest.size(); is_whole && size == rest.size();) {
    size = znzread(rest.data(), 1, rest.size(), file);
    is_whole = size <= rest.size();  // an error is -1
  }
  is_whole = znzclose(file) == 0 && is_whole;
  if (!is_whole) throw std::runtime_error("it is cut short or damaged");
  if (sizeof(Sample) > 1 && header.byteorder != nifti_short_order()) {
    nifti_swap_Nbytes(header.nvox, sizeof(Sample), samples.data());
  }
}

Voxels read_voxels(const nifti_image& header) {
  const bool is_scaled = header.scl_slope != 0;
  for (const auto& [code, empty] : data_types()) {
    if (code != header.datatype) continue;
    Voxels voxels{empty, is_scaled ? header.scl_slope : 1, is_scaled ? header.scl_inter : 0,
                  header.intent_code};
    std::visit([&](auto& samples) { read_samples(header, samples); }, voxels.stored);
    return voxels;
  }
  throw std::runtime_error(std::string("its voxels are ") + nifti_datatype_string(header.datatype) +
                           ", and must be real numbers");
}

double millimetres_in(int unit) {
  return unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

fi::Grid grid_of(const nifti_image& header) {
  const auto& map = (header.sform_code > 0 ? header.sto_xyz : header.qto_xyz).m;
  const double unit = millimetres_in(header.xyz_units);
  fi::Grid grid(header.nx, header.ndim > 1 ? header.ny : 1, header.ndim > 2 ? header.nz : 1);
  const auto sign = [&](int row) { return grid.dimensions() == 2 && row < 2 ? -1 : 1; };
  for (int axis = 0; axis < 3; ++axis) {
    grid.origin.at(axis) = sign(axis) * unit * map[axis][3];
    const double length = std::hypot(map[0][axis], map[1][axis], map[2][axis]);
    if (length == 0 && axis == grid.dimensions()) continue;
    grid.spacing.at(axis) = unit * length;
    for (int row = 0; row < 3; ++row) {
      grid.direction.at(3 * row + axis) = sign(row) * map[row][axis] / length;
    }
  }
  return grid;
}

/// The file's vectors are in the world, in its own unit, and ours run along the grid's axes.
/// DISPVECT is in RAS, and VECTOR, as ITK and ANTs write it, in LPS.
void turn_vectors(Picture& field, const nifti_image& header, bool to_world) {
  const int dimensions = field.grid.dimensions();
  const double unit = millimetres_in(header.xyz_units);
  fi::Grid axes = field.grid;
  axes.origin = {0, 0, 0};
  axes.spacing = {1 / unit, 1 / unit, 1 / unit};
  if ((header.intent_code == NIFTI_INTENT_VECTOR) != (dimensions == 2)) {
    for (int i = 0; i < 6; ++i) axes.direction.at(i) *= -1;
  }
  std::array<fi::Vector, 3> columns = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (fi::Vector& column : columns)
    column = to_world ? axes.to_world(column) : axes.to_index(column);
  const std::size_t count = field.grid.count();
  for (std::size_t i = 0; i < count; ++i) {
    float* v = &field.values[i];
    const fi::Vector old = {v[0], v[count], dimensions == 3 ? v[2 * count] : 0};
    for (int row = 0; row < dimensions; ++row) {
      v[row * count] = static_cast<float>(
          columns[0].at(row) * old[0] + columns[1].at(row) * old[1] + columns[2].at(row) * old[2]);
    }
  }
}

void check_field(const nifti_image& header, int dimensions, std::int64_t volumes) {
  const bool is_vector = header.intent_code == NIFTI_INTENT_VECTOR;
  if ((!is_vector && header.intent_code != NIFTI_INTENT_DISPVECT) || volumes != dimensions) {
    throw std::runtime_error("it is no displacement: " + std::to_string(dimensions) +
                             " components with the intent DISPVECT (1006) or VECTOR (1007)");
  }
  // Other programs use VECTOR too, for positions or with other axes, and say so in the name.
  if (is_vector && header.intent_name[0] != '\0') {
    throw std::runtime_error(std::string("its vectors are of the kind '") + header.intent_name +
                             "', and not ITK's displacements; convert it to ITK's format");
  }
}

}  // namespace

Picture read_nifti(const std::string& path, bool is_field) {
  nifti_set_debug_level(0);
  const std::shared_ptr<nifti_image> header(nifti_image_read(path.c_str(), 0), nifti_image_free);
  if (header == nullptr) throw std::runtime_error("it has no valid NIfTI header");
  Picture volume{grid_of(*header), 1, false, {}};
  volume.nifti = std::make_shared<NiftiDetails>(NiftiDetails{header});
  // The displacements of a slice have only the world's x and y.
  if (volume.grid.dimensions() == 2 &&
      std::hypot(volume.grid.direction[6], volume.grid.direction[7]) > 1e-4) {
    throw std::runtime_error("it is a single slice that is tilted out of the world's x-y plane");
  }
  const auto volumes = header->nvox / static_cast<std::int64_t>(volume.grid.count());
  if (is_field) {
    check_field(*header, volume.grid.dimensions(), volumes);
  } else if (volumes != 1) {
    throw std::runtime_error("it holds " + std::to_string(volumes) + " volumes, and must hold one");
  }
  Voxels voxels = read_voxels(*header);
  volume.values = voxels.values();
  if (!is_field) {
    volume.voxels = std::make_shared<Voxels>(std::move(voxels));
    return volume;
  }
  for (const float value : volume.values) {
    if (!std::isfinite(value)) throw std::runtime_error("it has displacements that are not finite");
  }
  volume.channels = volume.grid.dimensions();
  turn_vectors(volume, *header, false);
  return volume;
}

void write_nifti(const std::string& path, const Picture& picture, bool is_field) {
  Picture volume = picture;
  const int dimensions = picture.grid.dimensions();
  nifti_image header = *picture.nifti->header;  // a shallow copy, which is never freed
  header.intent_code = NIFTI_INTENT_NONE;
  if (picture.voxels != nullptr && picture.voxels->has_label_intent()) {
    header.intent_code = picture.voxels->intent;
  }
  if (is_field) {
    // ITK reads DISPVECT only with three components.
    header.intent_code = dimensions == 3 ? NIFTI_INTENT_DISPVECT : NIFTI_INTENT_VECTOR;
    turn_vectors(volume, header, true);
  }
  const auto voxels = picture.voxels != nullptr
                          ? picture.voxels
                          : std::make_shared<const Voxels>(Voxels{std::move(volume.values)});
  for (const auto& [code, empty] : data_types()) {
    if (empty.index() == voxels->stored.index()) header.datatype = code;
  }
  nifti_datatype_sizes(header.datatype, &header.nbyper, &header.swapsize);
  header.nifti_type = NIFTI_FTYPE_NIFTI1_1;
  if (is_field || header.ndim > 3) header.ndim = is_field ? 5 : dimensions;
  header.nz = picture.grid.size[2];
  header.nt = header.nv = header.nw = 1;
  header.nu = picture.channels;
  header.intent_name[0] = '\0';
  header.intent_p1 = header.intent_p2 = header.intent_p3 = header.cal_min = header.cal_max = 0;
  header.scl_slope = voxels->slope;
  header.scl_inter = voxels->intercept;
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
  const auto put_samples = [&](const auto& samples) {
    return put(samples.data(), samples.size() * sizeof samples[0]);
  };
  const nifti1_extender no_extensions{};
  const bool is_whole = put(&stored, sizeof stored) && put(&no_extensions, sizeof no_extensions) &&
                        std::visit(put_samples, voxels->stored);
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

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "picture.hpp"

namespace imaging {
namespace {

namespace fs = std::filesystem;

struct FloHeader {
  char magic[4];
  std::int32_t width, height;
};

std::string first_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(std::strerror(errno));
  if (fs::is_directory(path)) throw std::runtime_error("it is a folder");
  std::string bytes(4, '\0');
  file.read(bytes.data(), 4);
  if (file.gcount() == 0) throw std::runtime_error("it is empty");
  return bytes;
}

Picture read_flo(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  FloHeader header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file) throw std::runtime_error("it is cut short");
  Picture field{{header.width, header.height}, 2, false, {}};
  const std::size_t count = field.grid.count();
  if (fs::file_size(path) != sizeof header + 8 * count) {
    throw std::runtime_error("its length does not match its header");
  }
  field.values.resize(2 * count);
  for (std::size_t i = 0; i < 2 * count; ++i) {
    file.read(reinterpret_cast<char*>(&field.values[i % 2 * count + i / 2]), sizeof(float));
  }
  // The format marks an unknown displacement by a value above 1e9.
  for (const float value : field.values) {
    if (!(std::abs(value) <= 1e9F)) throw std::runtime_error("it has unknown displacements");
  }
  return field;
}

void write_flo(const std::string& path, const Picture& field) {
  std::ofstream file(path, std::ios::binary);
  const FloHeader header{{'P', 'I', 'E', 'H'},
                         static_cast<std::int32_t>(field.grid.size[0]),
                         static_cast<std::int32_t>(field.grid.size[1])};
  file.write(reinterpret_cast<const char*>(&header), sizeof header);
  const std::size_t count = field.grid.count();
  for (std::size_t i = 0; i < 2 * count; ++i) {
    file.write(reinterpret_cast<const char*>(&field.values[i % 2 * count + i / 2]), sizeof(float));
  }
  file.close();
  if (!file) throw std::runtime_error(std::strerror(errno));
}

Picture load(const std::string& path, bool is_field) try {
  const std::string start = first_bytes(path);
  if (is_field && start == "PIEH") return read_flo(path);
  if (!is_field && start == "\x89PNG") return read_png(path);
  if (is_nifti_name(path)) return read_nifti(path, is_field);
  if (is_field) throw std::runtime_error("it is no displacement: a .flo file or a NIfTI file");
  throw std::runtime_error(start.rfind("\xFF\xD8", 0) == 0
                               ? "it is a JPEG file; save it as PNG"
                               : "it is neither a PNG file nor a NIfTI volume (.nii, .nii.gz)");
} catch (const std::exception& error) {
  throw std::runtime_error("cannot read " + path + ": " + error.what());
}

/// A file that is being written. It is removed on an error, and if a signal ends the program.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : path_(
            fs::path(path).replace_filename("imaging-" + std::to_string(::getpid()) + ".partial")) {
    current_ = path_.c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGXCPU, SIGXFSZ}) {
      if (std::signal(signal, remove_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    ::unlink(path_.c_str());
    current_ = "";
  }

  const std::string& path() const { return path_; }

 private:
  static void remove_and_end(int signal) {
    ::unlink(current_);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline std::atomic<const char*> current_ = "";
  std::string path_;
};

}  // namespace

bool is_nifti_name(const std::string& path) {
  std::string name = path;
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  fs::path plain = name;
  if (plain.extension() == ".gz") plain = plain.stem();
  return plain.extension() == ".nii" || plain.extension() == ".hdr" || plain.extension() == ".img";
}

Picture load_picture(const std::string& path) {
  return load(path, false);
}

Picture load_field(const std::string& path) {
  return load(path, true);
}

void save(const std::string& path, const Picture& picture, bool is_field) try {
  const Draft draft(path);
  if (is_nifti_name(path)) {
    write_nifti(draft.path(), picture, is_field);
  } else if (is_field) {
    write_flo(draft.path(), picture);
  } else {
    write_png(draft.path(), picture);
  }
  fs::rename(draft.path(), path);
} catch (const std::exception& error) {
  throw std::runtime_error("cannot write " + path + ": " + error.what());
}

}  // namespace imaging

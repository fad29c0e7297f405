#pragma once

#include <fdtdk/buffer.hpp>
#include <fdtdk/image/context.hpp>
#include <fdtdk/image/grid.hpp>
#include <fdtdk/module.hpp>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "image/cell.hpp"

namespace fdtdk::image::detail {

/// CUDA's limit along y and z.
constexpr unsigned most_blocks = 65535;
/// Fewer values than this are not worth waking threads for.
constexpr Offset least_parallel_work = 8192;

/// The grid must be valid.
inline Extent extent_of(const Grid& grid) {
  return {{static_cast<int>(grid.size[0]), static_cast<int>(grid.size[1]),
           static_cast<int>(grid.size[2])}};
}

/// The blocks of `size` that cover `count`.
inline unsigned blocks_for(Offset count, Offset size) {
  return static_cast<unsigned>((count + size - 1) / size);
}

/// The device code of this folder.
std::string_view core_code();

/// What is behind a Context.
class Engine {
 public:
  Engine(Device device, StreamHandle stream, std::optional<Stream> owner = std::nullopt);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();
  static Engine& of(const Context& context);

  const Device& device() const { return device_; }
  StreamHandle stream() const { return stream_; }
  bool is_gpu() const { return device_.is_gpu(); }

  /// Loaded at its first use. The name must be a literal.
  const Kernel& kernel(const char* name, std::string_view code = core_code());

  /// The threads that for_each_cell expects.
  Launch cell_launch(const Extent& extent) const;

  /// Calls an operation (see cell.hpp) for each cell.
  template <class Operation>
  void run(const Operation& operation, std::string_view code = core_code()) {
    if (is_gpu())
      kernel(Operation::kernel, code).launch(cell_launch(operation.extent), operation);
    else
      run_on_cpu(operation);
  }

  /// Copies from the device, after the stream's work.
  template <class T>
  T fetch(const T* value) const {
    T host{};
    copy<T>(device_, {value, 1}, {&host, 1}, stream_);
    return host;
  }

  /// Copies to the device, after the stream's work.
  template <class T>
  void store(const T& value, T* place) const {
    copy<T>(device_, {&value, 1}, {place, 1}, stream_);
  }

  /// Copies from the device into host memory that the next call reuses.
  std::vector<float>& fetch_samples(const float* values, std::size_t count) {
    host_samples_.resize(count);
    copy<float>(device_, {values, count}, {host_samples_.data(), count}, stream_);
    return host_samples_;
  }

  /// Queues a copy within the device.
  void copy_floats(const float* from, float* to, std::size_t count) const {
    enqueue_copy<float>(device_, {from, count}, {to, count}, stream_);
  }

  /// Where reductions keep their partial results. It starts as zeros.
  double* partials();
  /// Host memory for a filter's weights, kept so that a warm call allocates nothing.
  std::vector<float>& host_weights() { return host_weights_; }

  /// The fluid operator keeps its plans here.
  std::shared_ptr<void>& fft_plans() { return fft_plans_; }

  std::size_t scratch_bytes() const;
  void release_scratch();

 private:
  friend class Scratch;

  template <class Operation>
  static void run_on_cpu(const Operation& shared) {
    const Extent extent = shared.extent;
    const Offset rows = static_cast<Offset>(extent.size[1]) * extent.size[2];
#pragma omp parallel if (extent.count() > least_parallel_work)
    {
      const Operation operation = shared;  // no store can change a local copy
#pragma omp for schedule(static)
      for (Offset row = 0; row < rows; ++row) {
        const auto y = static_cast<int>(row % extent.size[1]);
        const auto z = static_cast<int>(row / extent.size[1]);
        for (int x = 0; x < extent.size[0]; ++x) operation(extent.cell(x, y, z));
      }
    }
  }

  Device device_;
  StreamHandle stream_;
  std::optional<Stream> stream_owner_;  // before the plans, which refer to the stream
  std::map<std::string_view, Kernel> kernels_;
  Buffer<double> partials_;
  std::vector<float> host_weights_;
  std::vector<float> host_samples_;
  std::shared_ptr<void> fft_plans_;
  std::vector<Buffer<float>> scratch_;  // one for each depth of nested Scratch objects
  std::size_t scratch_in_use_ = 0;
};

/// Borrows floats of the context's scratch memory, with any content, until the end of its scope.
/// An operation that is called meanwhile gets other memory.
class Scratch {
 public:
  Scratch(Engine& engine, std::size_t floats);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { --engine_.scratch_in_use_; }

  /// What `take` uses up: each piece is aligned to 256 bytes.
  static std::size_t padded(std::size_t floats) { return (floats + 63) / 64 * 64; }
  /// The next piece.
  float* take(std::size_t floats);

 private:
  Engine& engine_;
  float* next_;
  std::size_t left_;
};

}  // namespace fdtdk::image::detail

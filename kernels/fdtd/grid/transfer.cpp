#include "fdtd/grid/transfer.hpp"

#include <omp.h>

#include <exception>

namespace fdtdk::fdtd {
namespace {

constexpr std::int64_t staged_values = 1 << 20;

}  // namespace

void for_each_piece(const Box& box, const std::function<void(const Box& piece)>& visit) {
  const Extent extent = extent_of(box);
  if (is_empty(box)) return;
  if (extent.count() <= staged_values) return visit(box);
  const int axis = extent.n[0] > 1 ? 0 : extent.n[1] > 1 ? 1 : 2;
  const std::int64_t layers =
      std::max<std::int64_t>(1, staged_values / (extent.count() / extent.n[axis]));
  for (Box piece = box; piece.begin[axis] < box.end[axis]; piece.begin[axis] += layers) {
    piece.end[axis] = std::min(piece.begin[axis] + layers, box.end[axis]);
    for_each_piece(piece, visit);
  }
}

Transfer::Transfer(const Device& device, StreamHandle stream, Engine& engine,
                   const Lattice& lattice, detail::Team& team)
    : stream_(stream),
      engine_(engine),
      lattice_(lattice),
      team_(team),
      staging_(device, staged_values) {}

void Transfer::read(const Section& section, float factor, float* into) {
  for_each_piece(section.box, [&](const Box& piece) {
    const Extent extent = extent_of(piece);
    engine_.run(Copy{extent, section.part(piece).values, packed(staging_.data(), extent), factor});
    staging_.download({into, static_cast<std::size_t>(extent.count())}, 0, stream_);
    into += extent.count();
  });
}

std::vector<float> Transfer::read(const Section& section, float factor) {
  std::vector<float> values(extent_of(section.box).count());
  read(section, factor, values.data());
  return values;
}

void Transfer::write_piece(const Section& piece, const std::vector<float>& values) {
  const Extent extent = extent_of(piece.box);
  staging_.upload(values, 0, stream_);
  engine_.run(Copy{extent, packed(staging_.data(), extent), piece.values, 1});
}

void Transfer::write(const Section& section, const Filler& fill) {
  for_each_piece(section.box,
                 [&](const Box& piece) { write_piece(section.part(piece), fill(piece)); });
}

void Transfer::write_in_parallel(const Section& section, const Filler& fill) {
  std::vector<Box> pieces;
  for_each_piece(section.box, [&](const Box& piece) { pieces.push_back(piece); });
  const auto threads = static_cast<std::size_t>(omp_get_max_threads());
  // With fewer pieces than threads, the filler's own loops use them better.
  if (pieces.size() < threads) return write(section, fill);
  // The calling thread writes one batch while the others fill the next. It alone uses the stream,
  // which may be its own default one.
  const std::size_t batch = threads > 4 ? threads - 1 : threads;
  std::vector<std::vector<float>> values(2 * batch);
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  };
  for (std::size_t written = 0, filled = 0; written < pieces.size();) {
    const std::size_t end = std::min(filled + batch, pieces.size());
#pragma omp parallel
    {
      if (omp_get_thread_num() == 0) {
        attempt([&] {
          for (; written < filled; ++written)
            write_piece(section.part(pieces[written]), values[written % values.size()]);
        });
      }
#pragma omp for schedule(dynamic) nowait
      for (std::size_t i = filled; i < end; ++i)
        attempt([&] { values[i % values.size()] = fill(pieces[i]); });
    }
    if (failure) std::rethrow_exception(failure);
    filled = end;
  }
}

void Transfer::gather(const Section& section, float factor, float* into) {
  if (!lattice_.is_divided()) return read(section, factor, into);
  for_each_piece(section.box, [&](const Box& piece) {
    std::vector<float> values(extent_of(piece).count());
    gather(read(section.part(lattice_.own(piece)), factor), piece, 1, values.data());
    copy<float>(staging_.device(), values, {into, values.size()}, stream_);
    into += values.size();
  });
}

std::vector<float> Transfer::gather(const Section& section, float factor) {
  std::vector<float> values(extent_of(section.box).count());
  gather(section, factor, values.data());
  return values;
}

void Transfer::scatter(const Section& section, const Filler& fill) {
  for_each_piece(section.box, [&](const Box& piece) {
    write(section.part(lattice_.own(piece)), [&](const Box& own) {
      std::vector<float> values(extent_of(own).count());
      copy_shared_cells(fill(piece).data(), piece, values.data(), own);
      return values;
    });
  });
}

}  // namespace fdtdk::fdtd

#include "fdtd/io/checkpoint_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "base/causes.hpp"

namespace fdtdk::fdtd {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "numbers are written as they lie in memory");

constexpr std::string_view signature = "FDTDKCHK";
constexpr std::uint32_t format_version = 5;
constexpr std::uint64_t header_size = signature.size() + sizeof format_version;
constexpr std::uint64_t trailer_size = sizeof(std::uint32_t);

}  // namespace

CheckpointWriter::CheckpointWriter(const std::string& path, bool writes) {
  if (writes) file_.emplace(path);
  append(signature.data(), signature.size());
  append(&format_version, sizeof format_version);
}

void CheckpointWriter::begin_record(const std::string& name, std::uint64_t size) {
  const std::uint64_t sizes[] = {name.size(), size};
  append(sizes, sizeof sizes);
  append(name.data(), name.size());
}

void CheckpointWriter::append(const void* bytes, std::size_t size) {
  if (!file_) return;
  checksum_.add_bytes(bytes, size);
  file_->write({static_cast<const char*>(bytes), size});
}

void CheckpointWriter::commit() {
  const std::uint32_t sum = checksum_.value();
  append(&sum, sizeof sum);
  if (file_) file_->commit();
}

CheckpointReader::CheckpointReader(std::string path)
    : path_(std::move(path)), file_(path_, std::ios::binary | std::ios::ate) {
  if (!file_)
    fail(cause::unreadable, fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
  size_ = static_cast<std::uint64_t>(file_.tellg());
  check_header();
  check_sum();
  const std::uint64_t end = size_ - trailer_size;
  for (std::uint64_t at = header_size; at < end;) {
    std::uint64_t sizes[2] = {};
    read_at(at, sizes, sizeof sizes);
    at += sizeof sizes;
    if (at > end || sizes[0] > end - at || sizes[1] > end - at - sizes[0])
      damaged("a record runs past its end");
    std::string name(sizes[0], '\0');
    read_at(at, name.data(), name.size());
    records_[name] = {at + sizes[0], sizes[1]};
    at += sizes[0] + sizes[1];
  }
}

void CheckpointReader::check_header() {
  std::string start(signature.size(), '\0');
  if (size_ >= header_size + trailer_size) read_at(0, start.data(), start.size());
  if (start != signature) fail(cause::unreadable, path_ + " is not a checkpoint of FdtdKernels");
  read_at(signature.size(), &version_, sizeof version_);
  if (version_ < 1 || version_ > format_version) {
    fail(cause::unsupported_format,
         fmt::format("the checkpoint {} has version {}, and this release reads 1 to {}", path_,
                     version_, format_version),
         {"use a later release of FdtdKernels"});
  }
}

void CheckpointReader::check_sum() {
  const std::uint64_t end = size_ - trailer_size;
  std::vector<char> block(1 << 20);
  Checksum sum;
  for (std::uint64_t at = 0; at < end; at += block.size()) {
    const std::size_t size = std::min<std::uint64_t>(block.size(), end - at);
    read_at(at, block.data(), size);
    sum.add_bytes(block.data(), size);
  }
  std::uint32_t stored = 0;
  read_at(end, &stored, sizeof stored);
  if (stored != sum.value()) damaged("its checksum is wrong, so it was cut short or changed");
}

void CheckpointReader::read_at(std::uint64_t offset, void* into, std::size_t size) {
  errno = 0;
  if (file_.seekg(static_cast<std::streamoff>(offset))
          .read(static_cast<char*>(into), static_cast<std::streamsize>(size)))
    return;
  if (errno == 0) damaged("it ends early");
  fail(cause::unreadable, fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
}

std::uint64_t CheckpointReader::count(const std::string& name, std::size_t unit) const {
  const auto record = records_.find(name);
  if (record == records_.end() || record->second.size % unit != 0)
    damaged("it lacks a whole record " + name);
  return record->second.size / unit;
}

void CheckpointReader::damaged(const std::string& how) const {
  fail(cause::unreadable, fmt::format("the checkpoint {} is damaged: {}", path_, how));
}

}  // namespace fdtdk::fdtd

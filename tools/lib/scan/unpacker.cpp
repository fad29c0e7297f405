#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"
#include "scan/gzip_stream.hpp"
#include "scan/unpacker.hpp"

namespace fdtdk::scan {
namespace {

constexpr std::size_t chunk_size = 128 << 10;

std::string first_of(const char* text, const char* fallback) {
  if (text != nullptr) return text;
  return fallback != nullptr ? fallback : "";
}

PackedEntry describe(archive_entry* entry) {
  using Type = PackedEntry::Type;
  PackedEntry found;
  found.path =
      clean_path(first_of(archive_entry_pathname(entry), archive_entry_pathname_utf8(entry)));
  if (const char* target = archive_entry_hardlink(entry)) {
    return {found.path, Type::hard_link, clean_path(target)};
  }
  const auto type = archive_entry_filetype(entry);
  if (type == AE_IFLNK)
    return {found.path, Type::symlink, first_of(archive_entry_symlink(entry), "")};
  if (type == AE_IFDIR) found.type = Type::folder;
  if (type == AE_IFREG) found.type = Type::file;
  return found;
}

class LibarchiveUnpacker final : public Unpacker {
 public:
  LibarchiveUnpacker(binary::Region file, Packaging packaging, Budget& budget)
      : file_(std::move(file)), packaging_(packaging), budget_(budget) {
    open(true);
  }

  std::optional<PackedEntry> next() override {
    // Skipping an entry of a compressed stream decompresses it all the same.
    if (packaging_ == Packaging::compressed && unread_) budget_.spend_bytes(declared_size());
    const int status = archive_read_next_header(reader_.get(), &entry_);
    if (status == ARCHIVE_EOF && packaging_ == Packaging::compressed && may_be_tar_ &&
        archive_file_count(reader_.get()) == 0) {
      open(false);  // any data that begins with zeros passes for an empty tar
      return next();
    }
    if (status == ARCHIVE_EOF) return finish();
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) reject(ARCHIVE_FATAL, "entry header");
    budget_.spend_entry();
    unread_ = true;
    if (archive_format(reader_.get()) == ARCHIVE_FORMAT_RAW) {
      return PackedEntry{"", PackedEntry::Type::file, ""};
    }
    return describe(entry_);
  }

  binary::Region contents(std::size_t memory_limit) override {
    unread_ = false;
    if (packaging_ == Packaging::tar && archive_entry_sparse_count(entry_) == 0) {
      broken_ = !file_.holds(position(), declared_size());
      return file_.slice(position(), declared_size(), "tar entry's data").as_file();
    }
    budget_.require_bytes(declared_size());
    Spool spool(declared_size() > memory_limit ? 0 : memory_limit);
    while (const la_ssize_t count =
               archive_read_data(reader_.get(), output_.data(), output_.size())) {
      if (count < 0) reject(static_cast<int>(count), "entry's data");
      budget_.spend_bytes(count);
      spool.append(std::string_view(output_).substr(0, count));
    }
    return std::move(spool).finish();
  }

  bool is_broken() const override { return broken_; }

 private:
  void open(bool may_be_tar) {
    may_be_tar_ = may_be_tar;
    at_ = 0;
    if (packaging_ == Packaging::compressed && GzipStream::begins(file_)) gzip_.emplace(file_);
    reader_.reset(archive_read_new());
    if (!reader_) throw std::bad_alloc();
    enable_formats();
    archive_read_set_callback_data(reader_.get(), this);
    archive_read_set_read_callback(reader_.get(), read_input);
    if (packaging_ != Packaging::compressed) {
      archive_read_set_skip_callback(reader_.get(), skip_input);
      archive_read_set_seek_callback(reader_.get(), seek_input);
    }
    if (archive_read_open1(reader_.get()) == ARCHIVE_OK) return;
    if (packaging_ != Packaging::zip) reject(ARCHIVE_FATAL, "header");
    binary::damaged("zip directory", file_.size(),
                    "it is missing; the file is cut short or damaged");
  }

  void enable_formats() {
    archive* reader = reader_.get();
    if (packaging_ == Packaging::zip) {
      // The streaming reader would take a file that is cut short for a whole one.
      archive_read_support_format_zip_seekable(reader);
      return;
    }
    if (may_be_tar_) archive_read_support_format_tar(reader);
    if (packaging_ == Packaging::tar) return;
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (gzip_) return;
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
  }

  std::nullopt_t finish() {
    // The checksum follows the tar's end.
    while (const std::size_t count = gzip_ ? gzip_->read(input_) : 0) budget_.spend_bytes(count);
    // libarchive accepts a tar that stops between two entries.
    constexpr std::uint64_t block = 512;
    const bool ends_with_zeros =
        file_.peek(file_.size() - std::min(block, file_.size()), block) == std::string(block, '\0');
    if (packaging_ == Packaging::tar && !ends_with_zeros && position() >= file_.size()) {
      binary::damaged("tar end marker", file_.size(), "it is missing; the file is cut short");
    }
    return std::nullopt;
  }

  std::uint64_t declared_size() const {
    return std::max<la_int64_t>(archive_entry_size(entry_), 0);
  }
  std::uint64_t position() const {
    return std::max<la_int64_t>(archive_filter_bytes(reader_.get(), -1), 0);
  }

  [[noreturn]] void reject(int status, const std::string& structure) {
    broken_ = status == ARCHIVE_FATAL || input_failure_;
    if (input_failure_) throw Error(*input_failure_);
    const char* format = packaging_ == Packaging::zip   ? "zip "
                         : packaging_ == Packaging::tar ? "tar "
                                                        : "compressed ";
    const std::string reason =
        first_of(archive_error_string(reader_.get()), "it is cut short or damaged");
    binary::damaged(format + structure,
                    gzip_                                     ? gzip_->offset()
                    : archive_filter_count(reader_.get()) > 0 ? position()
                                                              : at_,
                    trim(reason));
  }

  static la_ssize_t read_input(archive* /*reader*/, void* data, const void** buffer) {
    auto& self = *static_cast<LibarchiveUnpacker*>(data);
    try {
      const std::size_t count =
          self.gzip_ ? self.gzip_->read(self.input_)
                     : self.file_.read(self.at_, self.input_.size(), self.input_.data());
      self.at_ += count;
      *buffer = self.input_.data();
      return static_cast<la_ssize_t>(count);
    } catch (const Error& error) {
      self.input_failure_ = error.finding();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t skip_input(archive* /*reader*/, void* data, la_int64_t wanted) {
    auto& self = *static_cast<LibarchiveUnpacker*>(data);
    const std::uint64_t count = std::min<std::uint64_t>(wanted, self.file_.size() - self.at_);
    self.at_ += count;
    return static_cast<la_int64_t>(count);
  }

  static la_int64_t seek_input(archive* /*reader*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<LibarchiveUnpacker*>(data);
    const std::uint64_t base = whence == SEEK_SET   ? 0
                               : whence == SEEK_CUR ? self.at_
                                                    : self.file_.size();
    if (base + offset > self.file_.size()) return ARCHIVE_FATAL;
    self.at_ = base + offset;
    return static_cast<la_int64_t>(self.at_);
  }

  binary::Region file_;
  Packaging packaging_;
  Budget& budget_;
  std::uint64_t at_ = 0;
  std::optional<GzipStream> gzip_;
  std::optional<Finding> input_failure_;  // an exception must not pass through libarchive
  std::string input_ = std::string(chunk_size, '\0');
  std::string output_ = std::string(chunk_size, '\0');
  archive_entry* entry_ = nullptr;
  bool may_be_tar_ = true;
  bool unread_ = false;
  bool broken_ = false;
  std::unique_ptr<archive, int (*)(archive*)> reader_{nullptr, archive_read_free};
};

}  // namespace

std::unique_ptr<Unpacker> unpack(const binary::Region& file, Packaging packaging, Budget& budget) {
  return std::make_unique<LibarchiveUnpacker>(file, packaging, budget);
}

}  // namespace fdtdk::scan

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fix/output/deflate.hpp"

namespace fdtdk::fix {

/// A zip that is to be copied with a few members changed. libarchive would compress all the others
/// again, and convert their names by the locale.
class ZipFile {
 public:
  using NewContents = std::function<std::optional<binary::Region>(const std::string& name)>;

  explicit ZipFile(const binary::Region& file);

  /// As a scan gives them: without a leading "./" or "/".
  std::vector<std::string> names() const;
  void read(const std::string& name, const Sink& sink) const;

  /// Every member keeps its place in the order, its permissions and its time.
  void write_copy(const NewContents& contents_of, const Sink& sink) const;

 private:
  struct Member {
    std::string fields;                ///< The fixed part of its entry in the central directory.
    std::string name, extra, comment;  ///< `extra` is without the zip64 field.
    std::uint64_t size, stored_size, offset;
  };

  static Member read_member(const binary::Record& directory, std::uint64_t& at);
  static std::string local_header(const Member& member);
  static std::string central_entry(const Member& member);
  binary::Region stored_bytes(const Member& member) const;

  binary::Region file_;
  std::vector<Member> members_;
  std::string comment_;
};

}  // namespace fdtdk::fix

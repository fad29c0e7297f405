#include "fix/output/zip_file.hpp"

#include <algorithm>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "binary/write/patch.hpp"
#include "scan/packaging.hpp"

namespace fdtdk::fix {
namespace {

using binary::little_endian;
using binary::put;
using binary::Record;
using binary::Region;

constexpr std::string_view local_magic = "PK\3\4", central_magic = "PK\1\2", end_magic = "PK\5\6",
                           end64_magic = "PK\6\6", locator_magic = "PK\6\7";
constexpr std::uint64_t local_size = 30, central_size = 46, end_size = 22, end64_size = 56,
                        locator_size = 20;
/// A field with this value stands in the zip64 records.
constexpr std::uint64_t see_zip64 = 0xFFFFFFFF;
constexpr std::uint16_t zip64_id = 1, zip64_version = 45;
constexpr std::uint16_t method_stored = 0, method_deflated = 8;
constexpr std::uint16_t flag_encrypted = 1, flag_sizes_follow = 8, flag_utf8 = 0x800;

// In an entry of the central directory. A local header repeats those from `version` to
// `extra_size`.
namespace field {
constexpr unsigned version = 6, flags = 8, method = 10, crc = 16, stored_size = 20, size = 24,
                   name_size = 28, extra_size = 30, comment_size = 32, offset = 42;
}

std::uint16_t u16(const std::string& fields, unsigned at) {
  return Record(fields, 0, "zip entry").u16(at);
}

/// Sets the fields at `places` to `values`, and returns the zip64 field if they are too large.
std::string put_sizes(std::string& fields, const std::vector<unsigned>& places,
                      const std::vector<std::uint64_t>& values) {
  const bool is_large = *std::max_element(values.begin(), values.end()) >= see_zip64;
  std::string zip64 = little_endian(zip64_id, 2) + little_endian(8 * values.size(), 2);
  for (std::size_t i = 0; i < values.size(); ++i) {
    put(fields, places[i], 4, is_large ? see_zip64 : values[i]);
    zip64 += little_endian(values[i], 8);
  }
  if (!is_large) return {};
  put(fields, field::version, 2, std::max(u16(fields, field::version), zip64_version));
  return zip64;
}

std::string end_records(std::uint64_t count, std::uint64_t size, std::uint64_t offset,
                        const std::string& comment) {
  std::string records;
  if (count >= 0xFFFF || offset + size >= see_zip64) {
    records.append(end64_magic).append(little_endian(end64_size - 12, 8));
    records += little_endian(zip64_version, 2) + little_endian(zip64_version, 2);
    for (const std::uint64_t value : {std::uint64_t{0}, count, count, size, offset}) {
      records += little_endian(value, 8);
    }
    records.append(locator_magic).append(little_endian(0, 4));
    records += little_endian(offset + size, 8) + little_endian(1, 4);
  }
  const std::string short_count = little_endian(std::min<std::uint64_t>(count, 0xFFFF), 2);
  return records.append(end_magic) + little_endian(0, 4) + short_count + short_count +
         little_endian(std::min(size, see_zip64), 4) +
         little_endian(std::min(offset, see_zip64), 4) + little_endian(comment.size(), 2) + comment;
}

std::uint64_t find_end_record(const Region& file) {
  const std::uint64_t start = file.size() - std::min(file.size(), end_size + 0xFFFF);
  const std::string tail = file.peek(start, end_size + 0xFFFF);
  const std::size_t at = tail.rfind(end_magic, tail.size() - end_size);
  if (at == std::string::npos)
    binary::damaged("zip", file.size(), "its central directory is missing");
  return start + at;
}

}  // namespace

ZipFile::ZipFile(const Region& file) : file_(file) {
  const std::uint64_t end_at = find_end_record(file);
  const Record end = file.record(end_at, end_size, "zip end record");
  comment_ = file.peek(end_at + end_size, end.u16(20));
  std::uint64_t size = end.u32(12);
  std::uint64_t offset = end.u32(16);
  if (end_at >= locator_size && file.peek(end_at - locator_size, 4) == locator_magic) {
    const Record locator = file.record(end_at - locator_size, locator_size, "zip64 locator");
    const Record end64 = file.record(locator.u64(8), end64_size, "zip64 end record");
    size = end64.u64(40);
    offset = end64.u64(48);
  }
  const Record directory = file.record(offset, size, "zip central directory");
  for (std::uint64_t at = 0; at < size;) members_.push_back(read_member(directory, at));
}

ZipFile::Member ZipFile::read_member(const Record& directory, std::uint64_t& at) {
  const auto take = [&](std::uint64_t length) {
    at += length;
    return std::string(directory.view(at - length, length));
  };
  const Record fields(take(central_size), 0, "zip entry");
  if (fields.view(0, 4) != central_magic) directory.reject("an entry's signature is missing");
  if ((fields.u16(field::flags) & flag_encrypted) != 0) {
    fail(cause::unsupported_format, "the zip has encrypted members");
  }
  Member member{fields.bytes(),
                take(fields.u16(field::name_size)),
                "",
                "",
                fields.u32(field::size),
                fields.u32(field::stored_size),
                fields.u32(field::offset)};
  const Record extra(take(fields.u16(field::extra_size)), 0, "zip extra field");
  member.comment = take(fields.u16(field::comment_size));
  for (std::uint64_t part = 0; part + 4 <= extra.size(); part += 4 + extra.u16(part + 2)) {
    if (extra.u16(part) != zip64_id) {
      member.extra += extra.view(part, 4 + extra.u16(part + 2));
      continue;
    }
    std::uint64_t next = part + 4;
    for (std::uint64_t* value : {&member.size, &member.stored_size, &member.offset}) {
      if (*value == see_zip64) *value = extra.u64(std::exchange(next, next + 8));
    }
  }
  return member;
}

Region ZipFile::stored_bytes(const Member& member) const {
  const Record header = file_.record(member.offset, local_size, "zip member's header");
  if (header.view(0, 4) != local_magic) header.reject("its signature is missing");
  return file_.slice(member.offset + local_size + header.u16(26) + header.u16(28),
                     member.stored_size, "zip member");
}

std::vector<std::string> ZipFile::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const Member& member : members_) names.push_back(scan::clean_path(member.name));
  return names;
}

void ZipFile::read(const std::string& name, const Sink& sink) const {
  const auto is_named = [&](const Member& member) { return scan::clean_path(member.name) == name; };
  const auto count = std::count_if(members_.begin(), members_.end(), is_named);
  if (count != 1) {
    fail(cause::unsupported_format, "the zip has " + counted(count, "member") + " named " + name);
  }
  const Member& member = *std::find_if(members_.begin(), members_.end(), is_named);
  const std::uint16_t method = u16(member.fields, field::method);
  if (method == method_stored) return stored_bytes(member).for_each_chunk(sink);
  if (method != method_deflated) {
    fail(cause::unsupported_format, name + " is compressed with another method than deflate",
         {"unpack the zip, and fix the folder"});
  }
  std::uint64_t left = member.size;
  inflate_raw(stored_bytes(member), [&](std::string_view chunk) {
    if (chunk.size() > left) binary::damaged("zip member", member.offset, "it exceeds its size");
    left -= chunk.size();
    sink(chunk);
  });
}

std::string ZipFile::local_header(const Member& member) {
  std::string fields = member.fields;
  const std::string zip64 =
      put_sizes(fields, {field::size, field::stored_size}, {member.size, member.stored_size});
  put(fields, field::extra_size, 2, zip64.size());
  return std::string(local_magic) + fields.substr(field::version, local_size - 4) + member.name +
         zip64;
}

std::string ZipFile::central_entry(const Member& member) {
  std::string fields = member.fields;
  const std::string zip64 = put_sizes(fields, {field::size, field::stored_size, field::offset},
                                      {member.size, member.stored_size, member.offset});
  put(fields, field::extra_size, 2, zip64.size() + member.extra.size());
  return fields + member.name + zip64 + member.extra + member.comment;
}

void ZipFile::write_copy(const NewContents& contents_of, const Sink& sink) const {
  std::string directory;
  std::uint64_t written = 0;
  for (Member member : members_) {
    Region stored = stored_bytes(member);
    int flags = u16(member.fields, field::flags) & ~flag_sizes_follow;
    if (const auto contents = contents_of(scan::clean_path(member.name))) {
      const Deflated deflated = deflate_raw(*contents);
      stored = deflated.stored;
      member.size = contents->size();
      member.stored_size = stored.size();
      flags &= flag_utf8;
      put(member.fields, field::version, 2, 20);  // the first with deflate
      put(member.fields, field::method, 2, method_deflated);
      put(member.fields, field::crc, 4, deflated.crc);
    }
    put(member.fields, field::flags, 2, flags);
    member.offset = written;
    const std::string header = local_header(member);
    sink(header);
    stored.for_each_chunk(sink);
    written += header.size() + stored.size();
    directory += central_entry(member);
  }
  sink(directory + end_records(members_.size(), directory.size(), written, comment_));
}

}  // namespace fdtdk::fix

#include "scan/walk.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "scan/ar.hpp"
#include "scan/image_manifest.hpp"
#include "scan/layer_stack.hpp"
#include "scan/unpacker.hpp"

namespace fdtdk::scan {
namespace {

namespace fs = std::filesystem;
using binary::Region;
using EntryType = PackedEntry::Type;

Location member_of(const Location& archive, const std::string& path) {
  Location member = archive;
  if (path.empty()) return member;
  member.members.push_back(path);
  member.was_found = true;
  return member;
}

BlobLookup blobs_in_folder(const std::string& folder) {
  return [folder](const std::string& path) -> std::optional<Region> {
    const std::string file = folder + "/" + path;
    std::error_code ignored;
    if (contains("/" + path, "/../") || !fs::is_regular_file(file, ignored)) return std::nullopt;
    return Region(binary::open_file(file));
  };
}

void require_empty_tar(const Region& layer) {
  if (layer.peek(0, 512).find_first_not_of('\0') == std::string::npos) return;
  fail(cause::unreadable, "this layer is not a tar archive");
}

/// The entries of a tar that must wait until its manifest has said whether they are layers.
struct HeldEntries {
  static constexpr std::size_t most = 400;  // each may hold a file descriptor
  static constexpr std::size_t memory_each = 16 << 10;

  std::optional<Region> find(const std::string& path) const {
    const std::string name = fs::path(path).lexically_normal().string();
    const auto link = links.find(name);
    const auto file = files.find(link == links.end() ? name : link->second);
    return file == files.end() ? std::nullopt : std::optional(file->second);
  }

  std::map<std::string, Region> files;
  std::map<std::string, std::string> links;  // docker saves a repeated layer as a link
};

class Walker {
 public:
  Walker(const Visitor& visitor, std::uint64_t input_size)
      : visitor_(visitor), budget_(input_size) {}

  void visit(const Location& where, const Region& bytes, int depth) {
    const Packaging packaging = identify_packaging(bytes);
    if (packaging == Packaging::none) {
      visitor_.on_file(where, bytes);
    } else if (depth >= limits::nesting) {
      throw BudgetExceeded(
          {cause::limit_exceeded,
           Severity::error,
           fmt::format("its archives nest deeper than the limit of {}", limits::nesting),
           {}});
    } else if (packaging == Packaging::ar) {
      visit_ar(where, bytes, depth + 1);
    } else {
      visit_packed(where, *unpack(bytes, packaging, budget_), packaging != Packaging::zip,
                   depth + 1);
    }
  }

  /// False if there is no image.
  bool visit_images(const Location& where, const BlobLookup& blob, int depth) {
    const std::vector<ContainerImage> images = read_image_manifests(blob);
    for (const ContainerImage& image : images) {
      Location root = images.size() > 1 ? member_of(where, image.name) : where;
      root.in_container = true;
      if (visitor_.on_image) visitor_.on_image(root, image.environment);
      LayerStack stack;
      for (auto layer = image.layers.rbegin(); layer != image.layers.rend(); ++layer) {
        budget_.spend_entry();
        guarded(member_of(root, *layer),
                [&] { visit_layer(root, blob(*layer), stack, depth + 1); });
        stack.end_layer();
      }
    }
    return !images.empty();
  }

 private:
  template <class Work>
  void guarded(const Location& where, Work work) {
    try {
      work();
    } catch (const BudgetExceeded&) {
      throw;
    } catch (const Error& error) {
      visitor_.on_error(where, error.finding());
    }
  }

  void visit_entry(const Location& archive, const std::string& path, Unpacker& unpacker,
                   int depth) {
    const Location member = member_of(archive, path);
    guarded(member, [&] { visit(member, unpacker.contents(Spool::usual_memory), depth); });
  }

  static std::optional<PackedEntry> next(Unpacker& unpacker) {
    return unpacker.is_broken() ? std::nullopt : unpacker.next();
  }

  void visit_ar(const Location& where, const Region& bytes, int depth) {
    ArReader reader(bytes);
    while (const auto entry = reader.next()) {
      budget_.spend_entry();
      const Location member = member_of(where, entry->name);
      guarded(member, [&] {
        visit(member, entry->bytes ? *entry->bytes : open_thin(where, entry->name), depth);
      });
    }
  }

  static Region open_thin(const Location& archive, const std::string& name) {
    std::error_code ignored;
    if (!archive.members.empty() || !fs::is_regular_file(archive.file, ignored)) {
      fail(cause::unreadable,
           "a thin archive only names its members, so it must be on disk beside them");
    }
    const fs::path folder = fs::weakly_canonical(archive.file, ignored).parent_path();
    return Region(binary::open_file((folder / name).string()));
  }

  void visit_packed(const Location& where, Unpacker& unpacker, bool may_be_image, int depth) {
    HeldEntries held;
    guarded(where, [&] {
      while (const auto entry = next(unpacker)) {
        if (may_be_image && may_belong_to_image(entry->path) && hold(where, *entry, unpacker, held))
          continue;
        if (entry->type == EntryType::file) visit_entry(where, entry->path, unpacker, depth);
      }
    });
    if (visit_images(where, [&](const std::string& path) { return held.find(path); }, depth))
      return;
    for (const auto& file : held.files) {
      const Location member = member_of(where, file.first);
      guarded(member, [&] { visit(member, file.second, depth); });
    }
  }

  bool hold(const Location& where, const PackedEntry& entry, Unpacker& unpacker,
            HeldEntries& held) {
    const bool is_manifest =
        entry.path == "manifest.json" || entry.path == "index.json" || entry.path == "oci-layout";
    if (held.files.size() + held.links.size() >= HeldEntries::most && !is_manifest) return false;
    if (entry.type == EntryType::file) {
      guarded(member_of(where, entry.path), [&] {
        held.files.insert_or_assign(entry.path, unpacker.contents(HeldEntries::memory_each));
      });
    } else if (entry.type == EntryType::symlink || entry.type == EntryType::hard_link) {
      const fs::path base =
          entry.type == EntryType::symlink ? fs::path(entry.path).parent_path() : "";
      held.links[entry.path] = (base / entry.link_target).lexically_normal().string();
    }
    return true;
  }

  void visit_layer(const Location& root, const std::optional<Region>& layer, LayerStack& stack,
                   int depth) {
    if (!layer) fail(cause::unreadable, "the manifest names this layer, and it is not there");
    const bool compressed = identify_packaging(*layer) == Packaging::compressed;
    const auto open = [&] {
      return unpack(*layer, compressed ? Packaging::compressed : Packaging::tar, budget_);
    };
    // A hard link outlives its target, whose entry holds the bytes.
    std::map<std::string, std::string> surviving_links;
    for (const auto unpacker = open(); const auto entry = next(*unpacker);) {
      if (entry->path.empty()) return require_empty_tar(unpacker->contents(Spool::usual_memory));
      if (!stack.add(*entry)) continue;
      if (entry->type == EntryType::file) visit_entry(root, entry->path, *unpacker, depth);
      if (entry->type == EntryType::hard_link && stack.is_hidden(entry->link_target)) {
        surviving_links.emplace(entry->link_target, entry->path);
      }
    }
    if (surviving_links.empty()) return;
    for (const auto unpacker = open(); const auto entry = next(*unpacker);) {
      const auto link = surviving_links.find(entry->path);
      if (link != surviving_links.end()) visit_entry(root, link->second, *unpacker, depth);
    }
  }

  const Visitor& visitor_;
  Budget budget_;
};

std::uint64_t folder_size(const std::string& folder) {
  std::uint64_t size = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code not_a_file;
    const std::uintmax_t bytes = entry->file_size(not_a_file);
    size += not_a_file ? 0 : bytes;
  }
  return size;
}

template <class Work>
void report_failure(const Location& where, const Visitor& visitor, Work work) {
  try {
    work();
  } catch (const Error& error) {
    visitor.on_error(where, error.finding());
  } catch (const std::bad_alloc&) {
    visitor.on_error(
        where, {cause::out_of_memory, Severity::error, "memory ran out while reading it", {}});
  }
}

}  // namespace

std::string Location::archive() const {
  return members.empty() ? "" : Location{file, {members.begin(), members.end() - 1}}.str();
}

std::string Location::str() const {
  std::string text = file;
  for (const std::string& member : members) text += "(" + member;
  return text + std::string(members.size(), ')');
}

void walk(const Job& job, const Visitor& visitor) {
  const Location where{job.path, {}, !job.folder.empty(), job.in_container, job.folder.size()};
  report_failure(where, visitor, [&] {
    if (job.error) throw Error(*job.error);
    if (job.kind == Job::Kind::image_folder) {
      Walker(visitor, folder_size(job.path)).visit_images(where, blobs_in_folder(job.path), 0);
      return;
    }
    const Region bytes =
        job.kind == Job::Kind::pipe ? spool_pipe(job.path) : Region(binary::open_file(job.path));
    Walker(visitor, bytes.size()).visit(where, bytes, 0);
  });
}

void walk(const std::string& name, const Region& bytes, const Visitor& visitor) {
  const Location where{name, {}};
  report_failure(where, visitor, [&] { Walker(visitor, bytes.size()).visit(where, bytes, 0); });
}

bool is_image_folder(const std::string& path) {
  try {
    return !read_image_manifests(blobs_in_folder(path)).empty();
  } catch (const Error&) {
    return false;  // its files are then listed, and the unreadable one is reported
  }
}

}  // namespace fdtdk::scan

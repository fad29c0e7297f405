#include "machine/library_search.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "system/files.hpp"

namespace fdtdk::machine {
namespace {

// What $LIB stands for differs by distribution.
std::vector<std::string> system_folders() {
  return {"lib/" + system::processor() + "-linux-gnu", "lib64", "lib"};
}

std::string substitute(std::string text, const std::string& name, const std::string& value) {
  for (const std::string& token : {"${" + name + "}", "$" + name}) {
    for (auto at = text.find(token); at != std::string::npos;
         at = text.find(token, at + value.size())) {
      text.replace(at, token.size(), value);
    }
  }
  return text;
}

// The new format may follow a table in the old one. Its strings count from its own start.
std::multimap<std::string, std::string> read_cache(const std::string& path) {
  constexpr std::size_t header_size = 48;
  constexpr std::size_t entry_size = 24;
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  std::string bytes = content.str();
  bytes.erase(0, bytes.find("glibc-ld.so.cache1.1"));
  if (bytes.size() < header_size) return {};

  const auto number = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  };
  const auto text = [&](std::size_t at) {
    return std::string(number(at) < bytes.size() ? &bytes[number(at)] : "");
  };
  std::multimap<std::string, std::string> cache;
  for (std::size_t i = 0; i < number(20) && header_size + (i + 1) * entry_size <= bytes.size();
       ++i) {
    const std::size_t entry = header_size + i * entry_size;
    cache.emplace(text(entry + 4), text(entry + 8));
  }
  return cache;
}

}  // namespace

std::vector<std::string> expand_search_path(const std::string& list, const std::string& origin) {
  std::vector<std::string> folders;
  if (list.empty()) return folders;
  for (const std::string_view entry : split(list, ':')) {
    const std::string folder = substitute(std::string(entry), "PLATFORM", system::processor());
    const bool has_lib = substitute(folder, "LIB", "") != folder;
    for (const std::string& lib : has_lib ? system_folders() : std::vector<std::string>{""}) {
      folders.push_back(
          folder.empty() ? "." : substitute(substitute(folder, "LIB", lib), "ORIGIN", origin));
    }
  }
  return folders;
}

LibrarySearch::LibrarySearch(const std::string& ld_library_path, const std::string& cache_file)
    : environment_(expand_search_path(ld_library_path, ".")), cache_(read_cache(cache_file)) {}

std::vector<std::string> LibrarySearch::candidates(const std::string& name,
                                                   const SearchPaths& paths) const {
  if (contains(name, "/")) return {name};
  std::vector<std::string> files;
  const auto add = [&](const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) files.emplace_back(folder).append("/").append(name);
  };
  if (!paths.runpath) add(paths.rpath);
  add(environment_);
  if (paths.runpath) add(*paths.runpath);
  const auto [first, last] = cache_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) files.push_back(entry->second);
  for (const std::string& lib : system_folders()) add({"/" + lib, "/usr/" + lib});
  return files;
}

bool LibrarySearch::is_cached(const std::string& name, const std::string& path) const {
  const auto [first, last] = cache_.equal_range(name);
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == path; });
}

}  // namespace fdtdk::machine

#include "libdevice/installed.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "libdevice/python.hpp"
#include "machine/toolkit_places.hpp"
#include "system/files.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace machine;
using namespace system;

bool has_libdevice(const std::string& folder) {
  return !glob_below(folder, "libdevice.*bc").empty();
}

class Collector {
 public:
  Collector(const compat::Tables& tables, int sm) : tables_(tables), sm_(sm) {}

  void add(Attempt attempt) {
    const auto is_same = [&](const Attempt& other) { return other.place == attempt.place; };
    if (std::none_of(attempts.begin(), attempts.end(), is_same)) {
      attempts.push_back(std::move(attempt));
    }
  }

  void search_root(const std::string& root, const std::string& origin) {
    const std::string parent = root + "/";
    for (const std::string& below : locations("libdevice_below_root")) {
      search_folder(parent + below, origin);
    }
    search_folder(root, origin);
  }

  // For a layout that we do not know, or a folder far above the toolkit: the nearest level wins.
  void search_tree(const std::string& top, const std::string& origin) {
    constexpr int deepest = 10;
    std::size_t budget = 20'000;
    std::vector<std::string> level = {top};
    for (int depth = 0; depth < deepest && attempts.empty(); ++depth) {
      std::vector<std::string> next;
      for (const std::string& parent : level) {
        for (std::string& folder : glob_below(parent, "*/")) {
          if (--budget == 0) return;
          next.push_back(absolute_path(folder));
          search_folder(next.back(), origin);
        }
      }
      level = std::move(next);
    }
  }

  std::vector<Attempt> attempts;

 private:
  void search_folder(const std::string& folder, const std::string& origin) {
    if (has_libdevice(folder)) add(try_folder(tables_, folder, origin, sm_));
  }

  const compat::Tables& tables_;
  int sm_;
};

}  // namespace

Attempt try_toolkit(const compat::Tables& tables, const Toolkit& toolkit, int sm) {
  if (!toolkit.libdevice_folder.empty()) {
    return try_folder(tables, toolkit.libdevice_folder, toolkit.origin, sm);
  }
  Collector found(tables, sm);
  found.search_root(toolkit.root, toolkit.origin);
  if (!found.attempts.empty()) return found.attempts.front();
  return try_folder(tables, toolkit.root + "/nvvm/libdevice", toolkit.origin, sm);
}

std::vector<Attempt> find_installed(const compat::Tables& tables,
                                    const std::vector<Toolkit>& toolkits, int sm) {
  Collector found(tables, sm);
  std::set<std::string> tried;
  // A place may have libdevice and no compiler, as a wheel or a Windows tree has.
  for (const ToolkitPlace& place : toolkit_places()) {
    for (const Toolkit& toolkit : toolkits) {
      const bool is_due = toolkit.preferred == place.preferred && toolkit.origin == place.origin;
      if (is_due && tried.insert(toolkit.root).second) found.add(try_toolkit(tables, toolkit, sm));
    }
    if (is_folder(place.path)) found.search_root(real_path(place.path), place.origin);
  }
  for (const std::string& folder : ask_python("nvidia").folders) {
    for (const char* wheel : {"/nvidia/cu13", "/nvidia/cuda_nvcc"}) {
      found.search_root(real_path(folder + wheel), "Python's packages");
    }
  }
  return std::move(found.attempts);
}

std::vector<Attempt> find_below(const compat::Tables& tables, const std::string& place, int sm) {
  const std::string origin = "--toolkit";
  if (is_file(place) && ends_with(place, ".bc")) return {try_file(place, origin)};
  Collector found(tables, sm);
  for (const std::string& root : places_below(place)) found.search_root(root, origin);
  auto toolkit = found.attempts.empty() ? describe_toolkit(place) : std::nullopt;
  if (toolkit) {
    toolkit->origin = origin;
    found.add(try_toolkit(tables, *toolkit, sm));
  }
  found.search_tree(place, origin);
  if (found.attempts.empty()) return {{place, origin, "has no libdevice in or below it", ""}};
  return std::move(found.attempts);
}

const Attempt* first_success(const std::vector<Attempt>& attempts) {
  for (const Attempt& attempt : attempts) {
    if (attempt.succeeded()) return &attempt;
  }
  return nullptr;
}

}  // namespace fdtdk::libdevice

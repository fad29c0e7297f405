#include "check/imports.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "base/text_decoder.hpp"
#include "check/packages.hpp"
#include "system/files.hpp"

namespace fdtdk::check {
namespace {

using system::folder_of;
using system::glob_below;
using system::is_file;
using system::is_folder;
using system::name_of;

std::string text_of(const std::string& file) {
  constexpr std::size_t longest = 64 << 20;
  return decode_text(system::read_start(file, longest));
}

bool can_list(const std::string& folder) {
  return ::access(folder.c_str(), R_OK | X_OK) == 0;
}

bool is_site(const std::string& folder) {
  return name_of(folder) == "site-packages" || name_of(folder) == "dist-packages";
}

/// The absolute paths among the string literals of Python source.
std::vector<std::string> quoted_paths(std::string_view source) {
  std::vector<std::string> paths;
  for (auto at = source.find('/', 1); at != std::string_view::npos; at = source.find('/', at + 1)) {
    const char quote = source[at - 1];
    if (quote != '\'' && quote != '"') continue;
    const auto end = source.find(quote, at);
    if (end == std::string_view::npos) break;
    if (source.substr(at, end - at).find_first_not_of("/.") != std::string_view::npos)
      paths.emplace_back(source.substr(at, end - at));
    at = end;
  }
  return paths;
}

std::map<std::string, std::string> settings_in(const std::string& pyvenv_cfg) {
  std::map<std::string, std::string> settings;
  const std::string text = text_of(pyvenv_cfg);
  for (const std::string_view line : split(text, '\n')) {
    const auto equals = line.find('=');
    if (equals != std::string_view::npos)
      settings[to_lower(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
  return settings;
}

bool includes_base(const std::string& prefix) {
  return to_lower(settings_in(prefix + "/pyvenv.cfg")["include-system-site-packages"]) == "true";
}

/// Through `conda env config vars`.
bool conda_sets(const std::string& prefix, const std::string& name) {
  using Json = nlohmann::json;
  Json state = Json::parse(text_of(prefix + "/conda-meta/state"), nullptr, false);
  const Json::json_pointer place("/env_vars/" + name);
  return state.contains(place) && state[place] != Json("") && state[place] != "***unset***";
}

/// Such as "python3.11".
std::string python_of(const std::string& site) {
  return name_of(folder_of(system::absolute_path(site)));
}

std::string prefix_of(const std::string& site) {
  return folder_of(folder_of(folder_of(system::absolute_path(site))));
}

// A checkout also holds data, objects and its build system's probes, none of which Python loads.
bool is_set_aside(const std::string& path_in_checkout) {
  constexpr std::string_view folders[] = {"/.",     "/CMakeFiles/", "/meson-private/",
                                          "/test/", "/tests/",      "/examples/"};
  return std::any_of(std::begin(folders), std::end(folders),
                     [&](std::string_view folder) { return contains(path_in_checkout, folder); });
}

bool is_loadable(const std::string& name) {
  constexpr std::string_view endings[] = {".so", ".ptx", ".cubin", ".fatbin"};
  return contains(name, ".so.") ||
         std::any_of(std::begin(endings), std::end(endings),
                     [&](std::string_view ending) { return ends_with(name, ending); });
}

/// The files of `site` that belong to a distribution which an earlier site has too.
std::set<std::string> files_installed_again(const std::string& site,
                                            const std::vector<std::string>& earlier) {
  std::set<std::string> names;
  for (const std::string& other : earlier) {
    for (const std::string& info : glob_below(other, "*.dist-info"))
      names.insert(package_in_name(info).name);
  }
  std::set<std::string> files;
  for (const std::string& info : glob_below(site, "*.dist-info")) {
    if (names.count(package_in_name(info).name) == 0) continue;
    const std::string record = text_of(info + "/RECORD");
    for (const std::string_view line : split(record, '\n'))
      files.insert(site + "/" + path_in_record(trim(line)));
  }
  return files;
}

/// Follows the sys.path of one input's environments.
class ImportSearch {
 public:
  ImportSearch(Input& input, const compat::Environment& job, std::set<std::string>& covered,
               Imports& imports)
      : input_(input), job_(job), covered_(covered), imports_(imports) {}

  void run() && {
    std::set<std::string> sites;
    if (is_site(system::real_path(input_.path))) sites.insert(input_.path);
    for (const scan::Job& job : input_.jobs) {
      if (job.in_container || job.folder.empty()) continue;
      const bool names_paths =
          ends_with(job.path, ".pth") || contains(name_of(job.path), "editable");
      if (names_paths && is_site(system::absolute_path(folder_of(job.path))))
        sites.insert(folder_of(job.path));
      const bool is_conda = ends_with(job.path, "/conda-meta/history");
      if (!is_conda && name_of(job.path) != "pyvenv.cfg") continue;
      const std::string prefix = is_conda ? folder_of(folder_of(job.path)) : folder_of(job.path);
      for (std::string& site : glob_below(prefix, "lib/python*/site-packages"))
        sites.insert(std::move(site));
    }
    for (const std::string& site : sites) {
      path_.clear();
      follow_python_path(site);
      // A venv's own site comes before the user's, and any other after it.
      const bool is_venv = is_file(prefix_of(site) + "/pyvenv.cfg");
      if (!is_venv) follow_user_site(site);
      enter(site);
      if (includes_base(prefix_of(site))) follow_user_site(site);
      follow_base(site);
    }
  }

 private:
  void follow_python_path(const std::string& site) {
    const std::string list = job_("PYTHONPATH").value_or("");
    for (const std::string_view entry : split(list, ':'))
      follow_entry(site, entry.empty() ? "" : system::absolute_path(std::string(entry)));
  }

  /// The user's home is the same on the nodes, so this shell's variables count for any target.
  void follow_user_site(const std::string& site) {
    const auto variable = [&](const char* name) {
      return job_(name).value_or(system::variable(name));
    };
    if (!variable("PYTHONNOUSERSITE").empty() || conda_sets(prefix_of(site), "PYTHONNOUSERSITE"))
      return;
    std::string base = variable("PYTHONUSERBASE");
    if (base.empty()) base = variable("HOME") + "/.local";
    const std::string own = base + "/lib/" + python_of(site) + "/site-packages";
    if (is_folder(own)) add_site(system::real_path(own));
  }

  void follow_entry(const std::string& named_in, const std::string& folder) {
    if (is_folder(folder)) return add_folder(folder);
    if (starts_with(folder, "/") && !is_file(folder))
      imports_.missing.push_back({named_in, folder});
  }

  void enter(const std::string& site) {
    path_.push_back(system::real_path(site));
    for (const std::string& file : glob_below(site, "*.pth")) follow_pth(file);
    // The import hooks of setuptools, meson-python, scikit-build-core and `editables`.
    for (const std::string& hook : glob_below(site, "_*editable*.py")) follow_hook(hook);
  }

  void follow_pth(const std::string& file) {
    const std::string text = text_of(file);
    for (std::string_view line : split(text, '\n')) {
      line = trim(line);
      if (line.empty() || line[0] == '#') continue;
      if (starts_with(line, "import ") || starts_with(line, "import\t")) {
        if (!contains(line, "addsitedir") && !contains(line, "sys.path")) continue;
        for (const std::string& path : quoted_paths(line)) add_folder(path);
        continue;
      }
      const std::string folder = (std::filesystem::path(folder_of(file)) / line).string();
      if (line[0] == '/' || is_folder(folder)) follow_entry(file, folder);
    }
  }

  void follow_hook(const std::string& hook) {
    for (const std::string& path : quoted_paths(text_of(hook))) {
      if (is_folder(path)) {
        add_code(path);
      } else if (name_of(path) == "__init__.py") {
        add_code(folder_of(path));
      } else {  // setuptools names a lone module without its suffix
        for (const std::string& file : glob_below(folder_of(path), name_of(path) + ".*so"))
          add_code(file);
      }
    }
  }

  void follow_base(const std::string& site) {
    if (!includes_base(prefix_of(site))) return;
    const std::string file = prefix_of(site) + "/pyvenv.cfg";
    const std::string home = settings_in(file)["home"];
    if (!is_folder(home)) return imports_.missing.push_back({file, home});
    const std::string python = python_of(site);
    const std::string program = home + "/" + python;
    const std::string base = folder_of(is_file(program) ? folder_of(system::real_path(program))
                                                        : system::real_path(home));
    for (const std::string& pattern :
         {"local/lib*/" + python + "/*-packages", "lib*/" + python + "/*-packages",
          std::string("lib/python3/dist-packages")}) {
      for (const std::string& other : glob_below(base, pattern)) add_site(system::real_path(other));
    }
  }

  /// For an entry of sys.path.
  void add_folder(const std::string& named) {
    const std::string folder = system::real_path(named);
    if (is_site(folder) || !glob_below(folder, "*.dist-info").empty()) return add_site(folder);
    if (!can_list(folder)) return add_code(folder);  // which reports it
    for (const std::string& package : glob_below(folder, "*")) {
      if (is_folder(package) && !can_list(package) &&
          !is_set_aside(package.substr(folder.size()) + "/"))
        add_code(package);
    }
    std::vector<const char*> patterns = {"*.so", "*/__init__.py", "*/*/__init__.py"};
    // In a project's root, a folder without __init__.py is a build's, and no namespace package.
    if (!is_file(folder + "/pyproject.toml") && !is_file(folder + "/setup.py"))
      patterns.insert(patterns.end(), {"*/*.so", "*/*/*.so", "*/*/*/*.so"});
    for (const char* pattern : patterns) {
      for (const std::string& file : glob_below(folder, pattern)) {
        if (!is_set_aside(file.substr(folder.size())))
          add_code(ends_with(file, ".so") ? file : folder_of(file));
      }
    }
  }

  void add_code(const std::string& named) {
    const std::string path = system::real_path(named);
    add(path, [&](const scan::Job& job) {
      // What cannot be listed may hold code.
      if (job.error) return !is_set_aside(job.path.substr(path.size()) + "/");
      return is_loadable(name_of(job.path)) && !is_set_aside(job.path.substr(path.size()));
    });
  }

  void add_site(const std::string& site) {
    if (std::count(path_.begin(), path_.end(), site) > 0) return;
    imports_.sites.push_back(site);
    const std::set<std::string> replaced = files_installed_again(site, path_);
    add(site, [&](const scan::Job& job) {
      const std::string& file = job.path;
      const std::string package = file.substr(0, file.find('/', site.size() + 1));
      const std::string marker = package.substr(site.size()) + "/__init__.py";
      return replaced.count(file) == 0 &&
             std::none_of(path_.begin(), path_.end(),
                          [&](const std::string& earlier) { return is_file(earlier + marker); });
    });
    enter(site);
  }

  bool is_covered(std::string path) const {
    while (path.size() > 1 && covered_.count(path) == 0) path.resize(path.rfind('/'));
    return path.size() > 1;
  }

  template <class Wanted>
  void add(const std::string& path, Wanted is_wanted) {
    if (is_covered(path)) return;
    for (scan::Job& job : scan::list_jobs(path)) {
      if (!is_wanted(job) || is_covered(job.path)) continue;
      covered_.insert(job.path);
      if (job.folder.empty()) job.folder = folder_of(path);
      input_.jobs.push_back(std::move(job));
    }
  }

  Input& input_;
  const compat::Environment& job_;
  std::set<std::string>& covered_;  ///< The real paths of what is read already.
  Imports& imports_;
  std::vector<std::string> path_;  ///< One environment's sites, in the order of sys.path.
};

}  // namespace

Imports add_imported_files(std::vector<Input>& inputs, const compat::Environment& job) {
  std::set<std::string> covered;
  for (const Input& input : inputs) covered.insert(system::real_path(input.path));
  Imports imports;
  for (Input& input : inputs) ImportSearch(input, job, covered, imports).run();
  return imports;
}

}  // namespace fdtdk::check

#include "libdevice/python.hpp"

#include "base/text.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace fdtdk::libdevice {
namespace {

using namespace system;

Python python_on_path() {
  Python python;
  const std::string program = find_program("python3").value_or("python");
  // A site's start-up script may print too, so the answer starts with a separator.
  const ProcessResult answer = run_process(
      {program, "-c", R"(import sys; sys.stdout.write("\0".join(["", sys.prefix] + sys.path)))"});
  const auto parts = split(answer.out, '\0');
  if (!answer.succeeded() || parts.size() < 2) {
    python.folders = folders_in("PYTHONPATH");
    return python;
  }
  python.prefix = parts[1];
  python.is_conda = is_folder(python.prefix + "/conda-meta");
  for (auto part = parts.begin() + 2; part != parts.end(); ++part) {
    if (!part->empty()) python.folders.emplace_back(*part);
  }
  return python;
}

}  // namespace

std::string Python::find(const std::string& below) const {
  for (const std::string& folder : folders) {
    const auto matches = glob_below(folder, below);
    if (!matches.empty()) return matches.front();
  }
  return "";
}

Python ask_python(const std::string& package) {
  static const Python on_path = python_on_path();
  Python python = on_path;
  if (!python.find(package).empty()) return python;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (const std::string& prefix : folders_in(name)) {
      const auto sites = glob_below(prefix, "lib/python3*/site-packages");
      python.folders.insert(python.folders.end(), sites.begin(), sites.end());
    }
  }
  for (const std::string& prefix : folders_in("CONDA_PREFIX")) {
    python.prefix = prefix;
    python.is_conda = true;
  }
  return python;
}

}  // namespace fdtdk::libdevice

#include "fleet/fleet_file.hpp"

#include <filesystem>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "base/text_decoder.hpp"
#include "binary/region.hpp"
#include "scan/spool.hpp"
#include "system/atomic_file.hpp"

namespace fdtdk::fleet {
namespace {

namespace fs = std::filesystem;

std::string read_bytes(const std::string& path) {
  std::error_code ignored;
  const binary::Region file = path == "-" || fs::is_fifo(path, ignored)
                                  ? scan::spool_pipe(path)
                                  : binary::Region(binary::open_file(path));
  return std::string(file.load("fleet file").bytes());
}

std::string free_backup_name(const std::string& path) {
  std::error_code ignored;
  std::string name = path + ".bak";
  for (int n = 2; fs::exists(fs::symlink_status(name, ignored)); ++n) {
    name = path + ".bak" + std::to_string(n);
  }
  return name;
}

}  // namespace

Fleet load_fleet(const compat::Tables& tables, const std::string& path) {
  try {
    return read_fleet(tables, read_bytes(path));
  } catch (const Error& error) {
    fail(cause::invalid_argument, "fleet file " + path + ": " + error.finding().message,
         error.finding().fixes);
  }
}

FleetOutput::FleetOutput(const compat::Tables& tables, std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  // To fail before the probes and not after them. A pipe's reader would take this for the end.
  if (!fs::is_fifo(path_, ignored)) const system::AtomicFile trial(path_);
  if (!fs::is_regular_file(path_, ignored)) return;
  try {
    earlier_bytes_ = read_bytes(path_);
    const std::string text = decode_text(earlier_bytes_);
    if (!trim(text).empty()) earlier_ = read_fleet_json(tables, text);
  } catch (const Error& error) {
    fail(cause::invalid_argument,
         path_ +
             " is left as it is, since it is no fleet file to update: " + error.finding().message,
         {"give -o another name", "fix or remove the file"});
  }
}

std::string FleetOutput::replace(const Fleet& fleet, bool extends) const {
  const std::string text = write_fleet_json(fleet);
  // A file in another layout was edited, and may hold keys of its author's.
  const bool loses_nothing = earlier_.empty() || text == earlier_bytes_ ||
                             (extends && write_fleet_json(earlier_) == earlier_bytes_);
  std::string backup = loses_nothing ? "" : free_backup_name(path_);
  if (!backup.empty()) {
    system::write_file_atomically(backup, earlier_bytes_,
                                  static_cast<mode_t>(fs::status(path_).permissions()));
  }
  system::write_file_atomically(path_, text);
  return backup;
}

}  // namespace fdtdk::fleet

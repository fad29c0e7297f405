#pragma once

// What a project has decided to accept, and what it demands. docs/check.md has the file's format.

#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::check {

/// It waives what matches all of its fields that are not empty.
struct Waiver {
  std::string package;  ///< A shell pattern for the name, or for NAME==VERSION.
  std::string file;     ///< A shell pattern for the path, or for its end after any slash.
  std::string cause;
  std::string any;  ///< Stands for any one of those three.
  std::string reason;

  /// As --ignore takes it.
  std::string str() const;
};

struct Policy {
  std::vector<Waiver> waivers;
  bool strict = false;
  bool strict_on_nvidias = false;  ///< Also on those of its libraries that an input only links.
  bool require_native = false;
};

/// "package:NAME", "file:PATTERN", "cause:ID", or any of them without its prefix.
Waiver parse_waiver(std::string_view rule);

/// Throws on anything that it does not know, since a misspelt demand must not pass.
Policy parse_policy(std::string_view bytes);

}  // namespace fdtdk::check

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compat/tables/tables.hpp"

namespace fdtdk::fix {

/// A ptxas.
struct Assembler {
  Version release;
  std::string path;  ///< Empty for one that is not installed.
};

/// Those in or under the folders `toolkits`. Without any, all that this machine has. The
/// input is not trusted, so a ptxas in it counts only if `toolkits` points into it.
std::vector<Assembler> find_assemblers(const std::vector<std::string>& toolkits,
                                       const std::string& input);

/// Those that pip installs.
std::vector<Assembler> installable_assemblers();

bool builds_for(const compat::Tables& tables, const Assembler& ptxas, Arch arch);

/// `isa`, or the newest that this ptxas reads if that is older.
Version readable_isa(const compat::Tables& tables, const Assembler& ptxas, Version isa);

}  // namespace fdtdk::fix

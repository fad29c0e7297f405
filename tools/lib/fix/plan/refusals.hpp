#pragma once

// The words for what cannot be fixed.

#include <fdtdk/error.hpp>
#include <string>
#include <vector>

#include "compat/load.hpp"
#include "fix/plan/recipe.hpp"

namespace fdtdk::fix {

/// Thrown where one recipe does not work out, so that the next can be tried.
class Refusal : public Error {
 public:
  using Error::Error;
};

Finding cannot_fix(std::string why, std::vector<std::string> fixes = {});

/// For a module that no ptxas would help.
Finding hopeless(const compat::Tables& tables, const CodeModule& module,
                 const compat::Platform& platform);

/// `wanted` would work if its ptxas were installed.
Finding lacks_ptxas(const Recipe& wanted, const std::vector<Assembler>& at_hand,
                    bool unverified_would_do);

/// The command that installs this ptxas without root.
std::string install_advice(const Assembler& ptxas);

/// `pin` is why the module cannot grow.
Finding outgrows_its_place(const CodeModule& module, const std::string& pin);

}  // namespace fdtdk::fix

#pragma once

#include "check/facts.hpp"

namespace fdtdk::check {

/// The policy's rule for the first finding of a file's result, if every error of that is waived.
std::optional<std::size_t> find_waiver(const Survey& survey, std::size_t index,
                                       const compat::Assessment& result);

}  // namespace fdtdk::check

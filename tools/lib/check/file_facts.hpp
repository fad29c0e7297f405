#pragma once

#include <optional>
#include <utility>

#include "check/survey.hpp"

namespace fdtdk::check {

/// Judges one file's device code, and notes what the rules for a whole job ask of it. Absent for a
/// file that plays no part in those. Any number of threads may call it at once.
std::optional<std::pair<FileReport, FileFacts>> examine_file(
    const compat::Tables& tables, const std::vector<compat::Target>& targets,
    const SurveyOptions& options, const scan::Location& where, const binary::Region& file,
    DeviceCode& code);

}  // namespace fdtdk::check

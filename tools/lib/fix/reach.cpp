#include "fix/reach.hpp"

#include <filesystem>

#include "fix/output/folder_copy.hpp"
#include "fix/plan/refusals.hpp"
#include "scan/packaging.hpp"

namespace fdtdk::fix {

std::optional<Finding> out_of_reach(const std::string& input, const scan::Location& where) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  Finding packed = cannot_fix(
      "the code is in an archive or an image; of those, fix rewrites only wheels and other zips",
      {"unpack it, and fix the folder"});
  if (where.file == "-" || !fs::is_regular_file(where.file, ignored)) return packed;
  if (where.file != input && !lies_within(fs::path(where.file).parent_path().string(), input)) {
    return cannot_fix("the file lies outside the folder, behind a link",
                      {"fix the folder that the link leads to"});
  }
  const binary::Region file(binary::open_file(where.file));
  const scan::Packaging packaging = scan::identify_packaging(file);
  if (packaging == scan::Packaging::none) return std::nullopt;
  if (packaging == scan::Packaging::ar) {
    return cannot_fix("the code is in a static library", {"link it, and fix the result"});
  }
  const bool is_plain_zip = packaging == scan::Packaging::zip && file.peek(0, 2) == "PK";
  return is_plain_zip && where.members.size() == 1 ? std::nullopt : std::optional(packed);
}

}  // namespace fdtdk::fix

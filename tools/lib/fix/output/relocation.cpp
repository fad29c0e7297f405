#include "fix/output/relocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/causes.hpp"
#include "base/text.hpp"
#include "fix/output/library_paths.hpp"
#include "system/files.hpp"

namespace fdtdk::fix {
namespace {

namespace fs = std::filesystem;

// conda builds with a prefix of this length, and pads the real one in a binary file with NULs.
constexpr std::size_t conda_placeholder_length = 255;
constexpr std::size_t head_size = 4096;

bool is_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || byte >= 0x80 || contains("._+-", {&c, 1});
}

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos;
}

// True for "=/env/bin" and "-I/env", and not for "/usr/bin/env" or "/env2".
bool is_whole_path(std::string_view text, std::size_t start, std::size_t end) {
  if (end < text.size() && is_name_character(text[end])) return false;
  std::size_t word = start;
  while (word > 0 && is_name_character(text[word - 1])) --word;
  return word == start || (text[word] == '-' && (word == 0 || text[word - 1] != '/'));
}

fs::path below(const fs::path& folder, const fs::path& path) {
  return path.empty() ? folder : folder / path;
}

/// The start of each text file in an environment's bin folder, by the file's name.
std::map<std::string, std::string> script_heads(const fs::path& root) {
  std::map<std::string, std::string> heads;
  std::error_code ignored;
  for (fs::directory_iterator entry(root / "bin", ignored), end; entry != end;
       entry.increment(ignored)) {
    if (entry->is_symlink(ignored)) continue;
    std::string head = system::read_start(entry->path().string(), head_size);
    if (is_text(head)) heads[entry->path().filename().string()] = std::move(head);
  }
  return heads;
}

/// The folders from which the loader may take one of these files.
std::set<fs::path> folders_of_libraries(const std::vector<std::string>& files) {
  std::set<fs::path> folders;
  for (const std::string& file : files) {
    if (!contains(system::name_of(file), ".so")) continue;
    folders.insert(system::real_path(fs::absolute(file).parent_path().string()));
    folders.insert(system::folder_of(system::real_path(file)));
  }
  return folders;
}

}  // namespace

Relocation::Relocation(const std::string& input, const std::string& output,
                       const std::vector<std::string>& to_fix) {
  if (!system::is_folder(input)) return;
  std::error_code ignored;  // the copy reports what cannot be read
  given_input_ = system::absolute_path(input);
  given_output_ = output;
  input_ = system::real_path(input);
  output_ = fs::weakly_canonical(fs::absolute(output), ignored);
  const std::set<fs::path> library_folders = folders_of_libraries(to_fix);
  for (fs::recursive_directory_iterator
           entry(input_, fs::directory_options::skip_permission_denied, ignored),
       end;
       entry != end; entry.increment(ignored)) {
    const fs::path path = entry->path().lexically_relative(input_);
    if (path.filename() == "pyvenv.cfg") add_environment(path.parent_path(), Kind::venv);
    if (path.filename() == "conda-meta") add_environment(path.parent_path(), Kind::conda);
    if (library_folders.empty() || entry->is_symlink(ignored)) continue;
    for (const std::string& folder : library_paths(entry->path().string())) {
      if (folder[0] != '/' || library_folders.count(system::real_path(folder)) == 0) continue;
      refuse(fmt::format("{} finds its libraries by the absolute path {}", path.string(), folder));
    }
  }
  require_usable_output();
  for (const auto& environment : environments_) require_short_shebangs(environment.first);
}

void Relocation::add_environment(const fs::path& root, Kind kind) {
  environments_[root] = kind;
  prefixes_[input_.string()] = prefixes_[given_input_] = output_.string();
  add_activated_path(root);
  for (const auto& [name, head] : script_heads(below(input_, root))) {
    for (const std::string_view line : split(head, '\n')) {
      const bool starts_python = starts_with(line, "#!") || starts_with(line, "'''exec'");
      if (starts_python || starts_with(line, "prefix=")) add_spellings_in(line, root);
    }
  }
}

// An environment may have been made through a link, as where /home leads to /nfs/home.
void Relocation::add_spellings_in(std::string_view line, const fs::path& root) {
  line.remove_prefix(std::min(line.find('/'), line.size()));
  for (std::size_t end = 1; end < line.size(); ++end) {
    if (line[end] != '/' && line[end] != '"') continue;
    const std::string spelling(line.substr(0, end));
    std::error_code ignored;
    if (prefixes_.count(spelling) > 0) return;
    if (!fs::equivalent(spelling, below(input_, root), ignored)) continue;
    prefixes_[spelling] = below(output_, root).string();
    return;
  }
}

// This also finds the path of an environment that has been copied or moved before.
void Relocation::add_activated_path(const fs::path& root) {
  constexpr std::string_view lead = "VIRTUAL_ENV=";
  const std::string script = system::read_start((input_ / root / "bin/activate").string());
  for (const std::string_view line : split(script, '\n')) {
    if (!contains(line, lead)) continue;
    std::string_view value = trim(line.substr(line.find(lead) + lead.size()));
    if (value.size() > 1 && contains("'\"", value.substr(0, 1)) && value.back() == value.front())
      value = value.substr(1, value.size() - 2);
    if (!starts_with(value, "/") || value == "/") continue;
    if (value.find_first_of("'\"\\$`") != std::string_view::npos)
      refuse((root / "bin/activate").string() + " has a path with shell quoting in it");
    prefixes_[std::string(value)] = below(output_, root).string();
  }
}

// The scripts are quoted for the old path, so the new one can have no other special characters.
void Relocation::require_usable_output() const {
  for (const auto& [old_prefix, new_prefix] : prefixes_) {
    for (const char c : output_.string()) {
      const std::string_view character(&c, 1);
      if (is_name_character(c) || contains("/@,=%", character)) continue;
      if (contains(old_prefix, character) && !contains("'\"\\$`\n", character)) continue;
      refuse(fmt::format("its scripts cannot name a path with '{}' in it", printable(character)));
    }
    if (new_prefix.size() > conda_placeholder_length)
      refuse(fmt::format("the new path is longer than {} bytes", conda_placeholder_length));
  }
}

// Linux reads 255 bytes of the line, and before 5.1 only 127.
void Relocation::require_short_shebangs(const fs::path& root) const {
  for (const auto& [name, head] : script_heads(below(input_, root))) {
    if (!starts_with(head, "#!")) continue;
    const std::string line = head.substr(0, head.find('\n'));
    for (const std::size_t limit : {127, 255}) {
      if (line.size() > limit || relocated(line).size() <= limit) continue;
      refuse(fmt::format("the new path is too long for the #! line of {}",
                         (root / "bin" / name).string()));
    }
  }
}

void Relocation::refuse(const std::string& why) const {
  const std::string input = shell_quote(input_.string());
  fail(cause::cannot_fix,
       fmt::format("a copy at {} would not run its own files: {}", given_output_, why),
       {fmt::format("add --no-relocate, and put the copy in the original's place: mv -T {} {} && "
                    "mv -T {} {}",
                    input, shell_quote(input_.string() + "-original"),
                    shell_quote(output_.string()), input)});
}

bool Relocation::is_in_conda(const fs::path& path) const {
  return std::any_of(environments_.begin(), environments_.end(), [&](const auto& entry) {
    return entry.second == Kind::conda && starts_with(path.string(), (entry.first / "").string());
  });
}

// pip writes the prefix only into a few kinds of file, and conda into any. A prefix such as "/app"
// is too likely to mean something else in the others.
bool Relocation::may_name_prefix(const fs::path& path) const {
  if (is_in_conda(path) && input_.parent_path() != "/") return true;
  return std::any_of(environments_.begin(), environments_.end(), [&](const auto& entry) {
    const std::string root = (entry.first / "").string();
    if (!starts_with(path.string(), root)) return false;
    const std::string name = path.string().substr(root.size());
    return name == "pyvenv.cfg" || starts_with(name, "bin/") || starts_with(name, "etc/") ||
           starts_with(name, "share/jupyter/kernels/") || ends_with(name, ".pth") ||
           ends_with(name, ".egg-link") || contains(name, "/__editable__");
  });
}

std::string Relocation::relocated(std::string_view text) const {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = text.find('/'); at != std::string_view::npos;
       at = text.find('/', std::max(at + 1, copied))) {
    // Backwards, so that the longer of two that begin alike wins.
    for (auto prefix = prefixes_.rbegin(); prefix != prefixes_.rend(); ++prefix) {
      const std::size_t end = at + prefix->first.size();
      if (!starts_with(text.substr(at), prefix->first) || !is_whole_path(text, at, end)) continue;
      result.append(text.substr(copied, at - copied)).append(prefix->second);
      copied = end;
      break;
    }
  }
  return result.append(text.substr(copied));
}

std::optional<std::string> Relocation::text_of(const fs::path& path) const {
  constexpr std::size_t largest = 64 << 20;
  const std::string file = (input_ / path).string();
  std::error_code ignored;
  if (!may_name_prefix(path) || !is_text(system::read_start(file, head_size))) return std::nullopt;
  const std::uintmax_t size = fs::file_size(file, ignored);
  if (size > largest) return std::nullopt;
  const std::string text = system::read_start(file, size);
  if (text.size() != size || !is_text(text)) return std::nullopt;
  std::string changed = relocated(text);
  return changed == text ? std::nullopt : std::optional(std::move(changed));
}

// The padding tells conda's strings from any others, which may have no room or a stored length.
binary::Patches Relocation::binary_patches(const fs::path& path, const fs::path& copy) const {
  if (!is_in_conda(path)) return {};
  constexpr std::size_t step = 1 << 20, longest_string = 1 << 16;
  const binary::Region file(binary::open_file(copy.string()));
  binary::Patches patches;
  for (const auto& prefix : prefixes_) {
    const std::string& old_prefix = prefix.first;
    if (old_prefix.size() >= conda_placeholder_length) continue;
    std::uint64_t done = 0;
    for (std::uint64_t start = 0; start < file.size(); start += step) {
      const std::string chunk = file.peek(start, step + old_prefix.size());
      for (auto at = chunk.find(old_prefix); at < step; at = chunk.find(old_prefix, at + 1)) {
        if (start + at < done) continue;
        const std::string rest = file.peek(start + at, longest_string);
        const std::size_t length = std::min(rest.find('\0'), rest.size());
        const std::size_t room = std::min(rest.find_first_not_of('\0', length), rest.size());
        std::string text = relocated(rest.substr(0, length));
        done = start + at + length;
        if (room - length <= conda_placeholder_length - old_prefix.size() || text.size() >= room ||
            text == rest.substr(0, length))
          continue;
        text.resize(std::max(text.size(), length), '\0');
        patches.emplace_back(start + at, std::move(text));
      }
    }
  }
  return patches;
}

}  // namespace fdtdk::fix

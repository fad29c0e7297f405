#include "doctor/redact.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "system/files.hpp"

namespace fdtdk::doctor {
namespace {

// These name nobody, and a report needs the words.
bool is_generic(const std::string& name) {
  constexpr std::string_view words[] = {"",     "root",   "user",   "host",   "localhost", "admin",
                                        "cuda", "nvidia", "ubuntu", "debian", "conda",     "gpu"};
  return std::find(std::begin(words), std::end(words), to_lower(name)) != std::end(words);
}

bool is_letter_at(const std::string& text, std::size_t at) {
  return at < text.size() && std::isalpha(static_cast<unsigned char>(text[at])) != 0;
}

// A short name is also part of other words, and there it stays.
void replace_name(std::string& text, const std::string& name, const std::string& stand_in) {
  constexpr std::size_t distinctive = 5;
  if (is_generic(name) || (parse_count(name) && name.size() < distinctive)) return;
  for (std::size_t at = 0; (at = to_lower(text).find(to_lower(name), at)) != std::string::npos;) {
    const bool in_word = is_letter_at(text, at - 1) || is_letter_at(text, at + name.size());
    if (in_word && name.size() < distinctive) {
      ++at;
      continue;
    }
    text.replace(at, name.size(), stand_in);
    at += stand_in.size();
  }
}

constexpr const char* ends_of_name = "/:;,'\") \n";

void replace_home(std::string& text, const std::string& home) {
  if (home.size() < 2) return;
  for (std::size_t at = 0; (at = text.find(home, at)) != std::string::npos; ++at) {
    const std::size_t end = at + home.size();
    const bool starts_path = at == 0 || contains(" :='\"(\n", text.substr(at - 1, 1));
    if (starts_path && contains(ends_of_name, text.substr(end, 1)))
      text.replace(at, home.size(), "~");
  }
}

void replace_after(std::string& text, const std::string& lead, const std::string& stand_in) {
  for (std::size_t at = 0; (at = text.find(lead, at)) != std::string::npos;) {
    at += lead.size();
    const std::size_t end = std::min(text.find_first_of(ends_of_name, at), text.size());
    if (end > at) text.replace(at, end - at, stand_in);
  }
}

}  // namespace

Identity Identity::of_this_process() {
  using system::variable;
  Identity identity{{variable("HOME")},
                    {variable("USER"), variable("LOGNAME"), variable("SUDO_USER")},
                    {variable("HOSTNAME"), variable("SLURMD_NODENAME"),
                     variable("SLURM_SUBMIT_HOST"), variable("SLURM_CLUSTER_NAME")}};
  identity.homes.push_back(system::real_path(identity.homes.front()));
  if (const passwd* account = ::getpwuid(::getuid())) {
    identity.users.emplace_back(account->pw_name);
    identity.homes.emplace_back(account->pw_dir);
  }
  if (utsname system = {}; ::uname(&system) == 0) identity.hosts.emplace_back(system.nodename);
  return identity;
}

std::string redact(std::string text, const Identity& identity) {
  for (std::string home : identity.homes) {
    while (ends_with(home, "/")) home.pop_back();
    replace_home(text, home);
  }
  for (const std::string& host : identity.hosts) replace_name(text, host, "HOST");
  for (const std::string& host : identity.hosts) {
    replace_name(text, host.substr(0, host.find('.')), "HOST");
  }
  for (const std::string& user : identity.users) replace_name(text, user, "USER");
  replace_after(text, "/home/", "USER");
  // CUDA_VISIBLE_DEVICES may hold a card's serial identity.
  for (const char* lead : {"=GPU-", ",GPU-", "'GPU-", "=MIG-", ",MIG-", "'MIG-"}) {
    replace_after(text, lead, "UUID");
  }
  return text;
}

}  // namespace fdtdk::doctor

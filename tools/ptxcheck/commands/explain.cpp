#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/causes.hpp"
#include "base/exit_status.hpp"
#include "base/text.hpp"
#include "commands/commands.hpp"
#include "explain/match/reader.hpp"
#include "render/explain.hpp"

namespace fdtdk::cli {
namespace {

struct ExplainOptions {
  std::string log;
  bool json = false;
};

[[noreturn]] void cannot_read(const std::string& name) {
  fail(cause::unreadable, fmt::format("cannot read {}: {}", name, std::strerror(errno)));
}

// Read as text, these would pass for a log without a problem.
void refuse_if_not_text(const std::string& name, std::string_view start) {
  constexpr std::pair<std::string_view, const char*> packers[] = {{"\x1F\x8B", "zcat"},
                                                                  {"\x28\xB5\x2F\xFD", "zstdcat"},
                                                                  {"\xFD"
                                                                   "7zXZ",
                                                                   "xzcat"},
                                                                  {"BZh91AY", "bzcat"},
                                                                  {"PK\x03\x04", "unzip -p"}};
  for (const auto& [signature, unpack] : packers) {
    if (!starts_with(start, signature)) continue;
    fail(cause::unsupported_format, name + " is compressed",
         {fmt::format("{} LOG | ptxcheck explain", unpack)});
  }
  if (starts_with(start,
                  "\x7F"
                  "ELF") ||
      starts_with(start, "\x50\xED\x55\xBA")) {
    fail(cause::unsupported_format, name + " is a binary, not a log", {"ptxcheck check PATH"});
  }
}

void read_all(int descriptor, const std::string& name, explain::Reader& reader) {
  std::string buffer(std::size_t{1} << 16, '\0');
  for (bool is_first = true;; is_first = false) {
    ssize_t size = 0;
    do {
      size = ::read(descriptor, buffer.data(), buffer.size());
    } while (size < 0 && errno == EINTR);
    if (size < 0) cannot_read(name);
    if (size == 0) return;
    const std::string_view chunk(buffer.data(), static_cast<std::size_t>(size));
    if (is_first) refuse_if_not_text(name, chunk);
    reader.feed(chunk);
  }
}

void read_log(const std::string& path, explain::Reader& reader) {
  if (path.empty() || path == "-") {
    if (::isatty(STDIN_FILENO) == 1) std::fputs("Paste the log, then press Ctrl-D.\n", stderr);
    read_all(STDIN_FILENO, "standard input", reader);
    return;
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) cannot_read(path);
  read_all(::fileno(file.get()), path, reader);
}

int run_explain(const ExplainOptions& options) {
  const compat::Tables& tables = compat::Tables::builtin();
  explain::Reader reader;
  read_log(options.log, reader);
  const explain::Facts facts = reader.finish();
  const ExplainReport report{explain::explain(tables, facts), explain::Setting(tables, facts),
                             reader.line_count()};
  if (options.json) {
    print_explain_json(report);
  } else {
    print_explain_text(report);
  }
  const auto& findings = report.explanation.findings;
  const bool has_error = std::any_of(
      findings.begin(), findings.end(),
      [](const explain::CitedFinding& cited) { return cited.finding.severity == Severity::error; });
  return has_error ? exit_status::fails : exit_status::success;
}

}  // namespace

Command explain_command() {
  const auto options = std::make_shared<ExplainOptions>();
  return {"explain",
          "Find the cause and the fix in the log of a failed build or run",
          "Exit status: 0 no compatibility error in the log, 1 found one, 2 unreadable log or "
          "wrong usage.",
          {{"LOG", &options->log, "", "The log. Default, or -: standard input"},
           json_option(options->json)},
          [options] { return run_explain(*options); }};
}

}  // namespace fdtdk::cli

#include "binary/write/ptx_edit.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "binary/ptx_lexer.hpp"

namespace fdtdk::binary {
namespace {

// "used_bytes_mask" for the text between the quotes of "used_bytes_mask 7".
std::string pragma_name(std::string_view quoted) {
  quoted = trim(quoted);
  return std::string(quoted.substr(0, quoted.find_first_of(" \t")));
}

/// One directive, which may list several pragmas, without those in `names`.
std::string filter_directive(std::string_view directive, const std::set<std::string>& names,
                             std::set<std::string>& dropped) {
  const std::vector<std::string_view> pieces = split(directive, '"');
  std::vector<std::string> kept;
  bool changed = false;
  for (std::size_t i = 1; i + 1 < pieces.size(); i += 2) {
    const std::string name = pragma_name(pieces[i]);
    if (names.count(name) == 0) {
      kept.push_back('"' + std::string(pieces[i]) + '"');
    } else {
      changed = true;
      dropped.insert(name);
    }
  }
  if (!changed) return std::string(directive);
  std::string rest = kept.empty() ? "" : ".pragma " + join(kept, ",") + ";";
  std::copy_if(directive.begin(), directive.end(), std::back_inserter(rest),
               [](char c) { return c == '\r' || c == '\n'; });
  return rest;
}

}  // namespace

void lower_ptx_version(std::string& text, Version isa) {
  const Region bytes(borrow_bytes(text));
  PtxLexer lexer(bytes);
  if (lexer.next() != ".version") damaged("PTX header", 0, "it does not begin with .version");
  const std::size_t length = lexer.next().size();
  text.replace(lexer.token_offset(), length, isa.str());
}

void set_ptx_target(std::string& text, Arch target) {
  const Region bytes(borrow_bytes(text));
  PtxLexer lexer(bytes);
  std::string_view token = lexer.next();
  while (!token.empty() && !starts_with(token, "sm_")) token = lexer.next();
  if (token.empty()) damaged("PTX header", 0, "it names no architecture such as sm_80");
  text.replace(lexer.token_offset(), token.size(), "sm_" + target.str());
}

void replace_non_ascii(std::string& text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char byte) { return byte >= 0x80; }, '?');
}

std::set<std::string> drop_ptx_pragmas(std::string& text, const std::set<std::string>& names) {
  const std::string_view whole = text;
  const Region bytes(borrow_bytes(whole));
  PtxLexer lexer(bytes);
  std::set<std::string> dropped;
  std::string result;
  std::size_t copied = 0;
  for (std::string_view token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token != ".pragma") continue;
    const std::size_t start = lexer.token_offset();
    do {
      token = lexer.next();
    } while (token == ",");
    if (token != ";") continue;  // ptxas will say what is wrong with it
    result += whole.substr(copied, start - copied);
    copied = lexer.token_offset() + 1;
    result += filter_directive(whole.substr(start, copied - start), names, dropped);
  }
  result += whole.substr(copied);
  text = std::move(result);
  return dropped;
}

}  // namespace fdtdk::binary

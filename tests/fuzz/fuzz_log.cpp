// Logs, and the rules that read their facts.

#include "explain/explain.hpp"
#include "explain/match/reader.hpp"
#include "fuzz.hpp"

void fdtdk::fuzz::try_input(std::string_view input) {
  explain::Reader reader;
  reader.feed(input.substr(0, input.size() / 2));
  reader.feed(input.substr(input.size() / 2));
  explain::explain(compat::Tables::builtin(), reader.finish());
}

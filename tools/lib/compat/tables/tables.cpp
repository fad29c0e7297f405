#include "compat/tables/tables.hpp"

namespace fdtdk::compat {
namespace {

template <class Row, class Predicate>
const Row* first_row(const std::vector<Row>& rows, Predicate matches) {
  for (const Row& row : rows) {
    if (matches(row)) return &row;
  }
  return nullptr;
}

}  // namespace

const Tables& Tables::builtin() {
  static const Tables tables = parse(builtin_table_texts());
  return tables;
}

const Release* Tables::release(Version cuda) const {
  return first_row(releases, [&](const Release& row) { return row.cuda == cuda; });
}

// By range, because Windows numbers run ahead of their branch.
const Release* Tables::release_of_branch(int branch) const {
  const Release* found = nullptr;
  for (const Release& row : releases) {
    if (row.branch <= branch) found = &row;
  }
  return found;
}

const Release* Tables::first_release_with_isa(Version isa) const {
  return first_row(releases, [&](const Release& row) { return row.ptx_isa >= isa; });
}

const MajorFloor* Tables::floor(int major) const {
  return first_row(floors, [&](const MajorFloor& row) { return row.major == major; });
}

const Codec* Tables::codec(Compression compression) const {
  return first_row(codecs, [&](const Codec& row) { return row.name == to_string(compression); });
}

const Architecture* Tables::architecture(int sm) const {
  return first_row(architectures, [&](const Architecture& row) { return row.sm == sm; });
}

const SuffixedTarget* Tables::suffixed_target(Arch arch) const {
  return first_row(suffixed_targets, [&](const SuffixedTarget& row) { return row.arch == arch; });
}

Version Tables::isa_of(Version cuda) const {
  Version isa;
  for (const Release& row : releases) {
    if (row.cuda <= cuda) isa = row.ptx_isa.value_or(isa);
  }
  return isa;
}

std::optional<Version> Tables::min_isa(Arch arch) const {
  if (arch.suffix != Suffix::none) {
    const SuffixedTarget* target = suffixed_target(arch);
    return target != nullptr ? std::optional(target->min_isa) : std::nullopt;
  }
  const Architecture* row = architecture(arch.sm);
  return row != nullptr ? std::optional(row->min_isa) : std::nullopt;
}

}  // namespace fdtdk::compat

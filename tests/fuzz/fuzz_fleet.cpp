// Fleets as CSV, and what Slurm and the probes print. Whatever is read must survive being written.

#include <cstdlib>

#include "fleet/node_probe.hpp"
#include "fleet/slurm/gres.hpp"
#include "fleet/slurm/sinfo.hpp"
#include "fuzz.hpp"

void fdtdk::fuzz::try_input(std::string_view input) {
  const compat::Tables& tables = compat::Tables::builtin();
  compat::GpuNames names(tables);
  fleet::gpus_of_types(names, fleet::gpu_types_in(input));
  fleet::complaint_in(input);
  fleet::parse_probe(tables, input);
  if (input.substr(0, 1) == "|") fleet::parse_sinfo(input.substr(1), "");

  const fleet::Fleet fleet = fleet::read_fleet(tables, input);
  for (const fleet::FleetEntry& entry : fleet) fleet::brief_hostlist(entry.hosts);
  try {
    fleet::read_fleet(tables, fleet::write_fleet_json(fleet));
  } catch (const Error&) {
    std::abort();
  }
}

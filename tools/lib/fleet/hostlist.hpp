#pragma once

// Host names in Slurm's notation: gpu[01-04,07],login1.

#include <string>
#include <string_view>
#include <vector>

namespace fdtdk::fleet {

using Hosts = std::vector<std::string>;

/// The names in a list such as "rack[1-2]-gpu[01-04],big". Throws if its brackets make no sense.
Hosts expand_hostlist(std::string_view list);

/// Throws if a file names more hosts than any cluster has: a few ranges could fill the memory.
void check_host_count(std::size_t count);

/// Sorts gpu9 before gpu10, and removes repeats.
void sort_hosts(Hosts& hosts);

/// Only a name's closing digits become ranges, since Slurm 22 takes no text after a bracket.
std::string to_hostlist(Hosts hosts);

/// For messages: a long list is cut, and ends with "and 12 more".
std::string brief_hostlist(Hosts hosts);

}  // namespace fdtdk::fleet

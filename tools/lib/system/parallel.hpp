#pragma once

#include <cstddef>
#include <functional>

namespace fdtdk::system {

/// `wanted`, or for 0 one thread for each processor that this process may use, up to 16.
unsigned thread_count(unsigned wanted);

/// Starts the indices in ascending order, on the calling thread too. Stops early at the first
/// exception, and throws it.
void for_each_in_parallel(std::size_t count, unsigned threads,
                          const std::function<void(std::size_t)>& visit);

}  // namespace fdtdk::system

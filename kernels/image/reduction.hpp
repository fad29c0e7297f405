#pragma once

// The order of a reduction depends on the number of values alone, so every device gives the same
// bits. Tile k goes to group k % groups, which keeps one double for each place in a tile. A group's
// doubles are folded in a fixed tree, and then those of all groups in the same way.

#include "image/cell.hpp"

namespace fdtdk::image::detail {

constexpr int reduction_threads = 256;
constexpr int reduction_tile = 4 * reduction_threads;
constexpr int most_groups = reduction_tile;

// Engine::partials() holds a double for each group, the result, and the count of finished groups.
constexpr int result_slot = most_groups;
constexpr int ticket_slot = most_groups + 1;
constexpr int partials_size = most_groups + 2;

}  // namespace fdtdk::image::detail

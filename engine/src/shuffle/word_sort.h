#pragma once

#include <cstdint>
#include <span>

namespace quern::shuffle {

/// Highway's vectorised quicksort, ascending. `seed` chooses the pivots.
void sort_words(std::span<std::uint64_t> words, std::uint64_t seed);

}  // namespace quern::shuffle

#include "join/lookup_table.h"

#include <quern/error.h>

namespace jobs {

void LookupTable::add(std::string_view key, std::string_view half, quern::Setup& setup) {
  // A node, and its share of the bucket arrays that the map has had.
  constexpr std::size_t kCostOfKey = 96;
  const auto found = rows_.find(key);
  const std::size_t cost = sizeof(Match) + alignof(Match) + half.size() +
                           (found == rows_.end() ? kCostOfKey + key.size() : 0);
  if (!setup.reserve_memory(cost)) {
    throw quern::Error(
        "the right input does not fit in memory; leave out --lookup, or raise --memory");
  }
  auto* const match =
      std::pmr::polymorphic_allocator<>(&memory_).new_object<Match>(Match{copy(half)});
  if (found == rows_.end()) {
    rows_.emplace(copy(key), Chain{match, match});
  } else {
    std::exchange(found->second.last, match)->next = match;
  }
}

std::string_view LookupTable::copy(std::string_view text) {
  auto* const bytes = static_cast<char*>(memory_.allocate(text.size(), 1));
  return {bytes, text.copy(bytes, text.size())};
}

}  // namespace jobs

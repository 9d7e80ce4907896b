#pragma once

#include <quern/setup.h>

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <unordered_map>

namespace jobs {

/// The right side of a join, in memory that it takes out of the job's budget.
class LookupTable {
 public:
  struct Match {
    std::string_view half;
    const Match* next = nullptr;
  };

  /// Copies both. Throws if the budget has no room.
  void add(std::string_view key, std::string_view half, quern::Setup& setup);
  /// The first of the key's rows, in input order, or null.
  [[nodiscard]] const Match* find(std::string_view key) const {
    const auto found = rows_.find(key);
    return found == rows_.end() ? nullptr : found->second.first;
  }

 private:
  struct Chain {
    Match* first;
    Match* last;
  };

  std::string_view copy(std::string_view text);

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, Chain> rows_{&memory_};
};

}  // namespace jobs

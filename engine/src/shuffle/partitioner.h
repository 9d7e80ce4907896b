#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "shuffle/slicer.h"

namespace quern::shuffle {

/// The hash partitioner. It depends on nothing but its arguments.
[[nodiscard]] std::uint32_t hash_partition(std::string_view group, std::uint32_t count);

/// The partition that a group's bytes start with.
[[nodiscard]] inline std::uint32_t partition_in(std::string_view group) {
  return __builtin_bswap16(detail::load<std::uint16_t>(group.data()));
}

/// Consecutive partitions form a section, which one thread reads in one sweep.
[[nodiscard]] inline std::uint32_t section_of(std::uint32_t partition, std::uint32_t partitions,
                                              std::uint32_t sections) {
  return static_cast<std::uint32_t>(std::uint64_t{partition} * sections / partitions);
}
[[nodiscard]] inline std::uint32_t first_partition_of(std::uint32_t section,
                                                      std::uint32_t partitions,
                                                      std::uint32_t sections) {
  return static_cast<std::uint32_t>((std::uint64_t{section} * partitions + sections - 1) /
                                    sections);
}

/// The range partitioner. It cuts the sorted records at exact ranks, between groups, so that the
/// ranges depend only on the input and their count.
class RangePartitioner {
 public:
  /// A place between two groups.
  struct Bookmark {
    std::uint64_t rank;
    std::vector<RunSpan> rest;
  };

  /// Reads through the runs once, and keeps about `bookmarks` places to start from.
  RangePartitioner(const Rules& rules, const RunStore& store, std::span<const Run> runs,
                   SliceSizes sizes, std::uint32_t count, std::size_t bookmarks,
                   const Cancellation& cancellation);

  /// How far a group with this many records moves the rank.
  [[nodiscard]] std::uint64_t weight(std::uint64_t records) const {
    return counts_groups_ ? 1 : records;
  }
  /// The partition of the group that starts at `rank`.
  [[nodiscard]] std::uint32_t partition_at(std::uint64_t rank) const;
  /// The last bookmark that is not past the start of `partition`.
  [[nodiscard]] const Bookmark& bookmark_before(std::uint32_t partition) const;

 private:
  std::uint32_t count_;
  bool counts_groups_;  // since pruning and combining leave a count of records that varies
  std::uint64_t total_ = 0;
  std::vector<Bookmark> bookmarks_;
};

}  // namespace quern::shuffle

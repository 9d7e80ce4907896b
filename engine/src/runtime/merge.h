#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "output/ordered_writer.h"
#include "runtime/context.h"
#include "shuffle/group_stream.h"

namespace quern::runtime {

/// The runs of a finished shuffle, ready to be read in order within an allowance of memory.
class Merge {
 public:
  /// A slice of this size stays in the second-level cache.
  static constexpr std::uint64_t kUsualSlice = std::uint64_t{2} << 20;

  /// If the memory can't hold a block of every run, it first merges some of them into longer ones.
  Merge(const Context& job, const shuffle::Rules& rules, std::vector<shuffle::Run> runs,
        std::uint64_t allowance);

  [[nodiscard]] std::span<const shuffle::Run> runs() const { return runs_; }
  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] unsigned workers() const { return workers_; }
  [[nodiscard]] shuffle::SliceSizes slice_sizes(std::uint64_t wanted = kUsualSlice) const;
  /// How far its blocks take it past its allowance, if they hold huge records.
  [[nodiscard]] std::uint64_t excess() const { return excess_; }
  /// For output that waits for its turn.
  [[nodiscard]] std::size_t text_allowance() const { return share_ * workers_ / 8; }

  /// Consumes one range. It is given the range's number and its groups.
  using RangeTask = std::function<void(std::uint64_t, shuffle::GroupStream&)>;
  /// Cuts the records into fine key ranges, consumes them in parallel, and writes their text to the
  /// job's output in order. Each worker calls `start` once, for the task that it will repeat.
  void for_each_range(bool whole_groups,
                      const std::function<RangeTask(detail::Outbox&)>& start) const;

 private:
  void merge_some();

  const Context* job_;
  const shuffle::Rules* rules_;
  std::vector<shuffle::Run> runs_;
  unsigned workers_ = 1;
  std::uint64_t share_ = 0;
  std::uint64_t excess_ = 0;
};

}  // namespace quern::runtime

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/trace.h"
#include "shuffle/record_buffer.h"
#include "shuffle/run_writer.h"

namespace quern::shuffle {

/// Turns the records that one thread emits into sorted runs, within an allowance of memory.
class Collector {
 public:
  Collector(const Rules& rules, RunStore& store, std::size_t allowance,
            const Cancellation& cancellation, Trace* trace = nullptr);

  void add(const Batch& batch);
  /// How many it is looking records up among.
  [[nodiscard]] std::size_t groups() const { return records_ ? records_->groups() : 0; }
  /// For a job that prunes, after `add`: now and then, brings `cache` up to date.
  void share_cut_offs(detail::CutOffCache& cache);
  /// Sorts what it holds into a run and frees its buffers. It can be used again.
  void release();
  /// After `release`: the groups that follow are not expected to repeat.
  void stop_looking_up() { loose_left_ = UINT64_MAX; }
  [[nodiscard]] std::vector<Run> take_runs();

 private:
  void add_small(const Batch& batch);
  void flush_if_due();
  void flush();
  void forget_groups(bool they_repeat);

  const Rules* rules_;
  std::size_t allowance_;
  const Cancellation* cancellation_;
  Trace* trace_;
  std::unique_ptr<RecordBuffer> records_;
  RecordBuffer::Needs peak_needs_{};  // its buffers stay as large as they have been
  RunWriter writer_;
  std::vector<Run> runs_;

  std::uint64_t lookups_ = 0;  // since the groups were last forgotten
  std::uint64_t next_sharing_ = 0;
  std::uint64_t loose_left_ = 0;  // records to store loose before trying lookups again
};

}  // namespace quern::shuffle

#include "runtime/merge.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/units.h"
#include "shuffle/run_writer.h"

namespace quern::runtime {
namespace {

using shuffle::Run;

constexpr std::uint64_t kSmallestSlice = 128 * kKiB;
constexpr std::uint64_t kLargestSlice = 64 * kMiB;

std::uint64_t sum(std::span<const Run> runs, std::uint64_t Run::* member) {
  std::uint64_t total = 0;
  for (const Run& run : runs) total += run.*member;
  return total;
}

/// One worker's access to a slicer that all share. It stays locked while a group goes on.
class SliceQueue final : public shuffle::SliceSource {
 public:
  struct Shared {
    shuffle::Slicer slicer;
    bool reads_ahead;  // once the lock is free, unless a group goes on
    Trace* trace;
    std::mutex mutex;
    std::uint64_t next_task = 0;
    bool unfit = false;  // a task failed while it had the lock
  };

  SliceQueue(Shared& shared, bool whole_groups, std::uint64_t& task)
      : shared_(&shared),
        lock_(shared.mutex, std::defer_lock),
        whole_groups_(whole_groups),
        task_(&task) {}

  bool next(shuffle::Slice& slice) override {
    slice.pieces.clear();
    if (!lock_) {
      lock_.lock();
      *task_ = shared_->next_task++;
      if (std::exchange(shared_->unfit, true)) throw Abandoned{};
    }
    const bool found = cut(slice);
    if (!(whole_groups_ && slice.ends_inside_group)) {
      shared_->unfit = false;
      lock_.unlock();
    }
    for (const auto& blocks : pending_) blocks->read();
    pending_.clear();
    return found;
  }

 private:
  bool cut(shuffle::Slice& slice) {
    const Trace::Span span(shared_->trace, Trace::Kind::serial, "slice", *task_);
    const bool found = shared_->slicer.next(slice);
    if (shared_->reads_ahead) shared_->slicer.list_next_blocks(pending_);
    return found;
  }

  Shared* shared_;
  std::unique_lock<std::mutex> lock_;
  bool whole_groups_;
  std::uint64_t* task_;
  shuffle::Slicer::Pending pending_;
};

}  // namespace

Merge::Merge(const Context& job, const shuffle::Rules& rules, std::vector<Run> runs,
             std::uint64_t allowance)
    : job_(&job), rules_(&rules), runs_(std::move(runs)) {
  std::uint64_t largest = 1;
  for (const Run& run : runs_) largest = std::max(largest, run.largest_block_cost);
  const std::uint64_t worthwhile = sum(runs_, &Run::cost) / kSmallestSlice;
  workers_ = static_cast<unsigned>(std::clamp<std::uint64_t>(
      std::min(allowance / (12 * largest), worthwhile), 1, job.plan.memory.workers));
  share_ = allowance / workers_;
  excess_ = 5 * largest - std::min(5 * largest, allowance);
  while (runs_.size() > 2 && sum(runs_, &Run::largest_block_cost) > share_ / 2) merge_some();
}

std::uint64_t Merge::bytes() const { return sum(runs_, &Run::bytes); }

shuffle::SliceSizes Merge::slice_sizes(std::uint64_t wanted) const {
  const std::uint64_t usual =
      std::clamp(sum(runs_, &Run::cost) / (std::uint64_t{8} * workers_), kSmallestSlice, wanted);
  return {std::min(usual, share_ / 8), std::min(kLargestSlice, share_ / 4)};
}

/// Merges the shortest runs, and no more of them than it must.
void Merge::merge_some() {
  std::ranges::sort(runs_, {}, &Run::bytes);
  const std::uint64_t limit = share_ / 2;
  const std::uint64_t excess = sum(runs_, &Run::largest_block_cost) - limit;
  std::vector<std::span<const Run>> batches;
  std::span<const Run> rest = runs_;
  for (std::uint64_t saved = 0; saved < excess && rest.size() >= 2;) {
    std::size_t count = 2;
    std::uint64_t cost = sum(rest.first(count), &Run::largest_block_cost);
    while (count < rest.size() && cost + rest[count].largest_block_cost <= limit &&
           cost < excess / workers_ + limit / 16) {
      cost += rest[count++].largest_block_cost;
    }
    batches.push_back(rest.first(count));
    saved +=
        cost -
        std::ranges::max_element(batches.back(), {}, &Run::largest_block_cost)->largest_block_cost;
    rest = rest.subspan(count);
  }

  std::vector<Run> merged(batches.size());
  std::atomic<std::uint64_t> next = 0;
  job_->in_parallel(workers_, [&](unsigned /*worker*/, std::uint64_t& task) {
    shuffle::GroupStream groups(*rules_, job_->cancellation);
    shuffle::RunWriter writer(*rules_, job_->store);
    while ((task = next++) < batches.size()) {
      const Trace::Span span(job_->trace, Trace::Kind::task, "merge runs", task);
      groups.set_task(task);
      shuffle::Slicer slicer(*rules_, job_->store, spans_of(batches[task], 0, rules_->sections),
                             slice_sizes(), shuffle::Reading::last);
      while (groups.open_next(slicer, true)) writer.add(groups);
      merged[task] = writer.finish();
      for (const Run& run : batches[task]) job_->store.free_disk_space(run);
    }
  });
  runs_.erase(runs_.begin(), runs_.end() - std::ssize(rest));
  std::ranges::move(merged, std::back_inserter(runs_));
}

void Merge::for_each_range(bool whole_groups,
                           const std::function<RangeTask(detail::Outbox&)>& start) const {
  // Here one thread at a time searches every run for each cut. That outweighs the cache.
  constexpr std::uint64_t kSliceForEachRun = 160 * kKiB;
  shuffle::SliceSizes sizes =
      slice_sizes(std::clamp(runs_.size() * kSliceForEachRun, kUsualSlice, 6 * kUsualSlice));
  if (!whole_groups) sizes.largest = 0;
  const std::uint64_t two_extents_of_each =
      2 * (runs_.size() * shuffle::kExtentSize + sum(runs_, &Run::largest_block_cost));
  SliceQueue::Shared shared{
      {*rules_, job_->store, spans_of(runs_, 0, rules_->sections), sizes, shuffle::Reading::last},
      two_extents_of_each <= share_ * workers_ / 8,
      job_->trace};
  output::OrderedWriter writer(
      [this](std::string_view text) { job_->target.write(text); },
      std::min(text_allowance(), workers_ * std::max(output::kAmpleWaitingText, sizes.usual)));
  const auto work = [&](unsigned /*worker*/, std::uint64_t& task) {
    output::OrderedOutbox text(writer);
    const RangeTask consume = start(text);
    shuffle::GroupStream groups(*rules_, job_->cancellation);
    SliceQueue queue(shared, whole_groups, task);
    const auto open_next = [&] {
      const Trace::Span span(job_->trace, Trace::Kind::task, "sort a slice");
      return groups.open_next(queue, whole_groups);
    };
    while (open_next()) {
      const Trace::Span span(job_->trace, Trace::Kind::task, "reduce", task);
      groups.set_task(task);
      text.begin(task);
      consume(task, groups);
      text.finish();
      job_->monitor.advance(groups.take_bytes_done());
    }
    job_->monitor.count("REDUCE_OUTPUT_RECORDS", text.records);
    job_->monitor.count(text.counters);
  };
  job_->in_parallel(workers_, work, [&](std::uint64_t /*task*/) { writer.abandon(); });
}

}  // namespace quern::runtime

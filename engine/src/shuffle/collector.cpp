#include "shuffle/collector.h"

#include <algorithm>
#include <numeric>

#include "base/units.h"

namespace quern::shuffle {
namespace {

// Even with memory to spare, a run is cut while its sorts still fit the cache.
constexpr std::size_t kRunBytes = 12 * kMiB;
constexpr std::size_t kRunBytesPerGroup = 256;  // so that a run has several records of each
constexpr std::size_t kLargestRunBytes = 512 * kMiB;
constexpr std::size_t kLargestSort = std::size_t{1} << 17;

/// At this many groups, lookups that have almost never hit are given up.
constexpr std::size_t kTrialGroups = std::size_t{1} << 17;

std::size_t total(const RecordBuffer::Needs& needs) {
  return std::accumulate(needs.begin(), needs.end(), std::size_t{0});
}

}  // namespace

Collector::Collector(const Rules& rules, RunStore& store, std::size_t allowance,
                     const Cancellation& cancellation)
    : rules_(&rules), allowance_(allowance), cancellation_(&cancellation), writer_(rules, store) {}

void Collector::add(const Batch& batch) {
  const std::size_t large = allowance_ / 8;
  if (batch.bytes.size() < large) [[likely]]
    return add_small(batch);
  for (const BatchEntry& entry : batch.entries) {
    const RecordView record = batch.record(entry);
    if (entry.group_size + max_stored_size(record) < large) {
      add_small({batch.bytes, {&entry, 1}});
    } else {
      writer_.add(batch.group(entry), {&record, 1});
      runs_.push_back(writer_.finish());
    }
  }
}

void Collector::add_small(const Batch& batch) {
  if (batch.entries.empty()) return;
  if (!workspace_)
    workspace_.reset(new Workspace{RecordBuffer(*rules_), {*rules_, *cancellation_}});
  if (loose_left_ > 0) {
    workspace_->records.add_loose(batch);
    loose_left_ -= std::min<std::uint64_t>(loose_left_, batch.entries.size());
  } else {
    workspace_->records.add_numbered(batch);
    lookups_ += batch.entries.size();
  }
  flush_if_due();
}

void Collector::flush_if_due() {
  const RecordBuffer& records = workspace_->records;
  const RecordBuffer::Needs needs = records.needs();
  RecordBuffer::Needs& peak = workspace_->peak_needs;
  for (std::size_t i = 0; i < needs.size(); ++i) peak.at(i) = std::max(peak.at(i), needs.at(i));

  const std::size_t groups = records.groups();
  if (total(peak) >= allowance_) {
    // Is the memory taken by buffers that earlier records, of another mix, have stretched?
    const bool stale = total(needs) < allowance_ / 4 * 3;
    const bool crowded = needs[0] + groups * Rules::kClusterCost > allowance_ / 8 * 7;
    flush();
    if (stale || crowded) forget_groups(!crowded || lookups_ > groups + groups / 2);
    if (stale) workspace_.reset();
  } else if (groups >= KeyTable<char>::kMaxKeys ||
             (groups >= kTrialGroups && lookups_ < groups + groups / 64)) {
    flush();
    forget_groups(lookups_ > groups + groups / 2);
  } else if (records.record_bytes() >=
                 std::clamp(groups * kRunBytesPerGroup, kRunBytes, kLargestRunBytes) ||
             records.largest_group() >= kLargestSort ||
             records.loose_records() >= 2 * kLargestSort) {
    flush();
  }
}

void Collector::forget_groups(bool they_repeat) {
  if (!they_repeat) loose_left_ = 32 * workspace_->records.groups();
  workspace_->records.clear_groups();
  lookups_ = 0;
}

void Collector::flush() {
  workspace_->groups.open(workspace_->records.cluster());
  writer_.add(workspace_->groups);
  workspace_->records.clear_records();
  if (Run run = writer_.finish(); !run.extents.empty()) runs_.push_back(std::move(run));
}

void Collector::release() {
  if (workspace_) flush();
  workspace_.reset();
  lookups_ = 0;
}

std::vector<Run> Collector::take_runs() {
  release();
  return std::exchange(runs_, {});
}

}  // namespace quern::shuffle

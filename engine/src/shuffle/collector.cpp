#include "shuffle/collector.h"

#include <quern/error.h>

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

/// Whether so few lookups have hit that there must be millions of groups, or no repeats at all.
/// The first run is judged early too, since a small input has no other.
bool lookups_are_futile(std::size_t groups, std::uint64_t lookups, bool is_first_run) {
  const std::uint64_t hits = lookups - std::min<std::uint64_t>(lookups, groups);
  if (groups >= std::size_t{1} << 17) return hits < groups / 64;
  return is_first_run && groups >= std::size_t{1} << 13 && hits < groups / 1024;
}

std::size_t total(const RecordBuffer::Needs& needs) {
  return std::accumulate(needs.begin(), needs.end(), std::size_t{0});
}

}  // namespace

Collector::Collector(const Rules& rules, RunStore& store, std::size_t allowance,
                     const Cancellation& cancellation, Trace* trace)
    : rules_(&rules),
      allowance_(allowance),
      cancellation_(&cancellation),
      trace_(trace),
      writer_(rules, store) {}

void Collector::add(const Batch& batch) {
  cancellation_->check_stop();
  const std::size_t large = allowance_ / 8;
  if (batch.bytes.size() < large) [[likely]]
    return add_small(batch);
  for (const BatchEntry& entry : batch.entries) {
    const RecordView record = batch.record(entry);
    const std::size_t size = entry.group_size + max_stored_size(record);
    if (size > rules_->largest_record) {
      throw Error("a row and its keys take " + format_size(size) +
                  ", which is over an eighth of the memory; raise --memory");
    }
    if (size < large) {
      add_small({batch.bytes, {&entry, 1}});
    } else {
      writer_.add(batch.group(entry), {&record, 1});
      runs_.push_back(writer_.finish());
    }
  }
}

void Collector::add_small(const Batch& batch) {
  if (batch.entries.empty()) return;
  if (!records_) {
    records_ = std::make_unique<RecordBuffer>(*rules_, *cancellation_);
    peak_needs_ = {};
  }
  if (loose_left_ > 0) {
    records_->add_loose(batch);
    loose_left_ -= std::min<std::uint64_t>(loose_left_, batch.entries.size());
    if (loose_left_ == 0) flush();
  } else {
    records_->add_numbered(batch);
    lookups_ += batch.entries.size();
  }
  flush_if_due();
}

void Collector::share_cut_offs(detail::CutOffCache& cache) {
  constexpr std::size_t kLookupsPerGroup = 4;
  constexpr std::size_t kFewestLookups = 2048;
  const std::size_t groups = this->groups();
  if (lookups_ < std::max(next_sharing_, kFewestLookups)) return;
  next_sharing_ = lookups_ + kLookupsPerGroup * groups;
  // It is worth no more than the second-level cache holds.
  const std::size_t wanted = detail::CutOffCache::memory_for(groups);
  if (wanted > std::min(kMiB, allowance_ / 16)) return cache.reset(0);
  if (cache.memory() < wanted) cache.reset(groups);
  if (groups > 0) records_->share_cut_offs(cache);
}

void Collector::flush_if_due() {
  const RecordBuffer& records = *records_;
  const RecordBuffer::Needs needs = records.needs();
  for (std::size_t i = 0; i < needs.size(); ++i)
    peak_needs_.at(i) = std::max(peak_needs_.at(i), needs.at(i));

  const std::size_t groups = records.groups();
  // Buffers that earlier records, of another mix, have stretched may take the room that is left.
  const bool stale = total(peak_needs_) + records.passing_needs() >= allowance_;
  if (stale || total(needs) + records.passing_needs() >= allowance_ / 8 * 7) {
    const bool crowded = needs[0] > allowance_ / 8 * 5;
    flush();
    if (stale || crowded) forget_groups(!crowded || lookups_ > groups + groups / 2);
    if (stale) records_.reset();
  } else if (groups >= KeyTable<char>::kMaxKeys ||
             lookups_are_futile(groups, lookups_, runs_.empty())) {
    flush();
    forget_groups(lookups_ > groups + groups / 2);
  } else if (records.largest_group() >= kLargestSort ||
             records.loose_records() >= 2 * kLargestSort) {
    flush();
  } else if (const std::size_t full =
                 std::clamp(groups * kRunBytesPerGroup, kRunBytes, kLargestRunBytes);
             records.record_bytes() >= full) {
    records_->prune();
    if (records.record_bytes() >= full / 4 * 3) flush();
  }
}

void Collector::forget_groups(bool they_repeat) {
  if (!they_repeat) loose_left_ = 32 * records_->groups();
  records_->clear_groups();
  lookups_ = next_sharing_ = 0;
}

void Collector::flush() {
  const Trace::Span span(trace_, Trace::Kind::task, "sort a run", runs_.size());
  records_->drain(writer_);
  if (Run run = writer_.finish(); !run.extents.empty()) runs_.push_back(std::move(run));
}

void Collector::release() {
  if (records_) flush();
  records_.reset();
  lookups_ = 0;
}

std::vector<Run> Collector::take_runs() {
  release();
  return std::exchange(runs_, {});
}

}  // namespace quern::shuffle

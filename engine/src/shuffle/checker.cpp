#include "shuffle/checker.h"

#include <fmt/format.h>
#include <quern/error.h>

#include <algorithm>

#include "base/units.h"
#include "shuffle/partitioner.h"

namespace quern::shuffle {
namespace {

constexpr std::size_t kSamples = 1024;
constexpr std::size_t kLargestSample = 2 * kKiB;
/// Neighbours in the input are sampled together, since they are the likeliest to share a group.
constexpr std::size_t kNeighbours = 16;

[[noreturn]] void report_comparator(std::string_view why) {
  throw Error(fmt::format("the sort comparator is not a strict weak order: {}", why));
}

/// Numbers the stretches of consecutive records for which `together` holds.
template <class Together>
std::vector<std::size_t> number_stretches(const std::vector<Keyed>& records, Together together) {
  std::vector<std::size_t> numbers(records.size());
  for (std::size_t i = 1; i < records.size(); ++i) {
    numbers[i] = numbers[i - 1] + (together(records[i - 1].record, records[i].record) ? 0 : 1);
  }
  return numbers;
}

}  // namespace

void Checker::sample(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  for (const BatchEntry& entry : batch.entries) {
    if (entry.group_size + entry.key_size + entry.value_size > kLargestSample) continue;
    if (seen_++ / kNeighbours % stride_ != 0) continue;
    samples_.emplace_back().save({batch.group(entry), batch.record(entry)});
    if (samples_.size() < kSamples) continue;
    for (std::size_t i = kNeighbours; i < kSamples / 2; ++i) {
      samples_[i] = std::move(samples_[i + i / kNeighbours * kNeighbours]);
    }
    samples_.resize(kSamples / 2);
    stride_ *= 2;
  }
}

void Checker::check() const {
  std::vector<Keyed> records;
  records.reserve(samples_.size());
  for (const SavedRecord& sample : samples_) records.push_back(sample.get());
  const auto fields = [](const Keyed& record) {
    return record.group.substr(detail::kPartitionPrefixSize);
  };
  if (rules_->comparators) {
    check_comparators(records);
  } else if (rules_->partitions > 0) {
    std::ranges::sort(records, {}, fields);
  }
  for (std::size_t i = 1; rules_->partitions > 0 && i < records.size(); ++i) {
    const Keyed& one = records[i - 1];
    const Keyed& other = records[i];
    const bool together = rules_->comparators
                              ? rules_->program->same_group(one.record, other.record)
                              : fields(one) == fields(other);
    if (together && one.group != other.group)
      report_split_group(partition_in(one.group), partition_in(other.group));
  }
}

/// Leaves `records` sorted.
void Checker::check_comparators(std::vector<Keyed>& records) const {
  const detail::Program& job = *rules_->program;
  for (const Keyed& one : records) {
    if (job.sorts_before(one.record, one.record))
      report_comparator("a record sorts before itself; use <, not <=");
  }
  std::ranges::stable_sort(records, [&](const Keyed& left, const Keyed& right) {
    return job.sorts_before(left.record, right.record);
  });
  const auto ranks = number_stretches(
      records, [&](RecordView left, RecordView right) { return !job.sorts_before(left, right); });
  const auto groups = number_stretches(
      records, [&](RecordView left, RecordView right) { return job.same_group(left, right); });
  bool grouping_fits = true;
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (std::size_t j = i; j < records.size(); ++j) {
      const RecordView early = records[i].record;
      const RecordView late = records[j].record;
      const bool forward = job.sorts_before(early, late);
      const bool backward = job.sorts_before(late, early);
      if (forward && backward) report_comparator("two records each sort before the other");
      if (backward || forward != (ranks[i] != ranks[j])) report_comparator("it is not transitive");
      const bool together = groups[i] == groups[j];
      grouping_fits &= job.same_group(early, late) == together &&
                       job.same_group(late, early) == together && (forward || together);
    }
  }
  if (!grouping_fits) {
    throw Error(
        "the grouping is not a prefix of the sort: sorting does not bring each group's records "
        "together; compare the fields that same_group compares first");
  }
}

void Checker::report_split_group(std::uint32_t one, std::uint32_t other) {
  throw Error(
      fmt::format("the partitioner splits a group between partitions {} and {}; it must depend on "
                  "the group alone",
                  std::min(one, other), std::max(one, other)));
}

}  // namespace quern::shuffle

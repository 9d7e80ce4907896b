#include "shuffle/record_buffer.h"

#include <algorithm>

namespace quern::shuffle {
namespace {

/// Keeps the padded copies of one group's records out of the next group's.
constexpr std::uint32_t kGap = 16;

std::size_t max_stored_size(const Batch& batch) {
  const BatchEntry& last = batch.entries.back();
  const std::size_t end =
      std::size_t{last.offset} + last.group_size + last.key_size + last.value_size;
  return end - batch.entries.front().offset + batch.entries.size() * 2 * detail::kMaxVarintSize;
}

}  // namespace

template <bool kPrunes>
void RecordBuffer::add_numbered(const Batch& batch) {
  char* to = numbered_.room(max_stored_size(batch));
  std::uint32_t largest = largest_group_;
  const auto prefetch = [&]([[maybe_unused]] std::uint32_t id) {
    if constexpr (kPrunes) cut_offs_.prefetch(id);
  };
  const auto append = [&, batch](const BatchEntry& entry, std::uint32_t id, GroupState& group,
                                 [[maybe_unused]] bool is_new) __attribute__((always_inline)) {
    const RecordView record = batch.record(entry);
    if constexpr (kPrunes) {
      if (is_new) cut_offs_.add_group();
      if (cut_offs_.excludes(id, record.key)) [[likely]]
        return;
      cut_offs_.keep(id, group.heap, group.records, record);
    }
    char* const start = detail::store(to, id);
    to = put_record(start, record);
    group.bytes += static_cast<std::uint32_t>(to - start);
    largest = std::max(largest, ++group.records);
  };
  groups_.find_all(
      batch, [](const BatchEntry& entry) { return entry.group_size; }, prefetch, append);
  numbered_.set_end(to);
  largest_group_ = largest;
}

void RecordBuffer::add_numbered(const Batch& batch) {
  prunes_ ? add_numbered<true>(batch) : add_numbered<false>(batch);
}

void RecordBuffer::add_loose(const Batch& batch) {
  char* to = loose_.room(max_stored_size(batch));
  for (const BatchEntry& entry : batch.entries)
    to = put_record(put_group(to, batch.group(entry)), batch.record(entry));
  loose_.set_end(to);
  loose_count_ += batch.entries.size();
}

RecordBuffer::Needs RecordBuffer::needs() const {
  return {groups_.memory() + cut_offs_.memory() + groups() * (sizeof(Tail) + kGap),
          2 * numbered_.size(), loose_.size(), (groups() + loose_count_) * Rules::kClusterCost,
          (largest_group_ + loose_count_) * rules_->record_cost};
}

std::span<const Cluster> RecordBuffer::cluster() {
  clusters_.clear();
  clusters_.reserve(groups() + loose_count_);
  if (!numbered_.empty()) cluster_numbered();
  for (const char* from = loose_.begin(); from != loose_.end(); take_record(from)) {
    const std::string_view group = take_group(from);
    clusters_.push_back({group.data(), from, static_cast<std::uint32_t>(group.size()), 1});
  }
  return clusters_;
}

/// A counting sort of the records by their group's number.
void RecordBuffer::cluster_numbered() {
  tails_.resize(groups());
  std::uint32_t size = 0;
  for (std::size_t id = 0; id < groups(); ++id) {
    GroupState& group = groups_.payload(id);
    const std::uint32_t space = group.bytes == 0 ? 0 : group.bytes + kGap;
    tails_[id] = {size, 0};
    group.bytes = size;  // from here on, where the group starts
    size += space;
  }
  clustered_.clear();
  clustered_.resize(size);

  char* const clustered = clustered_.data();
  Tail* const tails = tails_.data();
  const bool prunes = prunes_;
  for (const char *from = numbered_.begin(), *const end = numbered_.end(); from != end;) {
    const auto id = detail::load<std::uint32_t>(from);
    const char* const start = from += sizeof id;
    const RecordView record = take_record(from);
    if (prunes && cut_offs_.excludes(id, record.key)) continue;
    const Tail tail = tails[id];
    const auto stored = static_cast<std::uint32_t>(from - start);
    detail::copy_padded(clustered + tail.offset, start, stored);
    tails[id] = {tail.offset + stored, tail.records + 1};
  }

  for (std::size_t id = 0; id < groups(); ++id) {
    GroupState& group = groups_.payload(id);
    const std::string_view key = groups_.key(id);
    if (tails[id].records > 0) {
      clusters_.push_back({key.data(), clustered + group.bytes,
                           static_cast<std::uint32_t>(key.size()), tails[id].records});
    }
    group.bytes = 0;
    group.records = 0;
  }
}

void RecordBuffer::clear_records() {
  numbered_.clear();
  loose_.clear();
  largest_group_ = 0;
  loose_count_ = 0;
}

void RecordBuffer::clear_groups() {
  groups_.clear();
  cut_offs_.clear();
}

}  // namespace quern::shuffle

#include "shuffle/group_stream.h"

#include <algorithm>
#include <utility>

namespace quern::shuffle {
namespace {

/// Group bytes are padded, and none is a proper prefix of another.
bool same_bytes(const Cluster& left, const Cluster& right) {
  if (left.key_size != right.key_size) return false;
  std::size_t at = 0;
  for (; at + 8 < left.key_size; at += 8) {
    if (detail::load<std::uint64_t>(left.key + at) != detail::load<std::uint64_t>(right.key + at))
      return false;
  }
  const std::uint64_t difference =
      detail::load<std::uint64_t>(left.key + at) ^ detail::load<std::uint64_t>(right.key + at);
  return at + static_cast<std::size_t>(std::countr_zero(difference)) / 8 >= left.key_size;
}

}  // namespace

void GroupStream::open(std::span<const Cluster> clusters) {
  sorter_.sort(clusters, sorted_clusters_);
  clusters_left_ = sorted_clusters_;
  in_input_order_ = clusters.size() == 1;
}

bool GroupStream::open_next(SliceSource& source, bool whole_groups) {
  continues_ = false;
  records_left_ = {};
  if (!source.next(slice_)) return false;
  continuation_ = whole_groups ? &source : nullptr;
  at_start_ = true;
  sort_slice();
  return true;
}

void GroupStream::sort_slice() {
  bytes_done_ += slice_.bytes;
  slice_.list_clusters(listed_clusters_);
  open(listed_clusters_);
  in_input_order_ = false;
}

bool GroupStream::next_group() {
  if (continues_) finish_group();
  if (records_left_.empty() && clusters_left_.empty()) return false;
  cancellation_->check(task_);
  resumes_group_ = std::exchange(at_start_, false) && slice_.starts_inside_group;
  group_size_ = 0;
  past_limit_ = false;
  take_records();
  Keyed start{group_bytes_, records.front()};
  if (continues_) {
    first_.save(start);
    start = first_.get();
  }
  group = start.group;
  first = start.record;
  return true;
}

bool GroupStream::refill() {
  while (continues_) {
    cancellation_->check(task_);
    continuation_->next(slice_);
    sort_slice();
    take_records();
    if (!records.empty()) return true;
  }
  return false;
}

std::uint64_t GroupStream::finish_group() {
  while (refill()) {
  }
  return group_size_;
}

/// Sets `records` to all that the slice has of its next group.
void GroupStream::take_records() {
  if (records_left_.empty()) sort_next_clusters();
  const std::size_t size = rules_->comparators && finds_groups_
                               ? rules_->program->group_size(records_left_)
                               : records_left_.size();
  records = records_left_.first(size);
  records_left_ = records_left_.subspan(size);
  continues_ = continuation_ != nullptr && slice_.ends_inside_group && records_left_.empty() &&
               clusters_left_.empty();
  if (rules_->limit) apply_limit();
  group_size_ += records.size();
}

void GroupStream::sort_next_clusters() {
  constexpr std::size_t kAhead = 16;
  const Cluster& head = clusters_left_.front();
  group_bytes_ = head.group();
  listed_records_.clear();
  std::size_t used = 0;
  do {
    if (used + kAhead < clusters_left_.size()) {
      __builtin_prefetch(clusters_left_[used + kAhead].key);
      __builtin_prefetch(clusters_left_[used + kAhead].key + 64);
    }
    const Cluster& cluster = clusters_left_[used++];
    const char* from = cluster.records;
    RecordView* to = listed_records_.room(cluster.count);
    for (const RecordView* const end = to + cluster.count; to != end; ++to) *to = take_record(from);
    listed_records_.set_end(to);
  } while (used < clusters_left_.size() && same_bytes(head, clusters_left_[used]));
  clusters_left_ = clusters_left_.subspan(used);

  records_left_ = listed_records_;
  // If one key is empty, all are: the record has a group and no other order.
  if (records_left_.size() == 1 || (!rules_->comparators && records_left_[0].key_size == 0)) return;
  rules_->comparators ? sort_by_comparator() : sorter_.sort(listed_records_, sorted_records_);
  records_left_ = sorted_records_;
}

void GroupStream::sort_by_comparator() {
  ties_.clear();
  rules_->program->sort(listed_records_, sorted_records_, in_input_order_ ? nullptr : &ties_,
                        sort_scratch_);
  for (const detail::Tie tie : ties_) {
    const std::span<RecordView> tied(&sorted_records_[tie.begin], tie.size);
    sorter_.sort(tied, listed_records_);
    std::ranges::copy(listed_records_, tied.begin());
  }
}

void GroupStream::apply_limit() {
  const Setup::Limit limit = rules_->limit.value_or(Setup::Limit{});
  if (past_limit_) records = {};
  const std::uint64_t wanted = limit.count - std::min(limit.count, group_size_);
  if (records.size() < wanted || (records.size() == wanted && !continues_)) return;
  std::size_t kept = wanted;
  if (limit.tie_fields) {
    if (wanted > 0) {
      last_kept_.save({{}, records[wanted - 1]});
      tie_size_ = rules_->program->size_of_fields(records[wanted - 1].key, *limit.tie_fields);
    }
    while (kept < records.size() && ties_with_last_kept(records[kept])) ++kept;
  }
  past_limit_ |= kept < records.size();
  records = records.first(kept);
}

bool GroupStream::ties_with_last_kept(RecordView record) const {
  const RecordView last = last_kept_.get().record;
  if (rules_->comparators) return !rules_->program->sorts_before(last, record);
  return record.key_bytes().starts_with(last.key_bytes().substr(0, tie_size_));
}

}  // namespace quern::shuffle

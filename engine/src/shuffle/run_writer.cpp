#include "shuffle/run_writer.h"

#include <algorithm>
#include <utility>

#include "base/units.h"
#include "shuffle/partitioner.h"

namespace quern::shuffle {
namespace {

/// A cut inside a cluster walks its records, and a merge holds a block of every run.
constexpr std::size_t kClusterRecords = 64;
constexpr std::size_t kBlockSize = 24 * kKiB;

}  // namespace

void RunWriter::add(std::string_view group, std::span<const RecordView> records) {
  while (!records.empty()) records = records.subspan(add_cluster(group, records));
}

void RunWriter::add(GroupStream& groups) {
  const bool folds = rules_->comparators && rules_->combines;
  groups.allow_joined_groups();
  while (groups.next_group()) {
    do {
      if (folds) {
        folded_.clear();
        folded_bytes_.clear();
        rules_->program->fold(groups.records, folded_, folded_bytes_);
      }
      add(groups.group, folds ? folded_ : groups.records);
    } while (groups.refill());
  }
}

bool RunWriter::add_if_small(const Cluster& cluster, std::size_t size) {
  const bool needs_sorting =
      rules_->comparators || (rules_->limit && cluster.count > rules_->limit->count);
  if (needs_sorting || cluster.count > kClusterRecords || size > kBlockSize / 4) return false;
  char* const records = begin_cluster(cluster.group(), size);
  records[-1] = static_cast<char>(cluster.count | kUnsorted);
  // Until they are sorted, any of them can stand for the last.
  end_cluster(detail::copy_padded(records, cluster.records, size), records, cluster.count, false);
  return true;
}

std::size_t RunWriter::add_cluster(std::string_view group, std::span<const RecordView> records) {
  char* to = begin_cluster(group, max_stored_size(records.front()));
  char* const count = to - 1;
  const char* const full = extent_.data() + block_start_ + kBlockSize;
  const std::size_t most = std::min(records.size(), kClusterRecords);
  std::size_t taken = 0;
  const char* last = nullptr;
  do {
    last = to;
    to = put_record(to, records[taken++]);
  } while (taken < most &&
           static_cast<std::ptrdiff_t>(max_stored_size(records[taken])) < full - to);
  *count = static_cast<char>(taken);
  end_cluster(to, last, taken, taken < most);
  return taken;
}

/// Returns where the records go, with room for the first and for the rest of a usual block.
inline char* RunWriter::begin_cluster(std::string_view group, std::size_t first_record_size) {
  if (rules_->sections > 1) enter_section(group);
  if (block_.clusters == 0) {
    block_start_ = extent_.size();
    extent_.resize(block_start_ + sizeof(BlockHeader));
  }
  cluster_offsets_.push_back(static_cast<std::uint16_t>(extent_.size() - block_start_));
  return put_group(
             extent_.room(detail::kMaxVarintSize + group.size() + first_record_size + kBlockSize),
             group) +
         1;
}

inline void RunWriter::end_cluster(char* end, const char* last_record, std::size_t records,
                                   bool ends_block) {
  ++block_.clusters;
  block_.records += static_cast<std::uint32_t>(records);
  block_.last_record = static_cast<std::uint32_t>(last_record - &extent_[block_start_]);
  block_.cost += static_cast<std::size_t>(end - extent_.end()) + Rules::kClusterCost +
                 records * rules_->record_cost;
  extent_.set_end(end);
  if (ends_block || extent_.size() - block_start_ >= kBlockSize || block_.cost >= kBlockCost) {
    end_block();
    if (extent_.size() >= kExtentSize) end_extent();
  }
}

void RunWriter::enter_section(std::string_view group) {
  const std::uint32_t section =
      section_of(partition_in(group), rules_->partitions, rules_->sections);
  if (section < run_.section_starts.size()) [[likely]]
    return;
  end_extent();
  run_.section_starts.resize(section + 1, static_cast<std::uint32_t>(run_.extents.size()));
}

void RunWriter::end_block() {
  if (block_.clusters == 0) return;
  extent_.append(
      {reinterpret_cast<const char*>(cluster_offsets_.data()), 2 * cluster_offsets_.size()});
  cluster_offsets_.clear();
  block_.size = static_cast<std::uint32_t>(extent_.size() - block_start_);
  run_.count(block_);
  detail::store(extent_.data() + block_start_, std::exchange(block_, {}));
}

void RunWriter::end_extent() {
  end_block();
  if (extent_.empty()) return;
  run_.extents.push_back(store_->put(extent_, lane_));
  extent_.clear();
  if (extent_.capacity() > 4 * kExtentSize) extent_.release();
}

Run RunWriter::finish() {
  end_extent();
  if (rules_->sections == 1) run_.section_starts = {0};
  run_.section_starts.resize(rules_->sections + 1, static_cast<std::uint32_t>(run_.extents.size()));
  run_.extents.shrink_to_fit();
  return std::exchange(run_, {});
}

}  // namespace quern::shuffle

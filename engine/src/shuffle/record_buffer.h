#pragma once

#include <array>
#include <cstdint>

#include "shuffle/cluster.h"
#include "shuffle/cut_offs.h"
#include "shuffle/group_stream.h"
#include "shuffle/key_table.h"
#include "shuffle/run_writer.h"

namespace quern::shuffle {

/// Holds one thread's records until there are enough for a run, and then sorts them into one.
///
/// While groups repeat, a record is stored with its group's number in place of its bytes, and is
/// pruned against the group's cut-off. When they don't, records are stored loose, with no lookup.
/// The records of one run are all of one kind.
class RecordBuffer {
 public:
  RecordBuffer(const Rules& rules, const Cancellation& cancellation)
      : rules_(&rules),
        cancellation_(&cancellation),
        prunes_(rules.prunes()),
        is_one_cluster_(rules.comparators && rules.partitions == 0),
        cut_offs_(rules),
        sorter_(rules, cancellation) {}

  void add_numbered(const Batch& batch);
  void add_loose(const Batch& batch);
  void share_cut_offs(detail::CutOffCache& cache) const;

  [[nodiscard]] std::size_t groups() const { return groups_.size(); }
  [[nodiscard]] std::size_t loose_records() const { return loose_count_; }
  [[nodiscard]] std::size_t largest_group() const { return largest_group_; }
  [[nodiscard]] std::size_t record_bytes() const { return numbered_.size() + loose_.size(); }

  /// The memory for holding and sorting the contents, by the buffer that it is in. The first is
  /// for the groups.
  using Needs = std::array<std::size_t, 4>;
  [[nodiscard]] Needs needs() const;
  /// Needed on top of that, only while sorting.
  [[nodiscard]] std::size_t passing_needs() const {
    return (groups() - order_.size()) * Rules::kClusterCost;
  }

  /// Drops the records that have fallen behind their cut-offs since they came.
  void prune();
  /// Moves the records to `writer`. The groups keep their numbers and cut-offs.
  void drain(RunWriter& writer);
  void clear_groups();

 private:
  struct GroupState {
    std::uint32_t bytes;
    std::uint32_t records;
    std::uint32_t heap;
  };
  /// Where a group's next record goes, and how many it has.
  struct Tail {
    std::uint32_t offset;
    std::uint32_t records;
  };

  template <bool kPrunes>
  void add_numbered(const Batch& batch);
  void add_to_cluster(const Batch& batch);
  void order_new_groups();
  void cluster_numbered();
  void drain_numbered(RunWriter& writer);
  void drain_loose(RunWriter& writer);

  const Rules* rules_;
  const Cancellation* cancellation_;
  bool prunes_;
  bool is_one_cluster_;  // no record has group bytes, so none needs a number
  KeyTable<GroupState> groups_;
  CutOffs cut_offs_;
  Buffer<std::uint32_t> order_;  // the groups' numbers, by their bytes, as of the last run

  Buffer<char> numbered_;
  std::uint32_t largest_group_ = 0;
  Buffer<Tail> tails_;
  Buffer<char> clustered_;

  Buffer<char> loose_;
  std::size_t loose_count_ = 0;
  Buffer<Cluster> clusters_;

  GroupStream sorter_;
};

}  // namespace quern::shuffle

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "shuffle/cluster.h"
#include "shuffle/cut_offs.h"
#include "shuffle/key_table.h"

namespace quern::shuffle {

/// Holds one thread's records, unsorted, until there are enough for a run.
///
/// While groups repeat, a record is stored with its group's number in place of its bytes, and is
/// pruned against the group's cut-off. When they don't, records are stored loose, with no lookup.
class RecordBuffer {
 public:
  explicit RecordBuffer(const Rules& rules)
      : rules_(&rules), prunes_(rules.limit && !rules.comparators), cut_offs_(rules) {}

  void add_numbered(const Batch& batch);
  void add_loose(const Batch& batch);

  [[nodiscard]] std::size_t groups() const { return groups_.size(); }
  [[nodiscard]] std::size_t loose_records() const { return loose_count_; }
  [[nodiscard]] std::size_t largest_group() const { return largest_group_; }
  [[nodiscard]] std::size_t record_bytes() const { return numbered_.size() + loose_.size(); }

  /// The memory for holding and sorting the contents, by the kind of buffer that it is in.
  using Needs = std::array<std::size_t, 5>;
  [[nodiscard]] Needs needs() const;

  /// Brings each group's records together. The result lasts until the next call of any kind.
  [[nodiscard]] std::span<const Cluster> cluster();
  /// Drops the records. The groups keep their numbers and cut-offs.
  void clear_records();
  void clear_groups();

 private:
  struct GroupState {
    std::uint32_t bytes;
    std::uint32_t records;
    std::uint32_t heap;
  };
  /// Where a group's next record goes.
  struct Tail {
    std::uint32_t offset;
    std::uint32_t records;
  };

  template <bool kPrunes>
  void add_numbered(const Batch& batch);
  void cluster_numbered();

  const Rules* rules_;
  bool prunes_;
  KeyTable<GroupState> groups_;
  CutOffs cut_offs_;
  Buffer<char> numbered_;
  std::uint32_t largest_group_ = 0;
  Buffer<char> loose_;
  std::size_t loose_count_ = 0;

  Buffer<Tail> tails_;
  Buffer<char> clustered_;
  Buffer<Cluster> clusters_;
};

}  // namespace quern::shuffle

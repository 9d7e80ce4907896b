#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "shuffle/group_stream.h"
#include "shuffle/run_store.h"

namespace quern::shuffle {

/// Packs sorted records into the blocks of a run. One per thread, used for one run after another.
class RunWriter {
 public:
  RunWriter(const Rules& rules, RunStore& store) : rules_(&rules), store_(&store) {}

  /// `group` and `records` are padded, and sort after all that was added before.
  void add(std::string_view group, std::span<const RecordView> records);
  /// Adds all the records of a group, `size` bytes in any order, if they are few enough for that.
  [[nodiscard]] bool add_if_small(const Cluster& cluster, std::size_t size);
  /// Adds all that `groups` has left.
  void add(GroupStream& groups);
  [[nodiscard]] Run finish();

 private:
  std::size_t add_cluster(std::string_view group, std::span<const RecordView> records);
  char* begin_cluster(std::string_view group, std::size_t first_record_size);
  void end_cluster(char* end, const char* last_record, std::size_t records, bool ends_block);
  void enter_section(std::string_view group);
  void end_block();
  void end_extent();

  const Rules* rules_;
  RunStore* store_;
  RunStore::Lane lane_;
  Run run_;

  Buffer<char> extent_;
  std::size_t block_start_ = 0;
  BlockHeader block_{};
  Buffer<std::uint16_t> cluster_offsets_;

  Buffer<RecordView> folded_;
  detail::Arena folded_bytes_;
};

}  // namespace quern::shuffle

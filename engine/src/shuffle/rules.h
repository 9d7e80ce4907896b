#pragma once

#include <quern/detail/program.h>
#include <quern/setup.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace quern::shuffle {

using detail::BatchEntry;
using detail::Buffer;
using detail::RecordView;

/// Records as a mapper emitted them, in padded memory.
struct Batch {
  std::string_view bytes;
  std::span<const BatchEntry> entries;

  [[nodiscard]] std::string_view group(const BatchEntry& entry) const {
    return {bytes.data() + entry.offset, entry.group_size};
  }
  [[nodiscard]] RecordView record(const BatchEntry& entry) const {
    return {bytes.data() + entry.offset + entry.group_size, entry.key_size, entry.value_size};
  }
};

/// A record with its group.
struct Keyed {
  std::string_view group;
  RecordView record{};
};

/// How one shuffle orders, groups and thins its records.
///
/// Records are ordered by their group's bytes, which start with the partition if there is one, and
/// then by their key's bytes. In Hadoop's form the group's bytes hold the partition alone, the
/// job's comparators come next, and the key, which is the input position, breaks ties.
struct Rules {
  const detail::Program* program = nullptr;
  bool comparators = false;
  bool combines = false;
  std::optional<Setup::Limit> limit;
  detail::Flip group_flip = detail::kAscending;
  /// The count that groups are prefixed for, or 0.
  std::uint32_t partitions = 0;
  /// A run can be entered at this many evenly spaced partitions.
  std::uint32_t sections = 1;
  /// A merge holds several records at once, so larger ones are refused.
  std::size_t largest_record = SIZE_MAX;
  /// The memory that sorting takes for each record, and for each cluster of them.
  std::size_t record_cost = kByteSortCost;

  static constexpr std::size_t kByteSortCost = 2 * sizeof(RecordView) + 8;
  static constexpr std::size_t kClusterCost = 56;

  /// Whether mappers drop the records that are behind their group's cut-off.
  [[nodiscard]] bool prunes() const { return limit && !comparators; }

  [[nodiscard]] bool before(const Keyed& left, const Keyed& right) const {
    if (const int order = left.group.compare(right.group); order != 0) return order < 0;
    if (comparators) {
      if (program->sorts_before(left.record, right.record)) return true;
      if (program->sorts_before(right.record, left.record)) return false;
    }
    return left.record.key_bytes() < right.record.key_bytes();
  }
  [[nodiscard]] bool same_group(const Keyed& left, const Keyed& right) const {
    return left.group == right.group &&
           (!comparators || program->same_group(left.record, right.record));
  }
  [[nodiscard]] bool group_before(const Keyed& left, const Keyed& right) const {
    return comparators ? before(left, right) && !same_group(left, right) : left.group < right.group;
  }
};

/// A copy of a record that outlives the memory it came from.
class SavedRecord {
 public:
  void save(const Keyed& from) {
    bytes_.clear();
    bytes_.append(from.group);
    bytes_.append({from.record.key, std::size_t{from.record.key_size} + from.record.value_size});
    keyed_ = {{bytes_.data(), from.group.size()},
              {bytes_.data() + from.group.size(), from.record.key_size, from.record.value_size}};
  }
  [[nodiscard]] const Keyed& get() const { return keyed_; }

 private:
  Buffer<char> bytes_;
  Keyed keyed_;
};

}  // namespace quern::shuffle

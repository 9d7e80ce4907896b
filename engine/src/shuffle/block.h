#pragma once

#include <compare>
#include <cstdint>
#include <memory>

#include "shuffle/cluster.h"

namespace quern::shuffle {

/// A block is this header, sorted clusters, and each cluster's offset in 16 bits. A cluster is
/// its group, a byte with its count of records, and the records.
///
/// The records of a group are sorted again when runs are merged. So a cluster that holds all of a
/// group's records in its run is left unsorted, until a cut has to go through it.
struct BlockHeader {
  std::uint64_t checksum;  ///< of all that follows it; set only on disk
  std::uint32_t size;      ///< of the whole block
  std::uint32_t clusters;
  std::uint32_t records;
  std::uint32_t last_record;  ///< its offset
  std::uint64_t cost;         ///< the memory that holding and sorting the block takes
};

/// A block ends when its cost reaches this.
inline constexpr std::size_t kBlockCost = std::size_t{64} << 10;

/// In a cluster's count.
inline constexpr std::uint8_t kUnsorted = 0x80;

/// The place of a record in a block, or the block's end.
struct Spot {
  std::uint32_t cluster = 0;
  std::uint32_t record = 0;

  auto operator<=>(const Spot&) const = default;
};

/// A view of a block in padded memory, which it keeps alive.
class Block {
 public:
  Block(const char* data, std::shared_ptr<const void> owner)
      : data_(data), header_(detail::load<BlockHeader>(data)), owner_(std::move(owner)) {
    const char* record = data_ + header_.last_record;
    last_ = {cluster(header_.clusters - 1).group(), take_record(record)};
  }

  [[nodiscard]] const BlockHeader& header() const { return header_; }
  [[nodiscard]] Spot end() const { return {header_.clusters, 0}; }
  [[nodiscard]] const Keyed& last() const { return last_; }

  [[nodiscard]] Cluster cluster(std::uint32_t index) const {
    const char* at = start_of(index);
    const std::string_view group = take_group(at);
    return {group.data(), at + 1, static_cast<std::uint32_t>(group.size()),
            static_cast<std::uint8_t>(*at & ~kUnsorted)};
  }
  [[gnu::always_inline]] void prefetch(std::uint32_t index) const {
    __builtin_prefetch(start_of(index));
  }
  /// A copy in which the records of one cluster are sorted, unless they already are.
  [[nodiscard]] Block with_sorted(std::uint32_t index) const;
  /// The rest of the cluster that `spot` is in.
  [[nodiscard]] Cluster cluster_from(Spot spot) const {
    Cluster rest = cluster(spot.cluster);
    for (std::uint32_t i = 0; i < spot.record; ++i) take_record(rest.records);
    rest.count -= spot.record;
    return rest;
  }
  [[nodiscard]] Keyed at(Spot spot) const {
    Cluster rest = cluster_from(spot);
    return {rest.group(), take_record(rest.records)};
  }

 private:
  [[nodiscard]] const char* start_of(std::uint32_t index) const {
    return data_ + detail::load<std::uint16_t>(data_ + header_.size -
                                               std::size_t{2} * (header_.clusters - index));
  }

  const char* data_;
  BlockHeader header_;
  Keyed last_;
  std::shared_ptr<const void> owner_;
};

}  // namespace quern::shuffle

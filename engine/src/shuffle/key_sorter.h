#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "os/machine.h"
#include "shuffle/cluster.h"

namespace quern::shuffle {

/// Sorts clusters or records by their padded keys, none of which may be a proper prefix of another.
///
/// It sorts 64-bit words of key bytes and an index with Highway's vectorised quicksort, skips the
/// bytes that all keys share, and goes deeper only among ties. Equal keys end in any order.
class KeySorter {
 public:
  void sort(std::span<const Cluster> items, Buffer<Cluster>& sorted);
  void sort(std::span<const RecordView> items, Buffer<RecordView>& sorted);

 private:
  /// Words whose keys agree in their first `depth` bytes.
  struct Tie {
    std::uint32_t begin;
    std::uint32_t size;
    std::uint32_t depth;
  };

  template <class Item>
  void sort_items(std::span<const Item> items, Buffer<Item>& sorted);
  template <class Item>
  void break_tie(const Item* items, Tie tie, std::uint64_t index_mask);

  Buffer<std::uint64_t> words_;
  std::vector<Tie> ties_;
  std::uint64_t seed_ = os::random_bits();
};

}  // namespace quern::shuffle

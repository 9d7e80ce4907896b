#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "shuffle/run_store.h"

namespace quern::shuffle {

/// The rest of an extent, which will be needed soon. The first thread to want it reads it.
class PendingBlocks {
 public:
  PendingBlocks(const RunStore& store, const Extent& extent, std::uint64_t offset)
      : store_(&store), extent_(&extent), offset_(offset) {}

  void read() {
    const std::lock_guard lock(mutex_);
    for (; offset_ < extent_->size; offset_ += blocks_.back().header().size)
      blocks_.push_back(store_->get(*extent_, offset_));
  }
  /// For one caller. The last block comes first.
  [[nodiscard]] std::vector<Block> take() {
    read();
    std::ranges::reverse(blocks_);
    return std::move(blocks_);
  }

 private:
  const RunStore* store_;
  const Extent* extent_;
  std::uint64_t offset_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
};

}  // namespace quern::shuffle

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/file.h"
#include "shuffle/block.h"

namespace quern::shuffle {

/// Memory for some extents. It is freed when they have been discarded and no block is in use.
struct Region {
  std::shared_ptr<Buffer<char>> bytes;
  std::atomic<std::uint32_t> extents = 0;
};

/// An extent ends with the block that reaches this size.
inline constexpr std::size_t kExtentSize = std::size_t{192} << 10;

/// Whole blocks, one after the other, in a region or else in a spill file.
struct Extent {
  Region* region = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t file = 0;
};

/// Sorted records.
struct Run {
  std::vector<Extent> extents;
  /// For each section, its first extent.
  std::vector<std::uint32_t> section_starts;
  std::uint64_t bytes = 0;
  std::uint64_t cost = 0;
  std::uint64_t largest_block_cost = 0;

  void count(const BlockHeader& block) {
    bytes += block.size;
    cost += block.cost;
    largest_block_cost = std::max(largest_block_cost, block.cost);
  }
};

/// Holds the runs of a job: in memory while its allowance lasts, and after that in unnamed,
/// checksummed files. Thread-safe.
class RunStore {
 public:
  RunStore(std::uint64_t allowance, std::string temp_dir)
      : allowance_(allowance), temp_dir_(std::move(temp_dir)) {}

  /// Where one writer's blocks go, so that two don't wait for the same page or file.
  struct Lane {
    Region* region = nullptr;
    std::span<char> free;
    std::size_t used = 0;
    std::optional<std::uint32_t> file;
  };

  [[nodiscard]] Extent put(std::span<char> blocks, Lane& lane);
  /// The block at `offset` in `extent`. Throws if the disk returns other bytes than it was given.
  [[nodiscard]] Block get(const Extent& extent, std::uint64_t offset) const;
  /// For an extent that nothing will get again, from a lane that is no longer written to. Its
  /// memory can then hold the job's output, which is quicker than fresh pages are.
  static void free_memory(const Extent& extent);
  void free_disk_space(const Run& run) const;

  [[nodiscard]] std::uint64_t spilled_bytes() const { return spilled_bytes_; }
  [[nodiscard]] std::uint64_t spilled_records() const { return spilled_records_; }

 private:
  struct SpillFile {
    os::File file;
    std::uint64_t size = 0;
  };

  bool widen(Lane& lane, std::size_t size);
  Extent spill(std::span<char> blocks, Lane& lane);

  std::mutex mutex_;
  std::atomic<std::uint64_t> allowance_;
  std::deque<Region> regions_;
  std::string temp_dir_;
  std::array<SpillFile, 4> files_;  // few, for a low limit on descriptors
  std::uint32_t lanes_ = 0;
  std::uint64_t spilled_bytes_ = 0;
  std::atomic<std::uint64_t> spilled_records_ = 0;
};

}  // namespace quern::shuffle

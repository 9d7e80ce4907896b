#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "shuffle/pending_blocks.h"
#include "shuffle/run_store.h"

namespace quern::shuffle {

/// All the records of one key range, as a piece of each run. They have yet to be sorted together.
struct Slice {
  struct Piece {
    Block block;
    Spot from;
    Spot to;
  };

  std::vector<Piece> pieces;
  bool starts_inside_group = false;
  bool ends_inside_group = false;
  std::uint64_t bytes = 0;  ///< roughly, for progress

  void list_clusters(Buffer<Cluster>& clusters) const;
};

class SliceSource {
 public:
  /// Replaces `slice` by the next one, or returns false at the end.
  virtual bool next(Slice& slice) = 0;

 protected:
  ~SliceSource() = default;
};

/// The rest of a run, or of a section of it.
struct RunSpan {
  struct Address {
    std::uint32_t extent = 0;
    std::uint64_t offset = 0;
  };

  const Run* run = nullptr;
  Address block;
  Spot spot;
  std::uint32_t end_extent = 0;
};

/// Each run's part of the sections from `first` up to `end`.
[[nodiscard]] std::vector<RunSpan> spans_of(std::span<const Run> runs, std::uint32_t first,
                                            std::uint32_t end);

/// Sizes are block costs.
struct SliceSizes {
  std::uint64_t usual = 0;
  /// A slice grows up to this to hold a whole group. A larger group is cut.
  std::uint64_t largest = 0;
};

/// A last reading frees the runs' memory as it goes.
enum class Reading : std::uint8_t { one_of_several, last };

/// Merges runs by cutting them into consecutive key ranges that are small enough to sort in cache.
/// It reads a few records of each run for each slice, and holds about one block of each.
class Slicer final : public SliceSource {
 public:
  Slicer(const Rules& rules, const RunStore& store, std::span<const RunSpan> spans,
         SliceSizes sizes, Reading reading);

  bool next(Slice& slice) override;
  using Pending = std::vector<std::shared_ptr<PendingBlocks>>;
  /// Adds the blocks that it will load next, for a thread to read while others use the slicer.
  /// It then holds up to two extents of each run.
  void list_next_blocks(Pending& pending);
  /// What is left, for another slicer to start from.
  [[nodiscard]] std::vector<RunSpan> rest() const;

 private:
  struct Loaded {
    Block block;
    RunSpan::Address address;
  };
  struct Cursor {
    RunSpan unread;  // its spot is the first record left in the window
    std::vector<Loaded> window;
    // Unread blocks that were listed: the rest of an extent, backwards, and then the next ones.
    std::vector<Block> ready;
    std::shared_ptr<PendingBlocks> pending;

    [[nodiscard]] bool has_unread() const { return unread.block.extent < unread.end_extent; }
  };

  void load(Cursor& cursor);
  void fill_empty_windows();
  const Cursor* load_up_to(std::uint64_t cost);
  static void sort_group(Cursor& cursor, std::string_view group);
  void cut_inside_group(const Cursor& limiting, Slice& slice);
  template <class Taken>
  void cut(Cursor& cursor, bool whole_clusters, Taken taken, Slice& slice);

  const Rules* rules_;
  const RunStore* store_;
  SliceSizes sizes_;
  Reading reading_;
  std::vector<Cursor> cursors_;
  std::vector<Cursor*> heap_;
  std::uint64_t loaded_cost_ = 0;
  bool inside_group_ = false;
};

}  // namespace quern::shuffle

#include "shuffle/slicer.h"

#include <algorithm>
#include <array>

namespace quern::shuffle {
namespace {

/// The first spot from `from` on whose record is not `taken`.
template <class Taken>
Spot find_cut(const Block& block, Spot from, bool whole_clusters, Taken taken) {
  if (taken(block.last())) return block.end();
  if (!taken(block.at(from))) return from;
  std::uint32_t low = from.cluster;  // starts with a taken record, and `high` does not
  for (std::uint32_t high = block.end().cluster; high - low > 1;) {
    const std::uint32_t middle = low + (high - low) / 2;
    block.prefetch((low + middle) / 2);
    block.prefetch((middle + high) / 2);
    (taken(block.at({middle, 0})) ? low : high) = middle;
  }
  if (!whole_clusters) {
    const Spot start = std::max(from, Spot{low, 0});
    Cluster rest = block.cluster_from(start);
    std::array<RecordView, kUnsorted> room;  // a cluster's count is below that bit
    const std::span records = std::span(room).first(rest.count);
    for (RecordView& record : records) record = take_record(rest.records);
    const auto cut = std::ranges::partition_point(
        records, [&](RecordView record) { return taken(Keyed{rest.group(), record}); });
    if (cut != records.end())
      return {low, start.record + static_cast<std::uint32_t>(cut - records.begin())};
  }
  return {low + 1, 0};
}

}  // namespace

void Slice::list_clusters(Buffer<Cluster>& clusters) const {
  clusters.clear();
  for (const auto& [block, from, to] : pieces) {
    const std::uint32_t end = to.cluster + (to.record > 0 ? 1 : 0);
    Cluster* out = clusters.room(end - from.cluster);
    *out++ = block.cluster_from(from);
    for (std::uint32_t index = from.cluster + 1; index < end; ++index)
      *out++ = block.cluster(index);
    if (to.record > 0) out[-1].count = to.record - (to.cluster == from.cluster ? from.record : 0);
    clusters.set_end(out);
  }
}

std::vector<RunSpan> spans_of(std::span<const Run> runs, std::uint32_t first, std::uint32_t end) {
  std::vector<RunSpan> spans;
  for (const Run& run : runs)
    spans.push_back({&run, {run.section_starts[first], 0}, {}, run.section_starts[end]});
  return spans;
}

Slicer::Slicer(const Rules& rules, const RunStore& store, std::span<const RunSpan> spans,
               SliceSizes sizes, Reading reading)
    : rules_(&rules), store_(&store), sizes_(sizes), reading_(reading) {
  for (const RunSpan& span : spans) cursors_.push_back({span, {}});
}

std::vector<RunSpan> Slicer::rest() const {
  std::vector<RunSpan> spans;
  for (const Cursor& cursor : cursors_) {
    spans.push_back(cursor.unread);
    if (!cursor.window.empty()) spans.back().block = cursor.window.front().address;
  }
  return spans;
}

bool Slicer::next(Slice& slice) {
  slice.pieces.clear();
  slice.bytes = 0;
  slice.starts_inside_group = std::exchange(inside_group_, false);
  fill_empty_windows();
  // With many runs, a slice must be larger to be worth a search in each.
  const std::uint64_t least =
      std::max<std::uint64_t>(sizes_.usual, cursors_.size() * kBlockCost / 4);
  const std::uint64_t left_over = loaded_cost_;
  for (std::uint64_t size = least; slice.pieces.empty(); size *= 2) {
    const Cursor* const limiting = load_up_to(left_over + size);
    if (limiting == nullptr) {
      for (Cursor& cursor : cursors_) cut(cursor, true, [](const Keyed&) { return true; }, slice);
      break;
    }
    const Block bound = limiting->window.back().block;
    const auto in_earlier_group = [&](const Keyed& record) {
      return rules_->group_before(record, bound.last());
    };
    for (Cursor& cursor : cursors_) cut(cursor, !rules_->comparators, in_earlier_group, slice);
    if (slice.pieces.empty() && (2 * size > sizes_.largest || slice.starts_inside_group)) {
      cut_inside_group(*limiting, slice);
    }
  }
  slice.ends_inside_group = inside_group_;
  return !slice.pieces.empty();
}

void Slicer::list_next_blocks(Pending& pending) {
  for (Cursor& cursor : cursors_) {
    RunSpan::Address next = cursor.unread.block;
    if (!cursor.ready.empty()) next = {next.extent + 1, 0};
    if (cursor.pending || next.extent >= cursor.unread.end_extent) continue;
    cursor.pending = pending.emplace_back(std::make_shared<PendingBlocks>(
        *store_, cursor.unread.run->extents[next.extent], next.offset));
  }
}

void Slicer::load(Cursor& cursor) {
  RunSpan::Address& address = cursor.unread.block;
  const Extent& extent = cursor.unread.run->extents[address.extent];
  if (cursor.ready.empty() && cursor.pending)
    cursor.ready = std::exchange(cursor.pending, {})->take();
  if (cursor.ready.empty()) cursor.ready.push_back(store_->get(extent, address.offset));
  cursor.window.push_back({std::move(cursor.ready.back()), address});
  cursor.ready.pop_back();
  const BlockHeader& header = cursor.window.back().block.header();
  loaded_cost_ += header.cost;
  address.offset += header.size;
  if (address.offset < extent.size) return;
  address = {address.extent + 1, 0};
  if (reading_ == Reading::last) RunStore::free_memory(extent);
}

void Slicer::fill_empty_windows() {
  for (Cursor& cursor : cursors_) {
    if (cursor.window.empty() && cursor.has_unread()) load(cursor);
  }
}

/// Keeps loading from the run whose window ends lowest, and returns that one: all records below
/// its window's end are then at hand. Returns null if there is nothing more to load.
const Slicer::Cursor* Slicer::load_up_to(std::uint64_t cost) {
  const auto ends_later = [this](const Cursor* left, const Cursor* right) {
    return rules_->before(right->window.back().block.last(), left->window.back().block.last());
  };
  heap_.clear();
  for (Cursor& cursor : cursors_) {
    if (cursor.has_unread()) heap_.push_back(&cursor);
  }
  std::ranges::make_heap(heap_, ends_later);
  while (!heap_.empty() && loaded_cost_ < cost) {
    std::ranges::pop_heap(heap_, ends_later);
    load(*heap_.back());
    if (heap_.back()->has_unread()) {
      std::ranges::push_heap(heap_, ends_later);
    } else {
      heap_.pop_back();
    }
  }
  return heap_.empty() ? nullptr : heap_.front();
}

/// No earlier group is left, so an unsorted cluster of this one can only be at the front.
void Slicer::sort_group(Cursor& cursor, std::string_view group) {
  if (cursor.window.empty()) return;
  Block& block = cursor.window.front().block;
  const std::uint32_t front = cursor.unread.spot.cluster;
  if (block.cluster(front).group() == group) block = block.with_sorted(front);
}

void Slicer::cut_inside_group(const Cursor& limiting, Slice& slice) {
  const Block bound = limiting.window.back().block;
  for (Cursor& cursor : cursors_) {
    if (!rules_->comparators) sort_group(cursor, bound.last().group);
    // Taking all of the limiting window makes progress even with a broken comparator.
    const auto up_to_bound = [&](const Keyed& record) {
      return (rules_->comparators && &cursor == &limiting) || !rules_->before(bound.last(), record);
    };
    cut(cursor, false, up_to_bound, slice);
  }
  fill_empty_windows();
  inside_group_ = std::ranges::any_of(cursors_, [&](const Cursor& cursor) {
    return !cursor.window.empty() &&
           rules_->same_group(bound.last(), cursor.window.front().block.at(cursor.unread.spot));
  });
}

template <class Taken>
void Slicer::cut(Cursor& cursor, bool whole_clusters, Taken taken, Slice& slice) {
  Spot& from = cursor.unread.spot;
  auto loaded = cursor.window.begin();
  for (; loaded != cursor.window.end(); ++loaded) {
    const Block& block = loaded->block;
    const Spot to = find_cut(block, from, whole_clusters, taken);
    if (to != from) slice.pieces.push_back({block, from, to});
    from = to;
    if (to != block.end()) break;
    from = {};
    loaded_cost_ -= block.header().cost;
    slice.bytes += block.header().size;
  }
  cursor.window.erase(cursor.window.begin(), loaded);
}

}  // namespace quern::shuffle

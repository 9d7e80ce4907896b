#pragma once

#include <quern/detail/outbox.h>
#include <quern/row.h>

#include <cstdint>
#include <span>

namespace quern::detail {

/// Consecutive rows of one split, with the end of every cell found.
class RowBatch {
 public:
  RowContext context;
  std::uint64_t split = 0;
  const char* data = nullptr;
  std::uint32_t begin = 0;  ///< of the first row, in `data`
  const std::uint32_t* cell_ends = nullptr;
  std::span<const std::uint32_t> row_ends;  ///< for each row, the cells up to and including its own
  std::uint64_t rows_mapped = 0;

  /// For a row that may be blank or has another width: how many of its cells to show, or 0 to
  /// skip it.
  virtual std::uint32_t admit(Row row) = 0;
  /// Called while an exception from `map` is being handled. Returns if the row was set aside.
  virtual void recover(Row row, bool undone) = 0;

 protected:
  ~RowBatch() = default;
};

/// Where the next row starts, after a row whose line end starts at `end`.
[[nodiscard]] inline std::uint32_t skip_line_end(const char* data, std::uint32_t end) {
  return end + (load<std::uint16_t>(data + end) == ('\r' | '\n' << 8) ? 2 : 1);
}

/// The row loop. `kTable` is false for plain lines, which have no width and are never skipped.
template <bool kTable, class Map, class Undo>
[[gnu::always_inline]] inline void map_rows(RowBatch& batch, Outbox& outbox, Map map, Undo undo) {
  RowContext& context = batch.context;
  const char* const data = batch.data;
  const std::uint32_t* const cell_ends = batch.cell_ends;
  const std::size_t width = context.table->width;
  std::uint32_t next_begin = batch.begin;
  std::uint32_t next_cell = 0;
  std::size_t skipped = 0;
  for (const std::uint32_t row_end : batch.row_ends) {
    const std::uint32_t begin =
        std::exchange(next_begin, skip_line_end(data, cell_ends[row_end - 1]));
    const std::uint32_t* const ends = cell_ends + next_cell;
    std::uint32_t size = row_end - std::exchange(next_cell, row_end);
    if constexpr (kTable) {
      const auto first = static_cast<std::uint8_t>(data[begin + (data[begin] == '"' ? 1 : 0)]);
      if ((width != TableShape::kAnyWidth && size != width) || context.may_start_blank_row[first])
          [[unlikely]] {
        size = batch.admit(Row(context, data, begin, ends, size));
        if (size == 0) {
          ++skipped;
          continue;
        }
      }
    }
    const Outbox::Mark mark = outbox.mark();
    try {
      map(Row(context, data, begin, ends, size));
    } catch (...) {
      undo();
      batch.recover(Row(context, data, begin, ends, size), outbox.roll_back(mark));
    }
    outbox.flush_if_full();
  }
  batch.rows_mapped += batch.row_ends.size() - skipped;
}

}  // namespace quern::detail

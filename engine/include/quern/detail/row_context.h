#pragma once

#include <quern/detail/buffer.h>
#include <quern/table.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace quern::detail {

/// The sum of some cells, over ten to the power of `decimals`.
struct SmallSum {
  static constexpr std::int32_t kNotPlain = -1;  ///< as `count`: read the cells one by one

  std::int64_t total;
  std::int32_t count;
  std::int32_t decimals;
};

/// A cell as the quick parsers read it: a mantissa above a byte with the exponent.
using ShortNumber = std::int64_t;
inline constexpr ShortNumber kNotShort = 1;  ///< leave the cell to the full parser

/// Stands for a decimal mark that the quick parsers must leave to the full one.
inline constexpr int kNoMark = 0x100;

/// Consecutive rows, with the end of every cell found.
struct RowIndex {
  const char* data = nullptr;
  std::uint32_t begin = 0;  ///< of the first row, in `data`
  const std::uint32_t* cell_ends = nullptr;
  std::span<const std::uint32_t> row_ends;  ///< for each row, the cells up to and including its own
};

/// Where the next row starts, after a row whose line end starts at `end`.
[[nodiscard]] inline std::uint32_t skip_line_end(const char* data, std::uint32_t end) {
  return end + (load<std::uint16_t>(data + end) == ('\r' | '\n' << 8) ? 2 : 1);
}

/// What the rows of one file share, in the form that `Row`'s inline code wants. One per thread.
struct RowContext {
  RowContext() = default;
  explicit RowContext(const Table& of);

  [[nodiscard]] int mark(std::size_t column) const {
    return marks[column < last_mark ? column : last_mark];
  }

  void set_rows(RowIndex index) {
    rows = index;
    ++batch;
    sums_from = kNoSums;
    numbers = {};
    scratch.clear();
  }
  /// Fills `sums` for all the rows at once: a job that sums one row will sum the next.
  void sum_rows(std::size_t first_column);

  static constexpr std::size_t kNoSums = SIZE_MAX;

  RowIndex rows;
  std::uint64_t batch = 0;  ///< counts the calls of `set_rows` for this file
  Buffer<SmallSum> sums;
  std::size_t sums_from = kNoSums;
  /// For the columns that a job has asked for numbers in, those of all the rows.
  std::array<const ShortNumber*, 32> numbers{};
  Buffer<std::uint64_t> number_words;  ///< room for the kernel that reads them
  const Table* table = nullptr;
  std::uint64_t offset = 0;  ///< in the file, of the buffer that holds the rows
  char delimiter = ',';
  bool quoting = false;
  bool plain_quotes = false;   ///< the buffer has no doubled quote
  bool plain_numbers = false;  ///< no marker of a missing value looks like a number
  std::vector<int> marks;
  std::size_t last_mark = 0;  ///< columns from here on have the same mark
  std::array<bool, 256> may_start_blank_row{};
  Arena scratch;  ///< for one batch: unescaped cells, and what `numbers` points to
};

}  // namespace quern::detail

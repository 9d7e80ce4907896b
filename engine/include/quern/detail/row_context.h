#pragma once

#include <quern/detail/buffer.h>
#include <quern/table.h>

#include <array>
#include <cstdint>
#include <vector>

namespace quern::detail {

/// The sum of a stretch of cells, over ten to the power of `decimals`.
struct SmallSum {
  static constexpr std::int32_t kNotPlain = -1;  ///< as `count`: read the cells one by one

  std::int64_t total;
  std::int32_t count;
  std::int32_t decimals;
};

struct RowContext;

inline constexpr std::size_t kMaxSumStretch = 63;
using SumKernel = SmallSum (*)(const char* text, std::size_t size, std::size_t cells,
                               const RowContext& context);

/// Stands for a decimal mark that the quick parsers must leave to the full one.
inline constexpr int kNoMark = 0x100;

/// What the rows of one file share, in the form that `Row`'s inline code wants. One per thread.
struct RowContext {
  RowContext() = default;
  explicit RowContext(const Table& of);

  [[nodiscard]] int mark(std::size_t column) const {
    return marks[column < last_mark ? column : last_mark];
  }

  const Table* table = nullptr;
  std::uint64_t offset = 0;  ///< in the file, of the buffer that holds the rows
  char delimiter = ',';
  bool quoting = false;
  bool plain_quotes = false;   ///< the buffer has no doubled quote
  bool plain_numbers = false;  ///< no marker of a missing value looks like a number
  std::vector<int> marks;
  std::size_t last_mark = 0;  ///< columns from here on have the same mark
  SumKernel sum = nullptr;
  std::array<bool, 256> may_start_blank_row{};
  Arena scratch;  ///< cells that had to be unescaped
};

}  // namespace quern::detail

#pragma once

#include <quern/decimal.h>
#include <quern/detail/row_context.h>
#include <quern/table.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace quern {

struct Sum {
  Decimal total;
  std::int64_t count = 0;  ///< of the cells that were not missing
};

/// One row of a table. Columns count from 0, and one is parsed only when it is asked for.
/// The row and all views from it last until `map` returns.
///
/// Asking for a cell that the row lacks, or that does not hold what is asked, throws `BadRow`.
class Row {
 public:
  /// For the engine: the row at `index` among those of `context`.
  Row(detail::RowContext& context, std::uint32_t index, std::uint32_t begin,
      const std::uint32_t* ends, std::uint32_t size, std::uint32_t end)
      : context_(&context),
        data_(context.rows.data),
        ends_(ends),
        index_(index),
        begin_(begin),
        end_(end),
        size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Table& table() const { return *context_->table; }
  /// Where the row starts in its file, in bytes after decompression and decoding.
  [[nodiscard]] std::uint64_t offset() const { return context_->offset + begin_; }

  /// The row as it came, without its line end.
  [[nodiscard]] std::string_view raw() const { return {data_ + begin_, data_ + end_}; }
  /// The cell as it came, with its quotes and spaces.
  [[nodiscard, gnu::always_inline]] std::string_view raw(std::size_t column) const {
    if (column >= size_) [[unlikely]]
      reject_as_short(*this, column);
    return {data_ + begin_of(column), data_ + ends_[column]};
  }

  /// What is between the cell's quotes or, if it has none, the cell without outer spaces.
  [[nodiscard, gnu::always_inline]] std::string_view text(std::size_t column) const {
    const std::string_view cell = raw(column);
    if (cell.empty()) [[unlikely]]
      return cell;
    if (static_cast<std::uint8_t>(cell.front()) > '"' && cell.back() != ' ') [[likely]]
      return cell;
    if (cell.front() == '"' && cell.back() == '"' && context_->plain_quotes) {
      return {cell.data() + 1, cell.size() - 2};
    }
    return unwrap(*context_, cell);
  }

  /// The quick part of `number`: reads a plain number of up to 16 characters, or returns false.
  [[nodiscard, gnu::always_inline]] bool short_number(std::size_t column, std::int64_t& mantissa,
                                                      int& exponent) const {
    const auto& columns = context_->numbers;
    const detail::ShortNumber number = column < columns.size() && columns[column] != nullptr
                                           ? columns[column][index_]
                                           : read_column(*this, column);
    if (number == detail::kNotShort) [[unlikely]] {
      if (column >= size_) reject_as_short(*this, column);
      return false;
    }
    mantissa = number >> 8;
    exponent = static_cast<int>(number << 56 >> 56);
    return true;
  }

  /// The cell's exact value, or nothing if it is missing (empty, `NA`, `null`…).
  [[nodiscard, gnu::always_inline]] std::optional<Decimal> number(std::size_t column) const {
    std::int64_t mantissa = 0;
    int exponent = 0;
    if (short_number(column, mantissa, exponent)) [[likely]]
      return Decimal(mantissa, exponent);
    return number_slowly(*this, column);
  }

  /// The value of a cell that must be a whole number of 64 bits, however it is written.
  [[nodiscard, gnu::always_inline]] std::int64_t integer(std::size_t column) const {
    std::int64_t mantissa = 0;
    int exponent = 0;
    if (short_number(column, mantissa, exponent) && exponent == 0) [[likely]]
      return mantissa;
    return integer_slowly(*this, column);
  }

  /// Adds the numbers from column `first` to the end of the row, many cells at a time.
  [[nodiscard, gnu::always_inline]] Sum sum(std::size_t first) const {
    if (context_->sums_from == detail::RowContext::kNoSums) [[unlikely]]
      context_->sum_rows(first);
    if (context_->sums_from == first) [[likely]] {
      const detail::SmallSum small = context_->sums[index_];
      if (small.count != detail::SmallSum::kNotPlain) [[likely]] {
        return {Decimal(small.total, -small.decimals), small.count};
      }
    }
    return sum_slowly(*this, first);
  }

  /// For the engine: the rows that came with this one, and its place among them.
  [[nodiscard]] detail::RowContext& context() const { return *context_; }
  [[nodiscard]] std::uint32_t index() const { return index_; }

  /// Throws a `BadRow` that names the column and quotes its cell. Word `problem` to follow the
  /// cell, as in "is not a date; write it as 2024-01-31".
  [[noreturn]] void reject(std::size_t column, std::string_view problem) const {
    reject_cell(*this, column, problem);
  }

 private:
  [[nodiscard]] std::uint32_t begin_of(std::size_t column) const {
    return column == 0 ? begin_ : ends_[column - 1] + 1;
  }

  // The rare paths take a copy, so that the row in the hot loop can stay in registers.
  static std::string_view unwrap(detail::RowContext& context, std::string_view cell);
  static detail::ShortNumber read_column(Row row, std::size_t column);
  static std::optional<Decimal> number_slowly(Row row, std::size_t column);
  static std::int64_t integer_slowly(Row row, std::size_t column);
  static Sum sum_slowly(Row row, std::size_t first);
  [[noreturn]] static void reject_as_short(Row row, std::size_t column);
  [[noreturn]] static void reject_cell(Row row, std::size_t column, std::string_view problem);

  detail::RowContext* context_;
  const char* data_;
  const std::uint32_t* ends_;
  std::uint32_t index_;
  std::uint32_t begin_;
  std::uint32_t end_;
  std::uint32_t size_;
};

/// One line of plain text, for a job whose `map` takes this instead of a `Row`. Empty lines are
/// delivered too. The views last until `map` returns.
struct Line {
  std::string_view text;  ///< without its line end
  std::string_view file;
  std::uint64_t offset = 0;

  /// Calls `visit` with each run of bytes between ASCII white space. Only for the engine's lines.
  template <class Visit>
  void for_each_word(Visit visit) const {
    const auto is_space = [](detail::Bytes16 bytes) {
      return (bytes == ' ') | (bytes - 9 < 5);  // or from tab to CR
    };
    const char* word = text.begin();
    for (std::size_t at = 0; at <= text.size(); at += 64) {  // the line end closes the last word
      std::uint64_t spaces = detail::find_in_64(text.data() + at, is_space);
      if (text.size() - at < 63) spaces &= (std::uint64_t{2} << (text.size() - at)) - 1;
      for (; spaces != 0; spaces &= spaces - 1) {
        const char* const end = text.data() + at + std::countr_zero(spaces);
        if (end != word) visit(std::string_view(word, end));
        word = end + 1;
      }
    }
  }
};

namespace detail {

/// For looking ahead, where a row that is too short is yet to be refused or skipped.
[[nodiscard, gnu::always_inline]] inline std::string_view text_if_any(const Row& row,
                                                                      std::size_t column) {
  if (column < row.size()) [[likely]]
    return row.text(column);
  const char* const padded = row.context().rows.data;
  return {padded, padded};
}

/// Calls `visit` with each row of `context`, as it was indexed.
template <class Visit>
[[gnu::always_inline]] inline void for_each_row(RowContext& context, Visit visit) {
  const RowIndex rows = context.rows;
  std::uint32_t index = 0;
  std::uint32_t begin = rows.begin;
  std::uint32_t cell = 0;
  for (const std::uint32_t row_end : rows.row_ends) {
    const std::uint32_t end = rows.cell_ends[row_end - 1];
    visit(Row(context, index++, begin, rows.cell_ends + cell, row_end - cell, end));
    begin = skip_line_end(rows.data, end);
    cell = row_end;
  }
}

}  // namespace detail

}  // namespace quern

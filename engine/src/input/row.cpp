#include <fmt/format.h>
#include <quern/error.h>
#include <quern/row.h>

#include <algorithm>
#include <memory>

#include "input/kernels.h"
#include "input/number.h"
#include "input/scalar_reader.h"

namespace quern {
namespace detail {
namespace {

bool has_digit(const std::string& text) {
  return text.find_first_of("0123456789") != std::string::npos;
}

}  // namespace

RowContext::RowContext(const Table& of)
    : table(&of),
      delimiter(of.delimiter),
      quoting(of.quoting),
      plain_numbers(std::ranges::none_of(of.missing, has_digit)) {
  for (const DecimalMark mark : of.marks) {
    const int point = mark == DecimalMark::point || delimiter != ';' ? '.' : kNoMark;
    marks.push_back(mark == DecimalMark::comma ? ',' : point);
  }
  while (marks.size() > 1 && marks.back() == marks[marks.size() - 2]) marks.pop_back();
  last_mark = marks.size() - 1;
  for (const char byte : {delimiter, ' ', '"', '\n', '\r'}) {
    may_start_blank_row.at(static_cast<std::uint8_t>(byte)) = true;
  }
}

void RowContext::sum_rows(std::size_t first_column) {
  if (!plain_numbers || first_column < last_mark) return;
  sums.resize(rows.row_ends.size());
  input::kernels().sum_rows(*this, first_column, sums.data());
  sums_from = first_column;
}

}  // namespace detail

std::string_view Row::unwrap(detail::RowContext& context, std::string_view cell) {
  return input::unquote(cell, context.quoting, context.scratch);
}

/// Reads the column of the whole batch, since a job that wants one row's number will want the next.
detail::ShortNumber Row::read_column(Row row, std::size_t column) {
  using detail::ShortNumber;
  detail::RowContext& context = row.context();
  if (!context.plain_numbers) return detail::kNotShort;
  const std::span<const std::uint32_t> rows = context.rows.row_ends;
  if (column >= context.numbers.size() || column * rows.size() > rows.back())  // few rows have it
    return input::read_cell(row, column);
  std::size_t size = (rows.size() + input::kMostLanes + 1) * sizeof(ShortNumber);
  void* space = context.scratch.allocate(size);
  auto* const numbers = static_cast<ShortNumber*>(std::align(alignof(ShortNumber), 0, space, size));
  input::kernels().read_column(context, column, numbers);
  context.numbers.at(column) = numbers;
  return numbers[row.index()];
}

std::optional<Decimal> Row::number_slowly(Row row, std::size_t column) {
  const Table& table = row.table();
  const std::string_view text = row.text(column);
  if (is_missing(text, table.missing)) return std::nullopt;
  input::ParsedNumber number = input::parse_number(text, table.mark(column), table.delimiter);
  if (number.problem != input::ParsedNumber::Problem::none) {
    row.reject(column, input::explain(number.problem, table.mark(column)));
  }
  return std::move(number.value);
}

std::int64_t Row::integer_slowly(Row row, std::size_t column) {
  const std::optional<Decimal> number = row.number(column);
  const std::optional<std::int64_t> whole = number ? number->to_integer() : std::nullopt;
  if (whole) return *whole;
  row.reject(column, fmt::format("{}; fix it, or set such rows aside with --bad-rows FILE",
                                 number ? "is not a whole number that fits 64 bits"
                                        : "is missing, and a whole number is needed"));
}

Sum Row::sum_slowly(Row row, std::size_t first) {
  Sum sum;
  for (std::size_t column = first; column < row.size(); ++column) {
    if (const std::optional<Decimal> number = row.number(column)) {
      sum.total += *number;
      ++sum.count;
    }
  }
  return sum;
}

void Row::reject_as_short(Row row, std::size_t column) {
  throw BadRow(
      fmt::format("{}: the row {} ends before it; fix the row, or give the delimiter with -d",
                  row.table().label(column), in_quotes(row.raw())));
}

void Row::reject_cell(Row row, std::size_t column, std::string_view problem) {
  throw BadRow(fmt::format("{}: {} {}", row.table().label(column),
                           in_quotes(column < row.size() ? row.text(column) : ""), problem));
}

}  // namespace quern

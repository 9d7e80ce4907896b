#pragma once

#include <quern/decimal.h>
#include <quern/row.h>
#include <quern/table.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace quern::input {

struct ParsedNumber {
  enum class Problem : std::uint8_t {
    none,
    not_a_number,
    decorated,   ///< a number with a unit or currency beside it
    ambiguous,   ///< it depends on the decimal mark, which is not known
    other_mark,  ///< it would be a number with the other decimal mark
    too_long,
    out_of_range,
  };

  Decimal value;
  Problem problem = Problem::none;
};

/// Reads any number. `delimiter` is the file's: `1.200` is ambiguous beside semicolons.
[[nodiscard]] ParsedNumber parse_number(std::string_view text, DecimalMark mark, char delimiter);

/// The number, for a caller that has no use for the problem.
[[nodiscard]] std::optional<Decimal> plain_number(std::string_view text, DecimalMark mark);
/// With one decimal mark or the other, and of any size.
[[nodiscard]] bool is_number(std::string_view text);

/// The decimal mark that `text` must have, if it is a number with one mark and not with the other.
[[nodiscard]] DecimalMark mark_shown_by(std::string_view text);

/// What is wrong and what to do, worded to follow the cell.
[[nodiscard]] std::string explain(ParsedNumber::Problem problem, DecimalMark mark);

/// What `read_short_number` makes of a cell, which the row may lack.
[[nodiscard]] detail::ShortNumber read_cell(const Row& row, std::size_t column);

}  // namespace quern::input

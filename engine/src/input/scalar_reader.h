#pragma once

#include <quern/detail/buffer.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/dialect.h"

// The record reader that takes a byte at a time. It reads heads and the rows that straddle two
// splits, and it is the reference that the SIMD reader is tested against.

namespace quern::input {

inline constexpr std::size_t kMaxColumns = 100'000;

struct ScalarRow {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;                    ///< where its line end starts, or the size of the text
  std::uint32_t next = 0;                   ///< past its line end
  bool complete = false;                    ///< it has a line end outside quotes
  std::optional<std::uint32_t> open_quote;  ///< if the text ends inside a quoted cell
  std::optional<Flaw> flaw;                 ///< the first that spans lines, else the first
  detail::Buffer<std::uint32_t> cell_ends;  ///< stops growing just past `kMaxColumns`

  [[nodiscard]] std::string_view cell(std::string_view text, std::size_t column) const {
    const std::uint32_t from = column == 0 ? begin : cell_ends[column - 1] + 1;
    return text.substr(from, cell_ends[column] - from);
  }
};

/// Reads the row that starts at `begin`.
void read_row(std::string_view text, std::uint32_t begin, Dialect dialect, ScalarRow& row);

/// The state after `text`.
[[nodiscard]] CellState advance(CellState state, std::string_view text, Dialect dialect);

/// LF, CRLF and CR each count once.
[[nodiscard]] std::uint64_t count_line_ends(std::string_view text);

/// A cell's text. It is a view of `cell`, or of `scratch` if doubled quotes had to be undone.
[[nodiscard]] std::string_view unquote(std::string_view cell, bool quoting, detail::Arena& scratch);

/// Whether a row holds nothing but spaces, delimiters and several empty quoted cells.
[[nodiscard]] bool is_blank(std::string_view row, Dialect dialect);

}  // namespace quern::input

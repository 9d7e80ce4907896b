#pragma once

#include <cstdint>

namespace quern::input {

struct Dialect {
  char delimiter = ',';
  bool quoting = true;

  /// Plain text: each line is one cell.
  static constexpr Dialect lines() { return {'\n', false}; }
};

constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

/// Where a reader is in a cell.
enum class CellState : std::uint8_t {
  start,    ///< nothing but spaces so far
  plain,    ///< in an unquoted cell, where quotes are text
  quoted,   ///< between the quotes
  closing,  ///< just past a quote that ends the cell, unless another follows
  closed,   ///< in the spaces after the closing quote
};

/// The quoting rules. `separates` says whether `byte` is a delimiter or a line end.
constexpr CellState next_state(CellState state, char byte, bool separates, bool quoting) {
  if (state == CellState::quoted) return byte == '"' ? CellState::closing : state;
  if (separates) return CellState::start;
  if (byte == ' ') return state == CellState::closing ? CellState::closed : state;
  const bool opens =
      byte == '"' && quoting && (state == CellState::start || state == CellState::closing);
  return opens ? CellState::quoted : CellState::plain;
}

/// Text after a closing quote.
struct Flaw {
  std::uint32_t position;  ///< of the quote that opened the cell
  bool spans_lines;        ///< if so, the quote has probably swallowed other rows
};

}  // namespace quern::input

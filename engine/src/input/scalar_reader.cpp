#include "input/scalar_reader.h"

#include <quern/text.h>

namespace quern::input {
namespace {

bool separates(char byte, Dialect dialect) {
  return byte == dialect.delimiter || is_line_end(byte);
}

}  // namespace

void read_row(std::string_view text, std::uint32_t begin, Dialect dialect, ScalarRow& row) {
  row.begin = begin;
  row.flaw.reset();
  row.cell_ends.clear();
  CellState state = CellState::start;
  Flaw cell{};
  std::uint32_t at = begin;
  for (; at < text.size(); ++at) {
    const char byte = text[at];
    const CellState before = state;
    state = next_state(state, byte, separates(byte, dialect), dialect.quoting);
    if (state == CellState::quoted) {
      if (before == CellState::start) cell = {at, false};
      cell.spans_lines |= is_line_end(byte);
    } else if (is_line_end(byte)) {
      break;
    } else if (byte == dialect.delimiter) {
      if (row.cell_ends.size() < kMaxColumns) row.cell_ends.push_back(at);
    } else if (state == CellState::plain &&
               (before == CellState::closing || before == CellState::closed)) {
      if (!row.flaw || (cell.spans_lines && !row.flaw->spans_lines)) row.flaw = cell;
    }
  }
  row.cell_ends.push_back(at);
  row.end = at;
  row.complete = at < text.size();
  row.next = at + (row.complete ? 1 : 0) + (text.substr(at).starts_with("\r\n") ? 1 : 0);
  row.open_quote = state == CellState::quoted ? std::optional(cell.position) : std::nullopt;
}

CellState advance(CellState state, std::string_view text, Dialect dialect) {
  if (!dialect.quoting) return CellState::start;
  for (const char byte : text) state = next_state(state, byte, separates(byte, dialect), true);
  return state;
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++count;
    previous = byte;
  }
  return count;
}

std::string_view unquote(std::string_view cell, bool quoting, detail::Arena& scratch) {
  cell = trim_spaces(cell);
  if (!quoting || cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return cell;
  cell = cell.substr(1, cell.size() - 2);
  std::size_t quote = cell.find('"');
  if (quote == std::string_view::npos) return cell;
  char* const text = scratch.allocate(cell.size());
  char* to = text;
  for (; quote != std::string_view::npos; quote = cell.find('"')) {
    to = detail::copy_text(to, cell.substr(0, quote + 1));
    cell.remove_prefix(std::min(quote + 2, cell.size()));
  }
  return {text, detail::copy_text(to, cell)};
}

bool is_blank(std::string_view row, Dialect dialect) {
  // A lone "" is how a table of one column holds an empty cell.
  bool several = false;
  while (true) {
    const std::size_t end = row.find(dialect.delimiter);
    several |= end != std::string_view::npos;
    const std::string_view cell = trim_spaces(row.substr(0, end));
    if (!cell.empty() && !(dialect.quoting && several && cell == "\"\"")) return false;
    if (end == std::string_view::npos) return true;
    row.remove_prefix(end + 1);
  }
}

}  // namespace quern::input

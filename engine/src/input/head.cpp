#include "input/head.h"

#include <quern/text.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/units.h"
#include "input/dialect.h"
#include "input/foreign_formats.h"

namespace quern::input {
namespace {

constexpr std::size_t kReadSize = 64 * kKiB;
constexpr std::string_view kDelimiters = "\t;|,";  // in the order that breaks ties

using CandidateBits = std::array<std::uint8_t, 256>;

/// A row with no quote needs no state. Returns where it ends, or `begin` if it is not such a row.
std::size_t skim_plain_row(std::string_view text, std::size_t begin, const CandidateBits& bit_of,
                           unsigned& seen, bool& has_text) {
  unsigned bits = 0;
  bool any_text = false;
  for (std::size_t at = begin; at < text.size() && text[at] != '"'; ++at) {
    if (is_line_end(text[at])) {
      seen = bits;
      has_text = any_text;
      return at;
    }
    const unsigned bit = bit_of[static_cast<std::uint8_t>(text[at])];
    bits |= bit;
    any_text = any_text || (bit == 0 && text[at] != ' ');
  }
  return begin;
}

}  // namespace

Head::Head(Source& source, const std::string& file, const ReadRules& rules) : source_(&source) {
  read_more();
  refuse_foreign_format(text_, file);
  if (text_.starts_with("\xef\xbb\xbf")) drop(3);
  const std::optional<char> declared = rules.lines ? std::nullopt : declared_delimiter();
  skip_lines(std::max<std::uint64_t>(rules.options.skip_rows.value_or(0), declared ? 1 : 0));
  if (rules.lines) return;
  const std::optional<char> known = rules.options.delimiter ? rules.options.delimiter : declared;
  read_rows(known ? std::string_view(&*known, 1) : kDelimiters, rules);
}

std::string Head::take_from(std::uint64_t offset) && {
  drop(offset - offset_);
  return std::move(text_);
}

bool Head::read_more() {
  if (ended_) return false;
  const std::size_t before = text_.size();
  const std::size_t wanted =
      std::min<std::uint64_t>(kReadSize, source_->size().value_or(kReadSize) + 1);
  text_.resize(before + wanted);
  text_.resize(before + source_->read(std::span(text_).subspan(before)));
  ended_ = text_.size() < before + wanted;
  return text_.size() > before;
}

void Head::drop(std::size_t size) {
  text_.erase(0, size);
  offset_ += size;
}

void Head::skip_lines(std::uint64_t count) {
  std::size_t at = 0;
  const auto has_byte = [&] {
    if (at < text_.size()) return true;
    drop(std::exchange(at, 0));
    return read_more();
  };
  while (line_ <= count && has_byte()) {
    const char byte = text_[at++];
    if (is_line_end(byte)) ++line_;
    if (byte == '\r' && has_byte() && text_[at] == '\n') ++at;
  }
  drop(at);
}

std::optional<char> Head::declared_delimiter() const {
  std::string_view line = std::string_view(text_).substr(0, text_.find_first_of("\r\n"));
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, 5);
  if (line.size() != 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return std::nullopt;
  return line.back();
}

std::size_t Head::last_byte_of_line_end(std::size_t first) {
  const bool is_pair =
      text_[first] == '\r' && (first + 1 < text_.size() || read_more()) && text_[first + 1] == '\n';
  return is_pair ? first + 1 : first;
}

/// A quote may open after any of the candidates, so that none counts what another one quotes.
void Head::read_rows(std::string_view candidates, const ReadRules& rules) {
  CandidateBits bit_of{};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    bit_of.at(static_cast<std::uint8_t>(candidates[i])) = static_cast<std::uint8_t>(1U << i);
  }
  std::array<std::size_t, kDelimiters.size()> rows_split{};
  std::size_t rows = 0;
  std::size_t size_limit =
      rules.row_limit + kMaxSize;  // the first two rows may be of any legal size
  unsigned seen = 0;
  bool has_text = false;
  const auto end_row = [&](std::size_t size) {
    for (std::size_t i = 0; has_text && i < candidates.size(); ++i)
      rows_split.at(i) += seen >> i & 1;
    rows += has_text ? 1 : 0;
    if (rows > 1) size_limit = kMaxSize;
    rows_size_ = size;
    seen = 0;
    has_text = false;
  };

  CellState state = CellState::start;
  for (std::size_t at = 0; rows < kRows && at <= size_limit; ++at) {
    if (at == text_.size() && !read_more()) {
      if (state != CellState::quoted) end_row(at);
      break;
    }
    if (at == rows_size_) at = skim_plain_row(text_, at, bit_of, seen, has_text);
    const char byte = text_[at];
    const unsigned bit = bit_of[static_cast<std::uint8_t>(byte)];
    state = next_state(state, byte, bit != 0 || is_line_end(byte), rules.options.quoting);
    if (state != CellState::start) {
      has_text = true;
    } else if (is_line_end(byte)) {
      at = last_byte_of_line_end(at);
      end_row(at + 1);
    } else {
      seen |= bit;
    }
  }
  const auto* const best = std::ranges::max_element(rows_split);
  delimiter_ = *best > 0 ? candidates[static_cast<std::size_t>(best - rows_split.begin())]
                         : candidates.back();
}

}  // namespace quern::input

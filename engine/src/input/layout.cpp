#include "input/layout.h"

#include <fmt/format.h>
#include <quern/error.h>
#include <quern/text.h>

#include <algorithm>

#include "input/number.h"
#include "input/scalar_reader.h"

namespace quern::input {
namespace {

/// Steps through the rows of a head that are not blank.
class HeadRows {
 public:
  HeadRows(std::string_view text, Dialect dialect, std::uint32_t begin)
      : text_(text), dialect_(dialect) {
    row_.next = begin;
  }

  bool next() {
    for (follows_blank_ = false; row_.next < text_.size(); follows_blank_ = true) {
      read_row(text_, row_.next, dialect_, row_);
      if (!is_blank(text_.substr(row_.begin, row_.end - row_.begin), dialect_)) return true;
    }
    return false;
  }

  [[nodiscard]] const ScalarRow& row() const { return row_; }
  [[nodiscard]] bool follows_blank() const { return follows_blank_; }
  [[nodiscard]] std::size_t size() const { return row_.cell_ends.size(); }
  /// Lasts until the next call.
  std::string_view text(std::size_t column) {
    scratch_.clear();
    return unquote(row_.cell(text_, column), dialect_.quoting, scratch_);
  }
  /// The cells up to the last one that is not empty.
  std::size_t filled() {
    std::size_t count = size();
    while (count > 0 && text(count - 1).empty()) --count;
    return count;
  }

 private:
  std::string_view text_;
  Dialect dialect_;
  ScalarRow row_;
  detail::Arena scratch_;
  bool follows_blank_ = false;
};

class Surveyor {
 public:
  Surveyor(const Head& head, const std::string& file, const ReadRules& rules)
      : head_(&head), options_(&rules.options), shape_(&rules.shape) {
    layout_.dialect = rules.lines ? Dialect::lines() : Dialect{head.delimiter(), options_->quoting};
    layout_.table.file = file;
    layout_.table.delimiter = layout_.dialect.delimiter;
    layout_.table.quoting = layout_.dialect.quoting;
    layout_.table.missing = options_->missing;
    layout_.table.width = layout_.table.least_width = shape_->width;
  }

  Layout survey() && {
    if (options_->header != false && !options_->skip_rows) skip_titles();
    if (HeadRows rows = rows_from_start(); rows.next()) {
      start_ = rows.row().begin;
      layout_.has_table = true;
      layout_.table.first_line = line_at(start_);
      if (shape_->width == 0) find_width();
      take_header(rows);
    }
    find_marks();
    const std::vector<DecimalMark>& marks = layout_.table.marks;
    const auto points = std::ranges::count(marks, DecimalMark::point);
    const auto commas = std::ranges::count(marks, DecimalMark::comma);
    if (points + commas > 0)
      layout_.table.usual_mark = commas > points ? DecimalMark::comma : DecimalMark::point;
    layout_.data_offset = head_->offset() + start_;
    layout_.data_line = line_at(start_);
    return std::move(layout_);
  }

 private:
  [[nodiscard]] HeadRows rows_from_start() const {
    return {head_->rows(), layout_.dialect, start_};
  }
  [[nodiscard]] std::uint64_t line_at(std::uint32_t position) const {
    return head_->line() + count_line_ends(head_->rows().substr(0, position));
  }
  [[noreturn]] void fail(const std::string& message) const {
    throw Error({layout_.table.file, line_at(start_)}, message);
  }
  void notify(const std::string& message) {
    layout_.notices.push_back(fmt::format("{}: {}", printable(layout_.table.file), message));
  }

  /// Titles have text in their first cell alone, and stand above an empty row and a wider table.
  void skip_titles() {
    HeadRows rows = rows_from_start();
    for (std::size_t titles = 0; rows.next() && !rows.row().flaw; ++titles) {
      if (rows.filled() <= 1) continue;
      if (titles > 0 && rows.follows_blank()) {
        start_ = rows.row().begin;
        notify(fmt::format("skipped the title; the table starts on line {}", line_at(start_)));
      }
      return;
    }
  }

  /// The first row gives the width. Its empty cells at the end count if later rows fill them.
  void find_width() {
    HeadRows rows = rows_from_start();
    rows.next();
    const std::size_t cells = rows.size();
    const std::size_t filled = rows.filled();
    if (cells > kMaxColumns) fail("the row has over 100,000 columns, which is the limit");
    // One unnamed column at the end happens in real headers. More than that is a padded title.
    const bool vouched_for = options_->header || options_->skip_rows;
    std::size_t plausible = vouched_for ? cells : std::min(cells, filled > 1 ? filled + 1 : 1);
    std::size_t width = std::max<std::size_t>(filled, 1);
    std::size_t later = 0;
    std::size_t wider = 0;
    for (; rows.next(); ++later) {
      if (later == 0 && rows.follows_blank() && !vouched_for) plausible = filled;
      const std::size_t used = rows.filled();
      if (used <= cells) width = std::max(width, used);
      if (used > plausible) ++wider;
    }
    if (wider >= 2 && 2 * wider > later) {
      fail(
          "this line has fewer cells than the rows below it, so it is not the start of the table; "
          "give --skip-rows N for the lines above the table, or the delimiter with -d (for one "
          "column with decimal commas, -d ';')");
    }
    layout_.table.least_width = width;
    layout_.table.width = cells;
  }

  void take_header(HeadRows& first) {
    if (!options_->header.value_or(shape_->header || shape_->is_header)) return;
    std::vector<std::string> cells;
    cells.reserve(first.size());
    for (std::size_t column = 0; column < first.size(); ++column) {
      cells.emplace_back(trim_spaces(first.text(column)));
    }
    if (!options_->header && shape_->is_header) {
      if (first.row().flaw || !shape_->is_header(cells)) return;
      notify(fmt::format("skipped the header on line {}{}", line_at(start_),
                         shape_->header_notice ? "; " + shape_->header_notice(cells) : ""));
    }
    if (first.row().flaw || first.row().open_quote) {
      fail(
          "the header has a misplaced quote; fix it, or give --no-quote if quotes are ordinary "
          "text");
    }
    if (layout_.table.width != TableShape::kAnyWidth)
      cells.resize(layout_.table.width = layout_.table.least_width);
    layout_.table.header = head_->rows().substr(start_, first.row().end - start_);
    layout_.table.names = std::move(cells);
    start_ = first.row().next;
  }

  /// Each column has the mark that most of its telling values show.
  void find_marks() {
    std::vector<DecimalMark>& marks = layout_.table.marks;
    marks = {options_->decimal_mark};
    if (options_->decimal_mark != DecimalMark::unknown) return;
    const auto holds = [&](char byte) {
      return head_->rows().find(byte) != std::string_view::npos;
    };
    if (!holds('.') && !holds(layout_.dialect.delimiter == ',' ? '"' : ',')) return;
    const std::size_t last = shape_->alike_from.value_or(kMaxColumns);
    std::vector<int> votes;
    for (HeadRows rows = rows_from_start(); rows.next();) {
      for (std::size_t column = 0; column < std::min(rows.size(), layout_.table.width); ++column) {
        const DecimalMark shown = mark_shown_by(rows.text(column));
        if (shown == DecimalMark::unknown) continue;
        votes.resize(std::max(votes.size(), std::min(column, last) + 1));
        votes[std::min(column, last)] += shown == DecimalMark::point ? 1 : -1;
        marks.resize(std::max(marks.size(), std::min(votes.size(), last) + 1),
                     DecimalMark::unknown);
        marks[std::min(column, last)] = DecimalMark::point;
      }
    }
    for (std::size_t column = 0; column < votes.size(); ++column) {
      if (votes[column] < 0) marks[column] = DecimalMark::comma;
    }
  }

  const Head* head_;
  const ReadOptions* options_;
  const TableShape* shape_;
  Layout layout_;
  std::uint32_t start_ = 0;  // in the head, of what has not been skipped so far
};

}  // namespace

Layout find_layout(const Head& head, const std::string& file, const ReadRules& rules) {
  return Surveyor(head, file, rules).survey();
}

TableHead sample_head(const Head& head, const Layout& layout, std::size_t& rows) {
  const std::string_view all = head.rows().substr(layout.data_offset - head.offset());
  HeadRows counter(all, layout.dialect, 0);
  while (rows > 0 && counter.next()) --rows;
  const auto cells = [text = std::string(all.substr(0, counter.row().next)),
                      dialect = layout.dialect](std::size_t column) {
    std::vector<std::string> texts;
    for (HeadRows each(text, dialect, 0); each.next();) {
      if (column < each.size() && !each.row().flaw) texts.emplace_back(each.text(column));
    }
    return texts;
  };
  return {layout.table, cells};
}

}  // namespace quern::input

#pragma once

#include <quern/detail/digits.h>
#include <quern/key.h>
#include <quern/output.h>
#include <quern/row.h>
#include <quern/schema.h>

#include <string_view>
#include <vector>

namespace quern {

namespace detail {
class GroupNumbers;
}

/// The columns to group by. Two groups are equal when their text is. They are ordered column by
/// column: numbers by value (equal ones by bytes), then other text, then the empty cell.
class GroupKey {
 public:
  GroupKey() = default;
  /// From a comma-separated list of `COLUMN[:prefix=N]`, which may be empty.
  GroupKey(const Schema& schema, std::string_view columns);
  /// The same groups in the same order, from other columns: for the second side of a join.
  [[nodiscard]] GroupKey on(const Schema& schema, std::string_view columns) const;

  void open(const Table& table);
  [[nodiscard]] std::vector<Column> columns() const;
  /// Those without a prefix.
  [[nodiscard]] std::vector<Column> whole_columns() const;

  /// For `emit`. Lasts until the next call, and no longer than `row`.
  [[nodiscard, gnu::always_inline]] Key of(const Row& row) {
    return of_cells([&](std::size_t place)
                        __attribute__((always_inline)) { return row.text(place); });
  }
  /// The same key as bytes alone, to look it up by.
  [[nodiscard]] std::string_view bytes_of(const Row& row) {
    const std::string_view text = of(row).last_text;
    return (text.empty() ? key_ : key_.add(text)).key().bytes;
  }
  [[nodiscard]] bool has_empty_cell(const Row& row) const;

  /// Writes a group's cells.
  void write(Key key, Output& out) const;

 private:
  friend class detail::GroupNumbers;

  struct Part {
    Column column;
    std::size_t prefix = 0;  // in characters; 0 for all
    // The first file's, for every file, so that equal text always gives equal keys.
    DecimalMark mark = DecimalMark::unknown;
  };

  /// `text_at(place)` gives the padded text of each part's cell in turn.
  template <class TextAt>
  [[gnu::always_inline]] Key of_cells(TextAt text_at) {
    key_.clear();
    std::string_view text;
    for (const Part& part : parts_) {
      if (!text.empty()) key_.add(text);
      text = text_at(part.column.place());
      // Nothing above '9' starts a number.
      if (part.prefix > 0 || text.empty() || static_cast<unsigned char>(text.front()) <= '9')
        text = part.prefix == 0 && add_usual_integer(text) ? "" : begin_part(part, text);
    }
    return {key_.key().bytes, text};
  }
  /// A whole number that is written the usual way needs no text after its value.
  [[gnu::always_inline]] bool add_usual_integer(std::string_view text) {
    std::int64_t value = 0;
    int exponent = 0;
    if (text.empty() || text.front() < '1' ||
        !detail::read_short_number(text, detail::kNoMark, value, exponent)) {
      return false;
    }
    key_.add(Decimal(value)).add(std::string_view());
    return true;
  }
  /// Adds what goes before the text of a cell, and returns the text that is left to add.
  std::string_view begin_part(const Part& part, std::string_view text);

  std::vector<Part> parts_;
  KeyBuilder key_;
};

}  // namespace quern

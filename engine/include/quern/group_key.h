#pragma once

#include <quern/key.h>
#include <quern/output.h>
#include <quern/row.h>
#include <quern/schema.h>

#include <string_view>
#include <vector>

namespace quern {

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
    key_.clear();
    std::string_view text;
    for (const Part& part : parts_) {
      if (!text.empty()) key_.add(text);
      text = row.text(part.column.place());
      // Nothing above '9' starts a number.
      if (part.prefix > 0 || text.empty() || static_cast<unsigned char>(text.front()) <= '9')
        text = begin_part(part, text);
    }
    return {key_.key().bytes, text};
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
  struct Part {
    Column column;
    std::size_t prefix = 0;  // in characters; 0 for all
    // The first file's, for every file, so that equal text always gives equal keys.
    DecimalMark mark = DecimalMark::unknown;
  };

  /// Adds what goes before the text of a cell, and returns that text.
  std::string_view begin_part(const Part& part, std::string_view text);

  std::vector<Part> parts_;
  KeyBuilder key_;
};

}  // namespace quern

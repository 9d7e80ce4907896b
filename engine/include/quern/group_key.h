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

  /// Lasts until the next call.
  [[nodiscard, gnu::always_inline]] Key of(const Row& row) {
    key_.clear();
    for (const Part& part : parts_) {
      const std::string_view text = row.text(part.column.place());
      // Nothing above '9' starts a number.
      if (part.prefix == 0 && !text.empty() && static_cast<unsigned char>(text.front()) > '9') {
        key_.add(text);
      } else {
        add(part, text);
      }
    }
    return key_.key();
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

  void add(const Part& part, std::string_view text);

  std::vector<Part> parts_;
  KeyBuilder key_;
};

}  // namespace quern

#pragma once

#include <quern/setup.h>
#include <quern/table.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// For jobs whose columns the user chooses. The first file that holds a table names the columns,
// and other files are matched to it by those names.

namespace quern {

/// Cuts `text` at each `separator` that no backslash escapes. The pieces keep their backslashes.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view text, char separator = ',');
/// Drops the backslash before `,`, `:`, `=`, `<`, `>`, `!` and `\`.
[[nodiscard]] std::string unescape(std::string_view text);

/// A column of the first file, and where the file that is being mapped has it.
class Column {
 public:
  Column() = default;
  Column(std::shared_ptr<const Table> first, std::size_t index)
      : first_(std::move(first)), index_(index), place_(index) {}

  /// Call it from the job's `open`. Throws if the file lacks the column.
  void open(const Table& table);
  /// What to pass to `Row`.
  [[nodiscard]] std::size_t place() const { return place_; }

  [[nodiscard]] std::size_t index() const { return index_; }
  /// Its header, or its number if there is none.
  [[nodiscard]] std::string name() const;
  /// The decimal mark to write its numbers with: its own, else that of the file's other columns.
  [[nodiscard]] char mark() const { return likely_mark() == DecimalMark::comma ? ',' : '.'; }
  [[nodiscard]] DecimalMark likely_mark() const {
    return first_ ? first_->likely_mark(index_) : DecimalMark::unknown;
  }
  /// Reads a number that the user gave for it, with either mark. Throws if that could mean two
  /// things.
  [[nodiscard]] std::optional<Decimal> given_number(std::string_view text) const;
  /// The mark that the first file shows for it.
  [[nodiscard]] DecimalMark shown_mark() const {
    return first_ ? first_->mark(index_) : DecimalMark::unknown;
  }

 private:
  std::shared_ptr<const Table> first_;
  std::size_t index_ = 0;
  std::size_t place_ = 0;
};

/// The columns of a job's inputs. Make one in `configure`, and use it there alone.
class Schema {
 public:
  /// Reads the heads of all inputs or of one, as tables with a header unless the user says not.
  explicit Schema(Setup& setup, std::optional<std::size_t> input = {});
  /// For a table that the job makes itself.
  explicit Schema(Table table);

  /// True if every file is empty. Then any name finds a column, and no row will ask for it.
  [[nodiscard]] bool empty() const { return first_->width == 0; }
  [[nodiscard]] const Table& table() const { return *first_; }
  /// The first file's delimiter and quoting.
  [[nodiscard]] OutputFormat format() const { return {first_->delimiter, first_->quoting}; }

  /// By header (exactly, else ignoring case), else by number from 1. `name` may have escapes.
  [[nodiscard]] Column find(std::string_view name) const;
  [[nodiscard]] std::vector<Column> find_all(std::string_view list) const;
  [[nodiscard]] std::vector<Column> all() const;

  struct Value {
    std::string text;
    bool is_number;  ///< with one decimal mark or the other
  };
  /// The column's distinct values in the heads, missing ones aside, in input order.
  [[nodiscard]] std::vector<Value> head_values(Column column) const;

 private:
  void refuse_data_as_header(std::size_t column) const;

  std::span<const TableHead> heads_;
  std::shared_ptr<const Table> first_;
  bool header_is_certain_ = true;
};

}  // namespace quern

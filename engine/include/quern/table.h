#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

enum class DecimalMark : std::uint8_t { unknown, point, comma };

/// What the user says about the input files. The rest is worked out from each file's head.
struct ReadOptions {
  std::optional<char> delimiter;
  std::optional<bool> header;
  std::optional<std::uint64_t> skip_rows;  ///< lines above the table
  DecimalMark decimal_mark = DecimalMark::unknown;
  std::vector<std::string> missing;  ///< more markers of a missing number
  bool quoting = true;               ///< if false, `"` is ordinary, in the output too
  std::string encoding;              ///< an iconv name; if empty, bytes pass through
};

/// What a job expects of its tables.
struct TableShape {
  static constexpr std::size_t kAnyWidth = SIZE_MAX;

  /// Whether the first row names the columns, unless the user says.
  bool header = false;
  /// If set, decides that for each file instead, from the cells of its first row.
  std::function<bool(std::span<const std::string>)> is_header;
  /// If set, the notice that tells the user when `is_header` said yes.
  std::function<std::string(std::span<const std::string>)> header_notice;
  /// Cells in a row: a count, `kAnyWidth`, or 0 for as many as the first row has.
  std::size_t width = 0;
  /// The columns from this one on are numbers of one kind, and share their decimal mark.
  std::optional<std::size_t> alike_from;
};

/// One input file, as the engine reads it.
struct Table {
  std::string file;
  std::size_t input = 0;  ///< which of the job's inputs the file came from
  char delimiter = ',';
  bool quoting = true;
  std::size_t width = 0;  ///< cells in a row, or `TableShape::kAnyWidth`
  /// Rows may stop here, if there is no header and the head leaves the later columns empty.
  std::size_t least_width = 0;
  std::uint64_t first_line = 1;                          ///< of the header or the first row
  std::string header;                                    ///< as it came, without its line end
  std::vector<std::string> names;                        ///< empty if there is no header
  std::vector<DecimalMark> marks{DecimalMark::unknown};  ///< the last also serves later columns
  DecimalMark usual_mark = DecimalMark::unknown;         ///< the one that most columns show
  std::vector<std::string> missing;

  [[nodiscard]] DecimalMark mark(std::size_t column) const {
    return marks[column < marks.size() ? column : marks.size() - 1];
  }
  /// The column's own mark, else the usual one.
  [[nodiscard]] DecimalMark likely_mark(std::size_t column) const {
    return mark(column) != DecimalMark::unknown ? mark(column) : usual_mark;
  }
  /// How messages call a column: by its name, or as `column 3`.
  [[nodiscard]] std::string label(std::size_t column) const;
};

/// The first rows of a file.
struct TableHead {
  Table table;
  /// The text of one column's cells.
  std::function<std::vector<std::string>(std::size_t)> cells;
};

/// Whether `text` is empty, `NA`, `N/A`, `#N/A`, `NaN`, `null` or `\N`, in any case, or in `more`.
[[nodiscard]] bool is_missing(std::string_view text, std::span<const std::string> more = {});

}  // namespace quern

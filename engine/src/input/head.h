#pragma once

#include <quern/table.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/source.h"

namespace quern::input {

/// What decides how a job's files are read.
struct ReadRules {
  ReadOptions options;
  TableShape shape;
  bool lines = false;  ///< plain lines, not a table
  std::size_t row_limit = 0;
};

/// The start of a file, from which all guesses are made: its first 1,000 rows that are not blank,
/// or as many as 4 MiB hold. It is the same at any setting.
class Head {
 public:
  static constexpr std::size_t kRows = 1000;
  static constexpr std::size_t kMaxSize = std::size_t{4} << 20;

  /// Reads past a byte order mark, Excel's `sep=` line and the lines that the user wants skipped.
  Head(Source& source, const std::string& file, const ReadRules& rules);

  /// Whole rows alone.
  [[nodiscard]] std::string_view rows() const {
    return std::string_view(text_).substr(0, rows_size_);
  }
  /// Where `rows()` starts in the file.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t line() const { return line_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }

  /// Gives up all that was read from the file's byte `offset` on.
  [[nodiscard]] std::string take_from(std::uint64_t offset) &&;

 private:
  bool read_more();
  void drop(std::size_t size);
  void skip_lines(std::uint64_t count);
  [[nodiscard]] std::optional<char> declared_delimiter() const;
  std::size_t last_byte_of_line_end(std::size_t first);
  void read_rows(std::string_view candidates, const ReadRules& rules);

  Source* source_;
  std::string text_;
  std::size_t rows_size_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;
  char delimiter_ = ',';
  bool ended_ = false;
};

}  // namespace quern::input

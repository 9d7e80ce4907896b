#pragma once

#include <quern/table.h>

#include <cstdint>
#include <string>
#include <vector>

#include "input/dialect.h"
#include "input/head.h"

namespace quern::input {

/// How to read one file.
struct Layout {
  Table table;
  Dialect dialect;
  bool has_table = false;         ///< a header or a row
  std::uint64_t data_offset = 0;  ///< where the rows start, past titles and the header
  std::uint64_t data_line = 1;
  std::vector<std::string> notices;  ///< what was skipped, for the user
};

/// Applies the rules for titles, headers, width and decimal marks. They are all here.
[[nodiscard]] Layout find_layout(const Head& head, const std::string& file, const ReadRules& rules);

/// At most `rows` rows of a head, as a job sees them. `rows` is reduced by their count.
[[nodiscard]] TableHead sample_head(const Head& head, const Layout& layout, std::size_t& rows);

}  // namespace quern::input

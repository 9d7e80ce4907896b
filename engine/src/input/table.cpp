#include <fmt/format.h>
#include <quern/error.h>
#include <quern/table.h>
#include <quern/text.h>

#include <algorithm>
#include <array>

namespace quern {

std::string Table::label(std::size_t column) const {
  if (column < names.size() && !names[column].empty()) return printable(names[column]);
  return fmt::format("column {}", column + 1);
}

bool is_missing(std::string_view text, std::span<const std::string> more) {
  constexpr std::array<std::string_view, 7> kMarkers{"", "na", "n/a", "#n/a", "nan", "null", "\\n"};
  text = trim_spaces(text);
  const auto lower = [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
  };
  const auto is_built_in = [&](std::string_view marker) {
    return std::ranges::equal(text, marker, {}, lower);
  };
  const auto is_given = [&](std::string_view marker) {
    return equal_ignoring_case(text, trim_spaces(marker));
  };
  return std::ranges::any_of(kMarkers, is_built_in) || std::ranges::any_of(more, is_given);
}

}  // namespace quern

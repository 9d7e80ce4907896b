#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// How people write dates, times and amounts, and which of those forms are in order as text.

namespace quern::tables {

/// Seconds from 1970, if all of `text` is a real date or time in strptime's `format`.
[[nodiscard]] std::optional<std::int64_t> parse_date(std::string_view text,
                                                     const std::string& format);

/// Such as `2024-01-31`, `2024/01/31 09:30` or `09:30:15`: the largest unit first, at a fixed
/// width.
[[nodiscard]] bool is_iso_time(std::string_view text);
/// With `-` in its date and a space before its time, so that the spellings of a moment are equal.
[[nodiscard]] std::string_view respell_iso_time(std::string_view text, std::string& scratch);
/// Any other date or time, such as `31/01/2024`, `5 Jan 2026` or `9:30`.
[[nodiscard]] bool is_other_time(std::string_view text);
/// A number with a unit or a currency, such as `12 kg`, `$5` or `95%`. A code, such as `id015`, is
/// not.
[[nodiscard]] bool is_amount(std::string_view text);

/// Whether all are the same count of digits and then capitals, such as `2013PASS`.
[[nodiscard]] bool are_codes(std::span<const std::string_view> texts);

/// A strptime format that reads all of `texts`, if one of the common ones does.
[[nodiscard]] std::optional<std::string> guess_date_format(std::span<const std::string_view> texts);

}  // namespace quern::tables

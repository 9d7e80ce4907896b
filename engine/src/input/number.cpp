#include "input/number.h"

#include <quern/detail/digits.h>
#include <quern/text.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace quern::input {
namespace {

using Problem = ParsedNumber::Problem;

constexpr std::size_t kMaxDigits = 100;
constexpr int kMaxExponent = 200;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool take(std::string_view& text, char byte) {
  if (!text.starts_with(byte)) return false;
  text.remove_prefix(1);
  return true;
}

/// Returns whether the sign was a minus.
bool take_sign(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

struct Notation {
  char mark;
  bool groups;  ///< whether the other mark may group thousands
};

Notation notation_of(DecimalMark mark) {
  return {mark == DecimalMark::comma ? ',' : '.', mark != DecimalMark::unknown};
}

ParsedNumber parse_as(std::string_view text, Notation notation) {
  std::array<char, kMaxDigits> digits;
  std::size_t count = 0;
  const auto keep = [&](std::string_view more) {
    if (count + more.size() <= kMaxDigits) std::ranges::copy(more, digits.begin() + count);
    count += more.size();
    return more.size();
  };

  const bool negative = take_sign(text);
  const bool leading_zero = text.starts_with('0');
  const std::size_t first_group = keep(take_digits(text));
  if (notation.groups && first_group >= 1 && first_group <= 3 && !leading_zero) {
    while (take(text, notation.mark == '.' ? ',' : '.')) {
      if (keep(take_digits(text)) != 3) return {{}, Problem::not_a_number};
    }
  }
  const std::size_t decimals = take(text, notation.mark) ? keep(take_digits(text)) : 0;

  int exponent = 0;
  if (take(text, 'e') || take(text, 'E')) {
    const bool below = take_sign(text);
    const std::string_view size = take_digits(text);
    if (size.empty()) return {{}, Problem::not_a_number};
    if (std::from_chars(size.begin(), size.end(), exponent).ec != std::errc{}) exponent = INT32_MAX;
    if (below) exponent = -exponent;
  }
  if (count == 0 || !text.empty()) return {{}, Problem::not_a_number};
  if (count > kMaxDigits) return {{}, Problem::too_long};
  if (std::abs(exponent) > kMaxExponent) return {{}, Problem::out_of_range};
  return {Decimal::from_digits(negative, {digits.data(), count},
                               exponent - static_cast<int>(decimals))};
}

bool reads_as(std::string_view text, char mark) {
  return parse_as(text, {mark, true}).problem != Problem::not_a_number;
}

/// Such as `$5`, `95%` or `12.5 kg`.
bool is_decorated(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return false;
  const std::string_view number = text.substr(first, text.find_last_of("0123456789") + 1 - first);
  return is_number(number) && text.find_first_not_of("0123456789.,+-eE") != std::string_view::npos;
}

}  // namespace

ParsedNumber parse_number(std::string_view text, DecimalMark mark, char delimiter) {
  text = trim_spaces(text);
  const bool known = mark != DecimalMark::unknown;
  ParsedNumber number = parse_as(text, notation_of(mark));
  if (number.problem == Problem::none) {
    if (!known && delimiter == ';' && text.find('.') != std::string_view::npos &&
        reads_as(text, ',')) {
      number.problem = Problem::ambiguous;
    }
  } else if (number.problem == Problem::not_a_number) {
    if (is_number(text)) {
      number.problem = known ? Problem::other_mark : Problem::ambiguous;
    } else if (is_decorated(text)) {
      number.problem = Problem::decorated;
    }
  }
  return number;
}

std::optional<Decimal> plain_number(std::string_view text, DecimalMark mark) {
  ParsedNumber number = parse_as(trim_spaces(text), notation_of(mark));
  return number.problem == Problem::none ? std::optional(std::move(number.value)) : std::nullopt;
}

bool is_number(std::string_view text) {
  return reads_as(trim_spaces(text), '.') || reads_as(trim_spaces(text), ',');
}

DecimalMark mark_shown_by(std::string_view text) {
  const auto is_mark = [](char byte) { return byte == '.' || byte == ','; };
  if (std::ranges::none_of(text, is_mark)) return DecimalMark::unknown;
  const bool point = reads_as(trim_spaces(text), '.');
  if (point == reads_as(trim_spaces(text), ',')) return DecimalMark::unknown;
  return point ? DecimalMark::point : DecimalMark::comma;
}

std::string explain(Problem problem, DecimalMark mark) {
  switch (problem) {
    case Problem::decorated:
      return "has a unit, a currency or other text beside its number; remove that, or set such "
             "rows "
             "aside with --bad-rows FILE";
    case Problem::ambiguous:
      return "depends on the decimal mark, which the first rows don't show; give --decimal-point "
             "(1,234.5) or --decimal-comma (1.234,5)";
    case Problem::other_mark:
      return mark == DecimalMark::comma ? "is not a number with this column's decimal comma; fix "
                                          "it, or give --decimal-point"
                                        : "is not a number with this column's decimal point; fix "
                                          "it, or give --decimal-comma";
    case Problem::too_long:
      return "has over 100 digits; round it";
    case Problem::out_of_range:
      return "has an exponent beyond ±200; scale it";
    default:
      return "is not a number; fix it, mark it as missing with --missing TEXT, or set such rows "
             "aside with --bad-rows FILE";
  }
}

detail::ShortNumber read_cell(const Row& row, std::size_t column) {
  std::int64_t mantissa = 0;
  int exponent = 0;
  const bool is_short = detail::read_short_number(detail::text_if_any(row, column),
                                                  row.context().mark(column), mantissa, exponent);
  return is_short ? mantissa << 8 | (exponent & 0xff) : detail::kNotShort;
}

}  // namespace quern::input

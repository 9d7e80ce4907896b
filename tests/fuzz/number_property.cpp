#include <fmt/format.h>
#include <quern/detail/digits.h>
#include <quern/detail/key_codec.h>
#include <quern/error.h>

#include <cmath>
#include <cstdlib>
#include <optional>

#include "fuzz/properties.h"
#include "input/number.h"

namespace quern::test {
namespace {

using Codec = detail::KeyCodec<Decimal>;

std::optional<Decimal> parse(std::string_view text, DecimalMark mark) {
  input::ParsedNumber number = input::parse_number(text, mark, ',');
  return number.problem == input::ParsedNumber::Problem::none ? std::optional(number.value)
                                                              : std::nullopt;
}

std::string key_of(const Decimal& number, detail::Flip flip) {
  std::string key(Codec::max_size(number) + detail::kPadding, '\0');
  key.resize(static_cast<std::size_t>(Codec::put(key.data(), number, flip) - key.data()));
  return key;
}

bool parsers_agree(std::string_view text, DecimalMark mark) {
  const std::string padded = fmt::format("{}{:9>64}", text, "");
  std::int64_t mantissa = 0;
  int exponent = 0;
  return !detail::read_short_number({padded.data(), text.size()},
                                    mark == DecimalMark::comma ? ',' : '.', mantissa, exponent) ||
         parse(text, mark) == Decimal(mantissa, exponent);
}

bool key_gives_it_back(const Decimal& number, detail::Flip flip) {
  const std::string key = key_of(number, flip);
  const std::string padded = key + std::string(detail::kPadding, '\x55');
  const char* from = padded.data();
  detail::Arena scratch;
  return key.size() <= Codec::max_size(number) && Codec::take(from, flip, scratch) == number &&
         from == padded.data() + key.size();
}

const char* problem_with(std::string_view text, const Decimal& number) {
  const std::string plain = number.to_string();
  if (plain.size() <= 100 && parse(plain, DecimalMark::point) != number)
    return "its text has another value";
  const double nearest = std::strtod(std::string(text).c_str(), nullptr);
  if (text.find(',') == std::string_view::npos && number.to_double() != nearest)
    return "strtod disagrees";
  if (!key_gives_it_back(number, detail::kAscending) ||
      !key_gives_it_back(number, detail::kDescending)) {
    return "its key has another value";
  }
  for (const std::int64_t divisor : {1, 2, 7}) {
    const Decimal twice_the_excess = (number.divided_and_rounded(divisor) * divisor - number) * 2;
    if (twice_the_excess > divisor || twice_the_excess <= -divisor) return "it is rounded wrongly";
  }
  return nullptr;
}

}  // namespace

std::string check_number(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.find(' '));
  const std::string_view second = bytes.substr(std::min(first.size() + 1, bytes.size()));
  const auto failure = [&](const char* what) {
    return fmt::format("{}: {}", printable(bytes), what);
  };
  for (const DecimalMark mark : {DecimalMark::unknown, DecimalMark::point, DecimalMark::comma}) {
    if (!parsers_agree(first, mark)) return failure("the parsers disagree");
  }
  const std::optional<Decimal> one = parse(first, DecimalMark::point);
  const std::optional<Decimal> other = parse(second, DecimalMark::point);
  if (!one) return {};
  if (const char* const problem = problem_with(first, *one)) return failure(problem);
  if (!other) return {};
  const std::strong_ordering order = *one <=> *other;
  if ((key_of(*one, detail::kAscending) <=> key_of(*other, detail::kAscending)) != order ||
      (key_of(*other, detail::kDescending) <=> key_of(*one, detail::kDescending)) != order) {
    return failure("the keys are in another order");
  }
  return *one + *other - *other == *one ? "" : failure("the sum is not exact");
}

}  // namespace quern::test

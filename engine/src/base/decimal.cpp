#include <quern/decimal.h>
#include <quern/detail/bytes.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/big_arithmetic.h"

namespace quern {
namespace detail {

void BigDeleter::operator()(BigInteger* big) const noexcept { delete big; }

mpz_class BigArithmetic::power_of_ten(int exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, static_cast<unsigned>(exponent));
  return power;
}

mpz_class BigArithmetic::mantissa_at(const Decimal& number, int exponent) {
  const mpz_class own = number.big_ ? number.big_->value : mpz_class(number.mantissa_);
  return own * power_of_ten(number.exponent_ - exponent);
}

Decimal BigArithmetic::make(mpz_class mantissa, int exponent) {
  if (mantissa.fits_slong_p()) return {mantissa.get_si(), exponent};
  Decimal number(0, exponent);
  number.big_.reset(new BigInteger{std::move(mantissa)});
  return number;
}

}  // namespace detail

namespace {

using Big = detail::BigArithmetic;

/// Like `Big::mantissa_at`, if the result fits.
bool small_mantissa_at(const Decimal& number, int exponent, std::int64_t& mantissa) {
  const int shift = number.exponent() - exponent;
  return number.is_small() && shift <= 18 &&
         !__builtin_mul_overflow(number.mantissa(), detail::power_of_ten(shift), &mantissa);
}

/// `number` over `divisor`, as a ratio of integers.
std::pair<mpz_class, mpz_class> ratio(const Decimal& number, std::int64_t divisor) {
  const int exponent = std::min(number.exponent(), 0);
  return {Big::mantissa_at(number, exponent), divisor * Big::power_of_ten(-exponent)};
}

char* fill_zeros(char* to, std::ptrdiff_t count) { return std::fill_n(to, count, '0'); }

/// Places the decimal mark among the digits of a mantissa.
char* write_digits(char* to, std::string_view digits, int exponent, int min_decimals, char mark) {
  if (digits == "0") exponent = 0;
  for (; exponent < -min_decimals && digits.ends_with('0'); ++exponent) digits.remove_suffix(1);
  const int decimals = std::max(-exponent, 0);
  const std::ptrdiff_t whole = std::ssize(digits) - decimals;
  const auto split = static_cast<std::size_t>(std::max<std::ptrdiff_t>(whole, 0));
  to = detail::copy_text(to, whole > 0 ? digits.substr(0, split) : "0");
  to = fill_zeros(to, exponent);
  if (decimals == 0 && min_decimals == 0) return to;
  *to++ = mark;
  to = detail::copy_text(fill_zeros(to, -whole), digits.substr(split));
  return fill_zeros(to, min_decimals - decimals);
}

}  // namespace

Decimal Decimal::from_digits(bool negative, std::string_view digits, int exponent) {
  std::int64_t small = 0;
  if (std::from_chars(digits.begin(), digits.end(), small).ec == std::errc{}) {
    return {negative ? -small : small, exponent};
  }
  const mpz_class size(std::string(digits), 10);
  return Big::make(negative ? mpz_class(-size) : size, exponent);
}

detail::BigInteger* Decimal::copy_of(const detail::BigInteger& big) {
  return new detail::BigInteger(big);
}

std::size_t Decimal::digits_of(const detail::BigInteger& big) {
  return mpz_sizeinbase(big.value.get_mpz_t(), 10);
}

Decimal Decimal::add_slowly(const Decimal& left, const Decimal& right) {
  const int exponent = std::min(left.exponent_, right.exponent_);
  std::int64_t one = 0;
  std::int64_t other = 0;
  if (small_mantissa_at(left, exponent, one) && small_mantissa_at(right, exponent, other) &&
      !__builtin_add_overflow(one, other, &one)) {
    return {one, exponent};
  }
  return Big::make(Big::mantissa_at(left, exponent) + Big::mantissa_at(right, exponent), exponent);
}

Decimal operator*(const Decimal& left, const Decimal& right) {
  const int exponent = left.exponent_ + right.exponent_;
  std::int64_t product = 0;
  if (!left.big_ && !right.big_ &&
      !__builtin_mul_overflow(left.mantissa_, right.mantissa_, &product)) {
    return {product, exponent};
  }
  return Big::make(
      Big::mantissa_at(left, left.exponent_) * Big::mantissa_at(right, right.exponent_), exponent);
}

std::strong_ordering Decimal::compare_slowly(const Decimal& left, const Decimal& right) {
  const int exponent = std::min(left.exponent_, right.exponent_);
  std::int64_t one = 0;
  std::int64_t other = 0;
  if (small_mantissa_at(left, exponent, one) && small_mantissa_at(right, exponent, other)) {
    return one <=> other;
  }
  return cmp(Big::mantissa_at(left, exponent), Big::mantissa_at(right, exponent)) <=> 0;
}

Decimal Decimal::divide_slowly(const Decimal& number, std::int64_t divisor) {
  const int exponent = std::min(number.exponent_, 0);
  std::int64_t top = 0;
  std::int64_t bottom = 0;
  if (small_mantissa_at(number, exponent, top) && small_mantissa_at(divisor, exponent, bottom)) {
    const std::int64_t remainder = top % bottom + (top % bottom < 0 ? bottom : 0);
    return top / bottom - (top % bottom < 0 ? 1 : 0) + (remainder >= bottom - remainder ? 1 : 0);
  }
  const auto [big_top, big_bottom] = ratio(number, divisor);
  mpz_class quotient = 2 * big_top + big_bottom;
  mpz_fdiv_q(quotient.get_mpz_t(), quotient.get_mpz_t(), mpz_class(2 * big_bottom).get_mpz_t());
  return Big::make(std::move(quotient), 0);
}

double Decimal::to_double(std::int64_t divisor) const {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  const int exponent = std::min(exponent_, 0);
  std::int64_t top = 0;
  std::int64_t bottom = 0;
  if (small_mantissa_at(*this, exponent, top) && small_mantissa_at(divisor, exponent, bottom) &&
      top > -kExact && top < kExact && bottom < kExact) {
    return static_cast<double>(top) / static_cast<double>(bottom);
  }
  // GMP truncates. A quotient of 62 or 63 bits, made odd if it is inexact, rounds as the true one.
  auto [big_top, big_bottom] = ratio(*this, divisor);
  const int shift = 62 + static_cast<int>(mpz_sizeinbase(big_bottom.get_mpz_t(), 2)) -
                    static_cast<int>(mpz_sizeinbase(big_top.get_mpz_t(), 2));
  (shift > 0 ? big_top : big_bottom) <<= static_cast<unsigned>(std::abs(shift));
  const mpz_class quotient = abs(big_top) / big_bottom;
  const std::uint64_t bits = quotient.get_ui() | (big_top % big_bottom != 0 ? 1U : 0U);
  return sgn(big_top) * std::ldexp(static_cast<double>(bits), -shift);
}

std::optional<std::int64_t> Decimal::to_integer_slowly(const Decimal& number) {
  const Decimal whole = divide_slowly(number, 1);
  if (!whole.is_small() || whole != number) return std::nullopt;
  return whole.mantissa_;
}

char* Decimal::write(char* to, int min_decimals, char mark) const {
  if (big_) [[unlikely]] {
    if (big_->value < 0) *to++ = '-';
    return write_digits(to, mpz_class(abs(big_->value)).get_str(), exponent_, min_decimals, mark);
  }
  auto size = static_cast<std::uint64_t>(mantissa_);
  if (mantissa_ < 0) {
    *to++ = '-';
    size = -size;
  }
  std::array<char, 20> digits;
  const char* const end = std::to_chars(digits.begin(), digits.end(), size).ptr;
  return write_digits(to, {digits.data(), end}, exponent_, min_decimals, mark);
}

std::string Decimal::to_string(int min_decimals, char mark) const {
  std::string text(max_text_size(min_decimals), '\0');
  text.resize(static_cast<std::size_t>(write(text.data(), min_decimals, mark) - text.data()));
  return text;
}

}  // namespace quern

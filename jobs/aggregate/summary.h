#pragma once

#include <quern/decimal.h>

#include <cstdint>

namespace jobs {

/// A 128-bit integer, held as two halves. GCC moves a whole one through a vector register, which
/// stalls on the stores that made it.
struct Wide {
  std::uint64_t low = 0;
  std::int64_t high = 0;

  static Wide of(__int128_t value) {
    return {static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64)};
  }
  [[nodiscard]] __int128_t get() const { return __int128_t{high} << 64 | low; }

  [[nodiscard]] Wide plus(Wide other) const {
    const std::uint64_t sum = low + other.low;
    return {sum, high + other.high + (sum < low ? 1 : 0)};
  }
  [[nodiscard]] bool is_below(Wide other) const {
    return high - other.high < (low < other.low ? 1 : 0);
  }
};

/// The count, sum, least and greatest of some numbers, exactly, in plain bytes that a combiner can
/// update in place. Each is a mantissa, and they share an exponent.
struct Summary {
  Wide sum;
  Wide min;
  Wide max;
  std::int64_t count = 0;
  std::int64_t exponent = 0;

  /// Of one number. `usual_exponent` follows the finest that the column has lately needed, so that
  /// its summaries match.
  static Summary of(std::int64_t mantissa, int own_exponent, int& usual_exponent) {
    const int shift = own_exponent - usual_exponent;
    Wide scaled = Wide::of(mantissa);
    if (shift < 0 || shift > 18) [[unlikely]] {
      usual_exponent = own_exponent;
    } else if (shift > 0) {
      scaled = Wide::of(__int128_t{mantissa} * quern::Decimal::power_of_ten(shift));
    }
    return {scaled, scaled, scaled, 1, usual_exponent};
  }

  [[nodiscard]] bool can_add(const Summary& other) const {
    constexpr std::int64_t kSafe = std::int64_t{1} << 61;  // far from where a sum of two wraps
    const auto is_safe = [](Wide wide) { return wide.high > -kSafe && wide.high < kSafe; };
    return (exponent == other.exponent && is_safe(sum) && is_safe(other.sum)) || count == 0 ||
           other.count == 0;
  }
  void add(const Summary& other) {
    if (other.count == 0) return;
    sum = sum.plus(other.sum);
    if (count == 0 || other.min.is_below(min)) min = other.min;
    if (count == 0 || max.is_below(other.max)) max = other.max;
    count += other.count;
    exponent = other.exponent;
  }

  [[nodiscard]] quern::Decimal value_of(Wide mantissa) const {
    return decimal_of(mantissa.get()).shifted(static_cast<int>(exponent));
  }

 private:
  static quern::Decimal decimal_of(__int128_t whole) {
    if (const auto low = static_cast<std::int64_t>(whole); low == whole) return low;
    constexpr std::int64_t kBase = quern::Decimal::power_of_ten(18);
    return decimal_of(whole / kBase).shifted(18) + decimal_of(whole % kBase);
  }
};

}  // namespace jobs

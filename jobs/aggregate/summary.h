#pragma once

#include <quern/decimal.h>

#include <algorithm>
#include <cstdint>

namespace jobs {

/// The count, sum, least and greatest of some numbers, exactly, in plain bytes that a combiner can
/// update in place. Each is a mantissa, and they share an exponent.
struct Summary {
  __int128_t sum = 0;
  __int128_t min = 0;
  __int128_t max = 0;
  std::int64_t count = 0;
  std::int64_t exponent = 0;

  /// Makes it that of one number, unless that is too long. `usual_exponent` follows the finest that
  /// the column has lately needed, so that its summaries match.
  [[nodiscard]] bool set(const quern::Decimal& number, int& usual_exponent) {
    if (!number.is_small()) return false;
    int shift = number.exponent() - usual_exponent;
    if (shift < 0 || shift > 18) [[unlikely]] {
      usual_exponent = number.exponent();
      shift = 0;
    }
    const __int128_t mantissa = __int128_t{number.mantissa()} * quern::Decimal::power_of_ten(shift);
    *this = {mantissa, mantissa, mantissa, 1, usual_exponent};
    return true;
  }

  [[nodiscard]] bool can_add(const Summary& other) const {
    __int128_t total = 0;
    return (exponent == other.exponent && !__builtin_add_overflow(sum, other.sum, &total)) ||
           count == 0 || other.count == 0;
  }
  [[nodiscard]] Summary plus(const Summary& other) const {
    if (count == 0 || other.count == 0) [[unlikely]]
      return count == 0 ? other : *this;
    return {sum + other.sum, std::min(min, other.min), std::max(max, other.max),
            count + other.count, exponent};
  }

  [[nodiscard]] quern::Decimal value_of(__int128_t mantissa) const {
    const auto low = static_cast<std::int64_t>(mantissa);
    if (low == mantissa) return {low, static_cast<int>(exponent)};
    constexpr std::int64_t kBase = quern::Decimal::power_of_ten(18);
    return value_of(mantissa / kBase).shifted(18) + value_of(mantissa % kBase);
  }
};

}  // namespace jobs

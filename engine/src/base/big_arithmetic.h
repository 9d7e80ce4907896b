#pragma once

#include <gmpxx.h>
#include <quern/decimal.h>

namespace quern::detail {

struct BigInteger {
  mpz_class value;
};

/// Moves between `Decimal` and GMP, for the numbers that 64 bits can't hold.
struct BigArithmetic {
  [[nodiscard]] static mpz_class power_of_ten(int exponent);
  /// The mantissa that `number` has with `exponent`, which must not be above its own.
  [[nodiscard]] static mpz_class mantissa_at(const Decimal& number, int exponent);
  [[nodiscard]] static Decimal make(mpz_class mantissa, int exponent);
};

}  // namespace quern::detail

#pragma once

#include <quern/decimal.h>
#include <quern/detail/bytes.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

namespace quern::detail {

struct Digits {
  std::int64_t value;
  std::size_t count;
};

/// Reads up to eight of the `size` padded bytes at `text`, while they are digits, without a branch.
[[gnu::always_inline]] inline Digits read_digits(const char* text, std::size_t size) {
  constexpr std::uint64_t kEach = 0x0101010101010101;
  std::uint64_t bytes = load<std::uint64_t>(text) ^ ('0' * kEach);
  const std::uint64_t others = ((bytes + 0x76 * kEach) | bytes) & (0x80 * kEach);
  const std::size_t count = std::min(static_cast<std::size_t>(std::countr_zero(others)) / 8, size);
  bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
  bytes = (bytes * (10 * 0x100 + 1)) >> 8 & 0x00ff00ff00ff00ff;
  bytes = (bytes * (100 * 0x10000 + 1)) >> 16 & 0x0000ffff0000ffff;
  return {static_cast<std::int64_t>((bytes * (10000 * 0x100000000 + 1)) >> 32), count};
}

/// The usual number: an optional minus, up to eight digits, then perhaps `mark` and up to eight
/// more. Returns false for anything else, which the full parser then judges.
[[gnu::always_inline]] inline bool read_short_number(std::string_view text, int mark,
                                                     std::int64_t& mantissa, int& exponent) {
  const std::size_t negative = !text.empty() && text.front() == '-' ? 1 : 0;
  const char* at = text.data() + negative;
  const std::size_t size = text.size() - negative;
  const Digits whole = read_digits(at, size);
  if (whole.count == 0) return false;
  mantissa = whole.value;
  exponent = 0;
  if (whole.count != size) {
    const std::size_t decimals = size - whole.count - 1;
    const Digits fraction = read_digits(at + whole.count + 1, decimals);
    if (at[whole.count] != mark || fraction.count != decimals) return false;
    mantissa = mantissa * kPowersOfTen[decimals] + fraction.value;
    exponent = -static_cast<int>(decimals);
  }
  const auto sign = -static_cast<std::int64_t>(negative);
  mantissa = (mantissa ^ sign) - sign;
  return true;
}

}  // namespace quern::detail

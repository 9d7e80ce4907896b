#pragma once

#include <quern/decimal.h>
#include <quern/detail/bytes.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>

namespace quern::detail {

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

/// The `size` (1 to 8) padded bytes at `text`, less '0' each, in the top of a word.
[[gnu::always_inline]] inline std::uint64_t load_digits(const char* text, std::size_t size) {
  return (load<std::uint64_t>(text) ^ ('0' * kEachByte)) << (64 - 8 * size);
}

/// The top bit of each byte that is not a digit.
[[gnu::always_inline]] inline std::uint64_t find_others(std::uint64_t digits) {
  return ((digits + 0x76 * kEachByte) | digits) & (0x80 * kEachByte);
}

[[gnu::always_inline]] inline std::int64_t value_of(std::uint64_t digits) {
  digits = (digits * (10 * 0x100 + 1)) >> 8 & 0x00ff00ff00ff00ff;
  digits = (digits * (100 * 0x10000 + 1)) >> 16 & 0x0000ffff0000ffff;
  return static_cast<std::int64_t>((digits * (10000 * 0x100000000 + 1)) >> 32);
}

/// Reads 1 to 8 bytes that are digits but for at most one `mark`. `decimals` is -1 without one.
[[gnu::always_inline]] inline bool read_piece(const char* text, std::size_t size, int mark,
                                              std::int64_t& value, int& decimals) {
  std::uint64_t digits = load_digits(text, size);
  decimals = -1;
  if (const std::uint64_t others = find_others(digits); others != 0) {
    const int place = std::countr_zero(others) - 7;
    if ((others & (others - 1)) != 0 || static_cast<int>((digits >> place & 0xff) ^ '0') != mark)
      return false;
    const std::uint64_t before = (others >> 7) - 1;
    digits = (digits & before) << 8 | (digits & ~before << 8);
    decimals = 7 - place / 8;
  }
  value = value_of(digits);
  return true;
}

/// The usual number: an optional minus, then up to 16 bytes of digits with perhaps a `mark` among
/// them. Returns false for anything else, which the full parser then judges.
[[gnu::always_inline]] inline bool read_short_number(std::string_view text, int mark,
                                                     std::int64_t& mantissa, int& exponent) {
  const std::size_t negative = !text.empty() && text.front() == '-' ? 1 : 0;
  const char* const at = text.data() + negative;
  const std::size_t size = text.size() - negative;
  int decimals = 0;
  if (size - 1 < 8) [[likely]] {
    if (!read_piece(at, size, mark, mantissa, decimals) || (size == 1 && decimals == 0))
      return false;
  } else {
    std::int64_t high = 0;
    int high_decimals = 0;
    if (size - 1 >= 16 || !read_piece(at, size - 8, mark, high, high_decimals) ||
        !read_piece(at + size - 8, 8, high_decimals < 0 ? mark : -1, mantissa, decimals)) {
      return false;
    }
    mantissa += high * (decimals < 0 ? 100'000'000 : 10'000'000);
    if (high_decimals >= 0) decimals = high_decimals + 8;
  }
  exponent = -std::max(decimals, 0);
  const auto sign = -static_cast<std::int64_t>(negative);
  mantissa = (mantissa ^ sign) - sign;
  return true;
}

}  // namespace quern::detail

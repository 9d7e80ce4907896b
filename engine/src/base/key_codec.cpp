#include <quern/detail/key_codec.h>
#include <quern/key.h>

#include <algorithm>
#include <string>

#include "base/big_arithmetic.h"

namespace quern::detail {
namespace {

using Big = BigArithmetic;

constexpr int kLimbDigits = KeyCodec<Decimal>::kLimbDigits;
constexpr std::int64_t kLimbBase = power_of_ten(kLimbDigits);
/// Follows the tags of `put_magnitude`. Then come a 32-bit length and that many bytes.
constexpr std::uint8_t kLongMagnitude = 0x89;

char* put_word(char* to, std::uint64_t word, Flip flip) {
  return store(to, __builtin_bswap32(static_cast<std::uint32_t>(word ^ flip)));
}

std::uint32_t take_word(const char*& from, Flip flip) {
  from += 4;
  return __builtin_bswap32(load<std::uint32_t>(from - 4)) ^ static_cast<std::uint32_t>(flip);
}

void flip_bytes(std::span<char> bytes, Flip flip) {
  for (char& byte : bytes) byte = static_cast<char>(byte ^ static_cast<char>(flip));
}

char* put_long_magnitude(char* to, const mpz_class& value, Flip flip) {
  if (value.fits_ulong_p()) return put_magnitude(to, value.get_ui(), flip);
  std::size_t size = 0;
  mpz_export(to + 5, &size, 1, 1, 0, 0, value.get_mpz_t());
  *to = static_cast<char>(kLongMagnitude ^ flip);
  to = put_word(to + 1, size, flip);
  flip_bytes({to, size}, flip);
  return to + size;
}

/// Returns the whole part, and whether a fraction follows.
std::pair<Decimal, bool> take_whole_part(const char*& from, Flip flip) {
  if (static_cast<std::uint8_t>(static_cast<std::uint8_t>(*from) ^ flip) != kLongMagnitude) {
    const std::uint64_t doubled = take_magnitude(from);
    return {static_cast<std::int64_t>(doubled / 2), doubled % 2 != 0};
  }
  const std::uint32_t size = take_word(++from, flip);
  std::string bytes(from, size);
  from += size;
  flip_bytes(bytes, flip);
  mpz_class doubled;
  mpz_import(doubled.get_mpz_t(), size, 1, 1, 0, 0, bytes.data());
  return {Big::make(doubled / 2, 0), doubled % 2 != 0};
}

/// Writes `size` over `unit`, in integers that can hold the unit times a limb.
template <class Integer, class PutWhole, class ToWord>
char* put_ratio(char* to, const Integer& size, const Integer& unit, Flip flip, PutWhole put_whole,
                ToWord to_word) {
  Integer rest = size % unit;
  to = put_whole(to, size / unit * 2 + (rest != 0 ? 1 : 0));
  while (rest != 0) {
    rest *= kLimbBase;
    const std::uint64_t limb = to_word(rest / unit);
    rest %= unit;
    to = put_word(to, limb * 2 + (rest != 0 ? 1 : 0), flip);
  }
  return to;
}

const char* skip_decimal(const char* from) {
  const Flip flip = flip_of_magnitude(from);
  const auto tag = static_cast<std::uint8_t>(static_cast<std::uint8_t>(*from++) ^ flip);
  const std::size_t size = tag == kLongMagnitude ? take_word(from, flip) : tag & 0xfU;
  from += size;
  while (((static_cast<std::uint8_t>(from[-1]) ^ flip) & 1) != 0) from += 4;
  return from;
}

}  // namespace

char* put_escaped_text(char* to, std::string_view text) {
  for (const char byte : text) {
    const bool escaped = byte == 0 || byte == 1;
    if (escaped) *to++ = 1;
    *to++ = escaped ? static_cast<char>(byte + 1) : byte;
  }
  return to;
}

std::string_view take_escaped_text(const char*& from, Flip flip, Arena& scratch) {
  const auto mask = static_cast<char>(flip);
  const char* end = from;
  while (*end != mask) ++end;
  char* const text = scratch.allocate(static_cast<std::size_t>(end - from));
  char* to = text;
  for (; from != end; ++from) {
    const int byte = *from ^ mask;
    *to++ = static_cast<char>(byte == 1 ? (*++from ^ mask) - 1 : byte);
  }
  ++from;
  return {text, to};
}

char* put_long_decimal(char* to, const Decimal& number, Flip flip) {
  const int decimals = -number.exponent();
  if (number.is_small() && decimals >= 0 && decimals <= 18 && number.mantissa() != INT64_MIN) {
    if (number.mantissa() < 0) flip = ~flip;
    const auto narrow = [](__int128_t value) { return static_cast<std::uint64_t>(value); };
    return put_ratio<__int128_t>(
        to, std::abs(number.mantissa()), power_of_ten(decimals), flip,
        [&](char* at, __int128_t whole) { return put_magnitude(at, narrow(whole), flip); }, narrow);
  }
  const mpz_class mantissa = Big::mantissa_at(number, std::min(number.exponent(), 0));
  if (mantissa < 0) flip = ~flip;
  return put_ratio<mpz_class>(
      to, abs(mantissa), Big::power_of_ten(std::max(decimals, 0)), flip,
      [&](char* at, const mpz_class& whole) { return put_long_magnitude(at, whole, flip); },
      [](const mpz_class& limb) { return limb.get_ui(); });
}

Decimal take_long_decimal(const char*& from, Flip flip) {
  const Flip written = flip_of_magnitude(from);
  auto [number, more] = take_whole_part(from, written);
  for (int place = -kLimbDigits; more; place -= kLimbDigits) {
    const std::uint32_t word = take_word(from, written);
    more = word % 2 != 0;
    std::uint32_t limb = word / 2;
    int exponent = place;
    for (; !more && limb % 10 == 0; limb /= 10) ++exponent;
    number += Decimal(limb, exponent);
  }
  return written == flip ? std::move(number) : number * -1;
}

Key take_key(const char*& from, Flip flip, Arena& scratch) {
  const char* const begin = from;
  const char* at = from;
  for (KeyPart part{};
       (part = static_cast<KeyPart>(*at++ ^ static_cast<char>(flip))) != KeyPart::end;) {
    if (part == KeyPart::number || part == KeyPart::number_descending) {
      at = skip_decimal(at);
    } else if (part != KeyPart::last) {
      const auto end = static_cast<std::uint8_t>(part == KeyPart::text ? flip : ~flip);
      at = find_byte(at, [end](Bytes16 bytes) { return bytes == end; }) + 1;
    }
  }
  from = at;
  const std::string_view bytes(begin, at - 1);
  if (flip == kAscending) return {bytes};
  char* const copy = scratch.allocate(bytes.size());
  flip_bytes({copy, copy_text(copy, bytes)}, flip);
  return {{copy, bytes.size()}};
}

}  // namespace quern::detail

// Finds the cells and rows of a text.

// Highway includes this once for each instruction set.
#if defined(QUERN_KERNELS_INDEX) == defined(HWY_TARGET_TOGGLE)
#ifdef QUERN_KERNELS_INDEX
#undef QUERN_KERNELS_INDEX
#else
#define QUERN_KERNELS_INDEX
#endif

#include <array>
#include <bit>

#include "input/kernels.h"
#include "input/kernels/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quern::input::HWY_NAMESPACE {

inline Census classify(const char* text, std::span<Masks> masks, Dialect dialect) {
  const Bits quoting = dialect.quoting ? ~Bits{0} : 0;
  std::uint64_t lines = 0;
  Bits any_quote = 0;
  Bits after_return = 0;
  for (Masks& word : masks) {
    const Bits feeds = find(text, '\n');
    const Bits returns = find(text, '\r');
    const Bits delimiters = find(text, dialect.delimiter) & ~feeds;
    const Bits quotes = find(text, '"') & quoting;
    const Bits line_ends = returns | (feeds & ~(returns << 1 | after_return));
    word = {delimiters, line_ends, quotes, delimiters | feeds | returns | quotes};
    after_return = returns >> 63;
    lines += count(line_ends);
    any_quote |= quotes;
    text += 64;
  }
  return {lines, any_quote != 0};
}

/// Calls `write` for each set bit, lowest first, in rounds of `kRound` so that the loop's exit is
/// easy to predict. The calls past the last bit write rubbish that is overwritten later.
template <std::size_t kRound, class Write>
HWY_INLINE void for_each_bit(Bits bits, std::uint32_t* to, Write write) {
  do {
    HWY_UNROLL(20)
    for (std::size_t i = 0; i < kRound; ++i) {
      *to++ = write(bits);
      bits &= bits - 1;
      asm("" ::: "memory");  // or GCC gathers the stores into slower vector code
    }
  } while (bits != 0);
}

/// For each byte, where its set bits are.
[[maybe_unused]] constexpr auto kPlacesOfBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1)
      places[byte][i++] = static_cast<std::uint8_t>(std::countr_zero(rest));
  }
  return places;
}();

HWY_INLINE void write_positions(Bits bits, std::uint32_t base, std::uint32_t* to) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  const hn::FixedTag<std::uint32_t, 16> tag;
  const hn::Half<ByteTag> half;
  const hn::Half<decltype(half)> quarter;
  const Bytes places =
      hn::Compress(hn::Iota(ByteTag(), 0),
                   hn::LoadMaskBits(ByteTag(), reinterpret_cast<const std::uint8_t*>(&bits)));
  const auto write_half = [&](auto some, std::uint32_t* at) HWY_ATTR {
    hn::StoreU(hn::Add(hn::Set(tag, base), hn::PromoteTo(tag, hn::LowerHalf(quarter, some))), tag,
               at);
    hn::StoreU(hn::Add(hn::Set(tag, base), hn::PromoteTo(tag, hn::UpperHalf(quarter, some))), tag,
               at + 16);
  };
  write_half(hn::LowerHalf(half, places), to);
  if (count(bits) > 32) write_half(hn::UpperHalf(half, places), to + 32);
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  const hn::FixedTag<std::uint32_t, 8> tag;
  auto first = hn::Set(tag, base);
  HWY_UNROLL(8)
  for (int eighth = 0; eighth < 8; ++eighth, bits >>= 8) {
    const auto places =
        hn::LoadU(hn::Rebind<std::uint8_t, decltype(tag)>(), kPlacesOfBits[bits & 0xff].data());
    hn::StoreU(hn::Add(first, hn::PromoteTo(tag, places)), tag, to);
    to += count(bits & 0xff);
    first = hn::Add(first, hn::Set(tag, 8));
  }
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const hn::FixedTag<std::uint32_t, 16> tag;
  auto positions = hn::Add(hn::Set(tag, base), hn::Iota(tag, 0));
  HWY_UNROLL(4)
  for (int quarter = 0; quarter < 4; ++quarter, bits >>= 16) {
    const auto mask = hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::Compress(positions, mask), tag, to);
    to += count(bits & 0xffff);
    positions = hn::Add(positions, hn::Set(tag, 16));
  }
#else
  const auto position = [base](Bits rest) HWY_ATTR {
    return base + static_cast<std::uint32_t>(std::countr_zero(rest));
  };
  count(bits) <= 8 ? for_each_bit<8>(bits, to, position) : for_each_bit<20>(bits, to, position);
#endif
}

inline IndexSize index(const char* text, const Masks* masks, std::uint32_t begin, std::uint32_t end,
                       std::uint32_t* cell_ends, std::uint32_t* row_ends, bool short_rows) {
  std::uint32_t cells = 0;
  std::uint32_t rows = 0;
  Bits wanted = ~Bits{0} << begin % 64;
  for (std::uint32_t base = begin / 64 * 64; base < end; base += 64, wanted = ~Bits{0}) {
    __builtin_prefetch(text + base);  // for the mapper
    if (end - base < 64) wanted &= (Bits{1} << (end - base)) - 1;
    const Bits line_ends = masks[base / 64].line_ends & wanted;
    const Bits separators = (masks[base / 64].delimiters & wanted) | line_ends;
    write_positions(separators, base, cell_ends + cells);
    const auto cells_through = [=](Bits rest) HWY_ATTR {
      return cells + count(separators & (rest ^ (rest - 1)));
    };
    short_rows ? for_each_bit<5>(line_ends, row_ends + rows, cells_through)
               : for_each_bit<2>(line_ends, row_ends + rows, cells_through);
    cells += count(separators);
    rows += count(line_ends);
  }
  return {cells, rows};
}

}  // namespace quern::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

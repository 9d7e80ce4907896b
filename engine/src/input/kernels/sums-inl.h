// Adds up the cells of each row.

// Highway includes this once for each instruction set.
#if defined(QUERN_KERNELS_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef QUERN_KERNELS_SUMS
#undef QUERN_KERNELS_SUMS
#else
#define QUERN_KERNELS_SUMS
#endif

#include <quern/decimal.h>

#include <algorithm>
#include <utility>

#include "input/kernels.h"
#include "input/kernels/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quern::input::HWY_NAMESPACE {

constexpr detail::SmallSum kNotPlain{0, detail::SmallSum::kNotPlain, 0};

#if HWY_TARGET == HWY_SCALAR

inline void sum_rows(const detail::RowContext& context, std::size_t /*first_column*/,
                     detail::SmallSum* sums) {
  std::fill_n(sums, context.rows.row_ends.size(), kNotPlain);
}

#else

using TotalTag = hn::Repartition<std::uint64_t, ByteTag>;
using Totals = hn::Vec<TotalTag>;

HWY_INLINE Bytes digit_values(const char* text) { return hn::Sub(load_bytes(text), splat('0')); }

template <std::size_t kSize>
HWY_INLINE Bits find_digits(const char* text) {
  Bits bits = 0;
  for (std::size_t at = 0; at < kSize; at += hn::Lanes(ByteTag())) {
    bits |= bits_of(hn::Lt(digit_values(text + at), splat(10))) << at;
  }
  return bits;
}

/// Adds the digits at `places`, each times `weight`.
template <std::size_t kSize = 64>
HWY_INLINE Totals add_place(Totals totals, const char* text, Bits places, std::uint32_t weight) {
  const hn::Repartition<std::uint32_t, ByteTag> halves;
  Totals digits = hn::Zero(TotalTag());
  for (std::size_t at = 0; at < kSize; at += hn::Lanes(ByteTag())) {
    const Bits part = places >> at;
    const auto mask = hn::LoadMaskBits(ByteTag(), reinterpret_cast<const std::uint8_t*>(&part));
    digits = hn::Add(digits, hn::SumsOf8(hn::IfThenElseZero(mask, digit_values(text + at))));
  }
  return hn::Add(totals, hn::MulEven(hn::BitCast(halves, digits), hn::Set(halves, weight)));
}

HWY_INLINE std::int64_t total_of(Totals totals) {
  return static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(TotalTag(), totals)));
}

/// The first bit past the run of `run` that follows each of `starts`.
HWY_INLINE Bits skip(Bits starts, Bits run) { return ((starts << 1) + run) & ~run; }

/// Adds up numbers by place value, all cells at once: the units, then the tens, and so on.
template <std::size_t kSize = 64>
HWY_INLINE detail::SmallSum add_whole_parts(const char* text, Bits digits) {
  const Bits units = digits & ~(digits >> 1);
  const Bits tens = units >> 1 & digits;
  Bits places = tens >> 1 & digits;
  Totals totals = add_place<kSize>(hn::Zero(TotalTag()), text, units, 1);
  totals = add_place<kSize>(add_place<kSize>(totals, text, tens, 10), text, places, 100);
  for (int place = 3; (places = places >> 1 & digits) != 0; ++place) {
    if (place > 8) return kNotPlain;
    totals = add_place<kSize>(totals, text, places,
                              static_cast<std::uint32_t>(detail::power_of_ten(place)));
  }
  return {total_of(totals), static_cast<std::int32_t>(count(units)), 0};
}

HWY_INLINE detail::SmallSum add_decimals(const char* text, Bits digits, Bits marks) {
  const Bits fractions = digits & ~(digits + (marks << 1));
  detail::SmallSum result = add_whole_parts(text, digits & ~fractions);
  for (Bits places = marks << 1 & fractions; places != 0; places = places << 1 & fractions) {
    if (++result.decimals > 7) return kNotPlain;
    result.total = result.total * 10 + total_of(add_place(hn::Zero(TotalTag()), text, places, 1));
  }
  return result;
}

/// For cells with more than digits: checks that each is at most one number, perhaps with a minus
/// and a fraction, in quotes or among spaces. `ends` has the bit after each cell.
HWY_NOINLINE inline detail::SmallSum sum_dressed(const char* text, Bits all, Bits digits, Bits ends,
                                                 const detail::RowContext& context) {
  const int mark = context.marks.back();
  const Bits others = all & ~digits & ~ends;
  const Bits marks = mark == detail::kNoMark ? 0 : find(text, mark) & others;
  const Bits minuses = find(text, '-') & others;
  const Bits quotes = context.quoting ? find(text, '"') & others : 0;
  const Bits spaces = find(text, ' ') & others;
  const Bits numbers = digits | marks | minuses;
  const Bits tokens = numbers | quotes;
  const Bits token_ends = tokens & ~(tokens >> 1);
  const Bits opening = quotes & ~(tokens << 1);
  const Bits closing = quotes & ~opening;
  const Bits wrong = (others & ~tokens & ~spaces) | (skip(token_ends, spaces) & ~ends) |
                     (skip(opening, numbers) ^ closing) | (closing & ~token_ends) |
                     (marks & ~(digits << 1 & digits >> 1)) | (skip(marks, digits) & marks) |
                     (minuses & (numbers << 1 | ~(digits >> 1)));
  if (wrong != 0) return kNotPlain;
  detail::SmallSum result = add_decimals(text, digits, marks);
  if (minuses != 0 && result.count != detail::SmallSum::kNotPlain) {
    const Bits negative = numbers & ~(numbers + minuses);
    const detail::SmallSum below = add_decimals(text, digits & negative, marks & negative);
    result.total -= 2 * below.total * detail::power_of_ten(result.decimals - below.decimals);
  }
  return result;
}

/// The longest stretch of cells that one mask covers, with the end of its last cell.
constexpr std::uint32_t kMaxStretch = 63;

template <std::size_t kSize = 64>
HWY_INLINE detail::SmallSum sum_stretch(const char* text, std::uint32_t size, std::size_t cells,
                                        char delimiter, const detail::RowContext& context) {
  const Bits all = (Bits{1} << size) - 1;
  const Bits digits = find_digits<kSize>(text) & all;
  const Bits delimiters = find<kSize>(text, delimiter) & all;
  if ((digits | delimiters) == all) [[likely]]
    return add_whole_parts<kSize>(text, digits);
  if (count(delimiters) + 1 != cells) return kNotPlain;  // one of them is inside quotes
  return sum_dressed(text, all, digits, delimiters | (all + 1), context);
}

HWY_NOINLINE inline detail::SmallSum sum_stretches(std::uint32_t begin,
                                                   std::span<const std::uint32_t> ends,
                                                   const detail::RowContext& context) {
  detail::SmallSum sum{};
  while (!ends.empty()) {
    std::size_t cells = 0;
    while (cells < ends.size() && ends[cells] - begin <= kMaxStretch) ++cells;
    if (cells == 0) return kNotPlain;
    const detail::SmallSum part = sum_stretch(context.rows.data + begin, ends[cells - 1] - begin,
                                              cells, context.delimiter, context);
    const int decimals = std::max(sum.decimals, part.decimals);
    if (part.count == detail::SmallSum::kNotPlain ||
        __builtin_mul_overflow(sum.total, detail::power_of_ten(decimals - sum.decimals),
                               &sum.total) ||
        __builtin_add_overflow(
            sum.total, part.total * detail::power_of_ten(decimals - part.decimals), &sum.total)) {
      return kNotPlain;
    }
    sum.count += part.count;
    sum.decimals = decimals;
    begin = ends[cells - 1] + 1;
    ends = ends.subspan(cells);
  }
  return sum;
}

inline void sum_rows(const detail::RowContext& context, std::size_t first_column,
                     detail::SmallSum* sums) {
  const detail::RowIndex rows = context.rows;
  const char delimiter = context.delimiter;
  std::size_t row_start = 0;
  for (const std::uint32_t row_end : rows.row_ends) {
    const std::size_t first = std::exchange(row_start, row_end) + first_column;
    if (first >= row_end) [[unlikely]] {
      *sums++ = {};
      continue;
    }
    std::uint32_t begin = first == 0 ? rows.begin : rows.cell_ends[first - 1] + 1;
    if (first_column == 0 && first != 0) begin = detail::skip_line_end(rows.data, begin - 1);
    const std::uint32_t size = rows.cell_ends[row_end - 1] - begin;
    if (hn::MaxLanes(ByteTag()) <= 32 && size <= 32) {
      *sums++ = sum_stretch<32>(rows.data + begin, size, row_end - first, delimiter, context);
      continue;
    }
    *sums++ =
        size <= kMaxStretch
            ? sum_stretch(rows.data + begin, size, row_end - first, delimiter, context)
            : sum_stretches(begin, {rows.cell_ends + first, rows.cell_ends + row_end}, context);
  }
}

#endif

}  // namespace quern::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Reads the numbers of one column, a row in each lane: as `read_cell` does, up to 16 characters.

// Highway includes this once for each instruction set.
#if defined(QUERN_KERNELS_NUMBERS) == defined(HWY_TARGET_TOGGLE)
#ifdef QUERN_KERNELS_NUMBERS
#undef QUERN_KERNELS_NUMBERS
#else
#define QUERN_KERNELS_NUMBERS
#endif

#include <quern/row.h>

#include <algorithm>

#include "input/kernels.h"
#include "input/kernels/bytes-inl.h"
#include "input/number.h"

HWY_BEFORE_NAMESPACE();
namespace quern::input::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

inline void read_column(detail::RowContext& context, std::size_t column,
                        detail::ShortNumber* numbers) {
  detail::for_each_row(context,
                       [=](const Row& row) { numbers[row.index()] = read_cell(row, column); });
}

#else

using WordTag = hn::Repartition<std::uint64_t, ByteTag>;
using Words = hn::Vec<WordTag>;

HWY_INLINE Words each(std::uint64_t word) { return hn::Set(WordTag(), word); }

HWY_INLINE hn::Mask<WordTag> exceeds(Words left, Words right) {
  const hn::RebindToSigned<WordTag> tag;
  return hn::RebindMask(WordTag(), hn::Gt(hn::BitCast(tag, left), hn::BitCast(tag, right)));
}

/// For factors below 2^32.
HWY_INLINE Words times(Words left, Words right) {
  const hn::Repartition<std::uint32_t, WordTag> halves;
  return hn::MulEven(hn::BitCast(halves, left), hn::BitCast(halves, right));
}

/// Of the eight digits in each word, joined into pairs, then fours, then one number.
HWY_INLINE Words value_of(Words digits) {
  const hn::Repartition<std::uint16_t, WordTag> quarters;
  const hn::Repartition<std::uint32_t, WordTag> halves;
  const auto pairs =
      hn::ShiftRight<8>(hn::Mul(hn::BitCast(quarters, digits), hn::Set(quarters, 10 << 8 | 1)));
  const Words fours = hn::BitCast(
      WordTag(),
      hn::ShiftRight<16>(hn::Mul(hn::BitCast(halves, pairs), hn::Set(halves, 100 << 16 | 1))));
  return hn::Add(times(fours, each(10'000)), hn::ShiftRight<32>(fours));
}

/// Up to eight characters of a number in each lane. It is sound if `marks` is at most 1.
struct Piece {
  Words value;
  Words marks;  ///< any other character that is no digit counts as two
  Words decimals;
};

/// `digits` has the characters, each xor '0', in the top of its words.
HWY_INLINE Piece read_piece(Words digits, int mark) {
  const Bytes bytes = hn::BitCast(ByteTag(), digits);
  const Bytes weights = hn::IfThenElse(hn::Eq(bytes, splat(mark ^ '0')), splat(1), splat(2));
  const Words others = hn::BitCast(WordTag(), hn::IfThenElseZero(hn::Gt(bytes, splat(9)), weights));
  const Words before = hn::Sub(others, each(1));
  const Words after = hn::ShiftLeft<8>(hn::Not(before));
  const Words closed_up = hn::Or(hn::ShiftLeft<8>(hn::And(digits, before)), hn::And(digits, after));
  return {value_of(hn::IfThenElse(hn::Eq(others, each(0)), digits, closed_up)),
          hn::SumsOf8(hn::BitCast(ByteTag(), others)),
          hn::SumsOf8(hn::And(hn::BitCast(ByteTag(), after), splat(1)))};
}

/// Each lane has a cell's size, and its first and last eight bytes, which are the same if it is
/// short.
HWY_INLINE Words read_numbers(Words sizes, Words firsts, Words lasts, int mark) {
  const auto is_long = exceeds(sizes, each(8));
  const auto negative = hn::Eq(hn::And(firsts, each(0xff)), each('-'));
  const Words zeros = hn::BitCast(WordTag(), splat('0'));
  // A minus becomes a leading zero.
  const Words head =
      hn::Shl(hn::Xor(hn::Xor(firsts, zeros), hn::IfThenElseZero(negative, each('-' ^ '0'))),
              hn::And(hn::ShiftLeft<3>(hn::Sub(each(16), sizes)), each(63)));
  Piece number = read_piece(hn::IfThenElse(is_long, hn::Xor(lasts, zeros), head), mark);
  if (!hn::AllFalse(WordTag(), is_long)) {
    const Piece high = read_piece(hn::IfThenElseZero(is_long, head), mark);
    const Words scale =
        hn::IfThenElse(hn::Eq(number.marks, each(0)), each(100'000'000), each(10'000'000));
    number = {hn::Add(number.value, times(high.value, scale)), hn::Add(number.marks, high.marks),
              hn::IfThenElse(hn::Eq(high.marks, each(0)), number.decimals,
                             hn::Add(high.decimals, each(8)))};
  }
  const Words not_digits = hn::Add(number.marks, hn::IfThenElseZero(negative, each(1)));
  const auto wrong = hn::Or(exceeds(sizes, each(16)),
                            exceeds(number.marks, each(mark == detail::kNoMark ? 0 : 1)));
  const Words mantissas = hn::IfThenElse(negative, hn::Sub(each(0), number.value), number.value);
  const Words exponents = hn::And(hn::Sub(each(0), number.decimals), each(0xff));
  return hn::IfThenElse(hn::AndNot(wrong, exceeds(sizes, not_digits)),
                        hn::Or(hn::ShiftLeft<8>(mantissas), exponents), each(detail::kNotShort));
}

HWY_FLATTEN inline void read_column(detail::RowContext& context, std::size_t column,
                                    detail::ShortNumber* numbers) {
  const std::size_t rows = context.rows.row_ends.size();
  context.number_words.resize(2 * (rows + kMostLanes));
  auto* const sizes = reinterpret_cast<std::uint64_t*>(numbers);
  std::uint64_t* const firsts = context.number_words.data();
  std::uint64_t* const lasts = firsts + rows + kMostLanes;
  detail::for_each_row(context, [=](const Row& row) HWY_ATTR {
    const std::string_view text = detail::text_if_any(row, column);
    sizes[row.index()] = text.size();
    firsts[row.index()] = detail::load<std::uint64_t>(text.data());
    lasts[row.index()] =
        detail::load<std::uint64_t>(text.data() + std::max<std::size_t>(text.size(), 8) - 8);
  });
  std::fill_n(sizes + rows, kMostLanes, 0);
  const int mark = context.mark(column);
  for (std::size_t at = 0; at < rows; at += hn::Lanes(WordTag())) {
    const auto load = [at](const std::uint64_t* words)
                          HWY_ATTR { return hn::LoadU(WordTag(), words + at); };
    hn::StoreU(read_numbers(load(sizes), load(firsts), load(lasts), mark), WordTag(), sizes + at);
  }
}

#endif

}  // namespace quern::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

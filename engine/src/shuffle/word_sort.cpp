#include "shuffle/word_sort.h"

#include <algorithm>
#include <array>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shuffle/word_sort.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>

HWY_BEFORE_NAMESPACE();
namespace quern::shuffle::HWY_NAMESPACE {
namespace {

void own_sort(std::span<std::uint64_t> words, [[maybe_unused]] std::uint64_t seed) {
#if !VQSORT_ENABLED
  std::ranges::sort(words);
#elif HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH <= 4
  // The public entry of these versions makes a system call for its seed, which costs more than
  // sorting a small group does.
  namespace vq = hwy::HWY_NAMESPACE::detail;
  using Word = std::uint64_t;
  HWY_ALIGN std::array<Word, hwy::SortConstants::BufNum<Word>(8)> scratch;
  vq::Generator random(seed);
  vq::Recurse(hwy::HWY_NAMESPACE::CappedTag<Word, 8>(),
              vq::SharedTraits<vq::TraitsLane<vq::OrderAscending<Word> > >(), words.data(),
              words.data() + words.size(), words.size(), scratch.data(), random,
              2 * std::bit_width(words.size()) + 4);
#else
  hwy::HWY_NAMESPACE::VQSortStatic(words.data(), words.size(), hwy::SortAscending());
#endif
}

}  // namespace
}  // namespace quern::shuffle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern::shuffle {

HWY_EXPORT(own_sort);

void sort_words(std::span<std::uint64_t> words, std::uint64_t seed) {
  HWY_DYNAMIC_DISPATCH(own_sort)(words, seed);
}

}  // namespace quern::shuffle
#endif

// Vectors of text, and masks with a bit for each byte.

// Highway includes this once for each instruction set.
#if defined(QUERN_KERNELS_BYTES) == defined(HWY_TARGET_TOGGLE)
#ifdef QUERN_KERNELS_BYTES
#undef QUERN_KERNELS_BYTES
#else
#define QUERN_KERNELS_BYTES
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace quern::input::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using ByteTag = hn::CappedTag<std::uint8_t, 64>;
using Bytes = hn::Vec<ByteTag>;
using Bits = std::uint64_t;

HWY_INLINE Bytes load_bytes(const char* text) {
  return hn::LoadU(ByteTag(), reinterpret_cast<const std::uint8_t*>(text));
}

HWY_INLINE Bytes splat(int byte) { return hn::Set(ByteTag(), static_cast<std::uint8_t>(byte)); }

HWY_INLINE Bits bits_of(hn::Mask<ByteTag> mask) {
  Bits bits = 0;
  hn::StoreMaskBits(ByteTag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// Which of at least `kSize` bytes equal `byte`.
template <std::size_t kSize = 64>
HWY_INLINE Bits find(const char* text, int byte) {
  Bits bits = 0;
  for (std::size_t at = 0; at < kSize; at += hn::Lanes(ByteTag())) {
    bits |= bits_of(hn::Eq(load_bytes(text + at), splat(byte))) << at;
  }
  return bits;
}

HWY_INLINE std::uint32_t count(Bits bits) {
  return static_cast<std::uint32_t>(hwy::PopCount(bits));
}

}  // namespace quern::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

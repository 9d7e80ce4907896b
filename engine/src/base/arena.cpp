#include <quern/detail/buffer.h>

#include <algorithm>

namespace quern::detail {

char* Arena::allocate(std::size_t size) {
  if (size >= current_.spare()) {
    constexpr std::size_t kFirstBlock = 1024;
    constexpr std::size_t kLargestBlock = std::size_t{256} << 10;
    const std::size_t usual = std::clamp(2 * current_.capacity(), kFirstBlock, kLargestBlock);
    if (!current_.empty()) full_.push_back(std::move(current_));
    current_.release();
    current_.reserve(std::max(size + 1, usual));
  }
  char* const start = current_.end();
  current_.set_end(start + size);
  return start;
}

}  // namespace quern::detail

#pragma once

#include <quern/detail/bytes.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace quern::detail {

/// Returns a block of `new_size` bytes that starts with the first `used` bytes of `block`.
/// Large blocks come straight from the system and return to it when freed.
[[nodiscard]] void* grow_block(void* block, std::size_t size, std::size_t used,
                               std::size_t new_size);
void free_block(void* block, std::size_t size) noexcept;

/// A vector of plain values that leaves new elements uninitialised and has `kPadding` spare bytes.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (begin_ != nullptr) free_block(begin_, block_size(capacity()));
  }

  void swap(Buffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  [[nodiscard]] T* data() const { return begin_; }
  [[nodiscard]] T* begin() const { return begin_; }
  [[nodiscard]] T* end() const { return end_; }
  [[nodiscard]] T& operator[](std::size_t index) const { return begin_[index]; }
  [[nodiscard]] bool empty() const { return end_ == begin_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  [[nodiscard]] std::size_t capacity() const { return static_cast<std::size_t>(limit_ - begin_); }
  [[nodiscard]] std::size_t spare() const { return static_cast<std::size_t>(limit_ - end_); }
  [[nodiscard]] std::string_view view() const { return {begin_, size()}; }

  void clear() { end_ = begin_; }
  /// Empties the buffer and frees its memory.
  void release() { Buffer().swap(*this); }
  void reserve(std::size_t count) {
    if (count > capacity() || begin_ == nullptr) [[unlikely]]
      grow(count);
  }
  void resize(std::size_t count) {
    reserve(count);
    end_ = begin_ + count;
  }

  /// Returns `end()`, with space for `count` elements. Follow with `set_end`.
  [[nodiscard]] T* room(std::size_t count) {
    if (count >= spare()) [[unlikely]]
      grow(size() + count + 1);
    return end_;
  }
  void set_end(T* end) { end_ = end; }
  void push_back(const T& value) {
    if (end_ == limit_) [[unlikely]]
      grow(size() + 1);
    *end_++ = value;
  }
  void append(std::span<const T> values) {
    end_ = std::copy(values.begin(), values.end(), room(values.size()));
  }

 private:
  static std::size_t block_size(std::size_t count) { return count * sizeof(T) + kPadding; }

  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t used = size();
    count = std::max(count, capacity() + capacity() / 2 + 16);
    begin_ = static_cast<T*>(
        grow_block(begin_, block_size(capacity()), used * sizeof(T), block_size(count)));
    end_ = begin_ + used;
    limit_ = begin_ + count;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

/// Padded scratch bytes that stay where they are until `clear`.
class Arena {
 public:
  [[nodiscard]] char* allocate(std::size_t size);
  void clear() {
    current_.clear();
    if (!full_.empty()) [[unlikely]]
      full_.clear();
  }

 private:
  Buffer<char> current_;
  std::vector<Buffer<char>> full_;
};

}  // namespace quern::detail

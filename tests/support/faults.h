#pragma once

#include <cstdint>

// The linker sends the engine's system calls and allocations through faults.cpp, in the one test
// program that includes it. The product has no code for this.

namespace quern::test {

enum class Call : std::uint8_t { open, read, write, sync, rename, allocate };

/// In place of an errno.
inline constexpr int kShortTransfer = -1;
inline constexpr int kCorruptSpill = -2;
inline constexpr int kNoUnnamedFiles = -3;  ///< every O_TMPFILE fails, as on NFS

/// While it lives, call number `index` of one kind goes wrong.
class Fault {
 public:
  Fault(Call call, int index, int error);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();

  /// Whether there were that many calls.
  [[nodiscard]] static bool struck();
  /// Of the engine's large buffers, which the leak sanitizer can't see.
  [[nodiscard]] static int live_mappings();
};

}  // namespace quern::test

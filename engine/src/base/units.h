#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace quern {

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
inline constexpr std::size_t kGiB = std::size_t{1} << 30;

/// Such as `512 B` or `1.5 GiB`.
[[nodiscard]] std::string format_size(std::uint64_t bytes);

}  // namespace quern

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace quern::os {

/// The cores that this process may use, by its affinity and its control group's quota.
[[nodiscard]] unsigned usable_cores();
/// The machine's memory, or its control group's limit if that is less.
[[nodiscard]] std::uint64_t usable_memory();
/// The most memory that this process has had resident, in bytes.
[[nodiscard]] std::uint64_t peak_memory();
/// `$TMPDIR`, else `/var/tmp`, since `/tmp` is often held in memory.
[[nodiscard]] std::filesystem::path default_temp_dir();
[[nodiscard]] std::uint64_t random_bits();

struct ControlGroupLimits {
  std::optional<double> cores;
  std::optional<std::uint64_t> memory;
};

/// The tightest limits on this process's control groups and their ancestors, in version 1 or 2.
/// `root` holds `proc` and `sys`.
[[nodiscard]] ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace quern::os

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace quern::os {

/// The cores that this process may use, by its affinity and its control group's quota.
[[nodiscard]] unsigned usable_cores();
/// Half of the machine's memory, or of its control group's limit if that is less.
[[nodiscard]] std::uint64_t default_memory_budget();
/// The most memory that this process has had resident, in bytes.
[[nodiscard]] std::uint64_t peak_memory();
/// `$TMPDIR`, else `/var/tmp`, since `/tmp` is often held in memory.
[[nodiscard]] std::filesystem::path default_temp_dir();
[[nodiscard]] std::uint64_t random_bits();

/// Makes all threads allocate from one heap, so that what one frees another can use. It changes
/// global state, so it is for programs to call and not for the library.
void share_one_heap();

struct ControlGroupLimits {
  std::optional<double> cores;
  std::optional<std::uint64_t> memory;
};

/// The tightest limits on this process's control groups and their ancestors, in version 1 or 2.
/// `root` holds `proc` and `sys`.
[[nodiscard]] ControlGroupLimits control_group_limits(const std::filesystem::path& root = "/");

}  // namespace quern::os

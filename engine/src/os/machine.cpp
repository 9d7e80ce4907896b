#include "os/machine.h"

#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>

namespace quern::os {
namespace {

namespace fs = std::filesystem;

/// The numbers that start a file. "No limit" is written as `max` or -1, and gives 0.
std::array<std::int64_t, 2> read_numbers(const fs::path& path) {
  std::array<std::int64_t, 2> numbers{};
  std::ifstream(path) >> numbers[0] >> numbers[1];
  return {std::max<std::int64_t>(numbers[0], 0), numbers[1]};
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  if (value > 0) limit = std::min(limit.value_or(value), value);
}

void add_limits(const fs::path& group, bool version_2, ControlGroupLimits& limits) {
  const auto memory = read_numbers(group / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
  tighten(limits.memory, static_cast<std::uint64_t>(memory[0]));
  auto [quota, period] = read_numbers(group / (version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
  if (quota > 0 && !version_2) period = read_numbers(group / "cpu.cfs_period_us")[0];
  if (period > 0) tighten(limits.cores, static_cast<double>(quota) / static_cast<double>(period));
}

}  // namespace

ControlGroupLimits control_group_limits(const fs::path& root) {
  ControlGroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const std::string list = fmt::format(",{},", controllers);
    if (!controllers.empty() && list.find(",cpu,") == std::string::npos &&
        list.find(",memory,") == std::string::npos) {
      continue;
    }
    fs::path group = root / "sys/fs/cgroup" / controllers;
    add_limits(group, controllers.empty(), limits);
    for (const fs::path& name : fs::path(path).relative_path()) {
      add_limits(group /= name, controllers.empty(), limits);
    }
  }
  return limits;
}

unsigned usable_cores() {
  std::array<cpu_set_t, 8> allowed{};
  ::sched_getaffinity(0, sizeof allowed, allowed.data());
  const double cores = std::max(CPU_COUNT_S(sizeof allowed, allowed.data()), 1);
  return static_cast<unsigned>(
      std::min(cores, std::ceil(control_group_limits().cores.value_or(cores))));
}

std::uint64_t default_memory_budget() {
  const auto installed =
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return std::min(installed, control_group_limits().memory.value_or(installed)) / 2;
}

std::uint64_t peak_memory() {
  // Not getrusage: its figure includes what the parent process had resident when it forked.
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) break;
  }
  return kibibytes * 1024;
}

fs::path default_temp_dir() {
  const char* const chosen = ::secure_getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

void share_one_heap() { ::mallopt(M_ARENA_MAX, 1); }

std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  ::arc4random_buf(&bits, sizeof bits);
  return bits;
}

}  // namespace quern::os

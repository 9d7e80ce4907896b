#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "shuffle/rules.h"

namespace quern::shuffle {

/// The checking mode. It samples records from all over the input, and tries the job's comparators
/// and partitioner on every pair of them.
class Checker {
 public:
  explicit Checker(const Rules& rules) : rules_(&rules) {}

  /// Thread-safe.
  void sample(const Batch& batch);
  /// Throws an error that names the first rule that the job breaks.
  void check() const;

  [[noreturn]] static void report_split_group(std::uint32_t one, std::uint32_t other);

 private:
  void check_comparators(std::vector<Keyed>& records) const;

  const Rules* rules_;
  std::mutex mutex_;
  std::vector<SavedRecord> samples_;
  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
};

}  // namespace quern::shuffle

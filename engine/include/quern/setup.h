#pragma once

#include <quern/output.h>
#include <quern/table.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace quern {

enum class Partitioner : std::uint8_t {
  automatic,  ///< the job's own, else hash; with no partition count either, the fastest
  hash,
  range,
};

/// What a job tells the engine from `configure`, once, before any row is mapped.
class Setup {
 public:
  explicit Setup(const ReadOptions& reading) : reading_(&reading) {
    output.quoting = reading.quoting;
  }

  /// What the user said about the input.
  [[nodiscard]] const ReadOptions& reading() const { return *reading_; }

  /// Shows `reduce` only the first `count` records of each group, and lets the engine drop the
  /// others early. With `tie_fields`, later records are kept too while they equal the last one in
  /// that many `then_by` fields (in Hadoop's form: while the sort comparator finds them equal).
  void keep_first(std::uint64_t count, std::optional<std::size_t> tie_fields = {}) {
    limit = Limit{count, tie_fields};
  }

  struct Limit {
    std::uint64_t count;
    std::optional<std::size_t> tie_fields;
  };
  std::optional<Limit> limit;

  TableShape table;
  OutputFormat output;
  /// Written first, with its line end, to the output and to each part file.
  std::string header;

  /// Reverses the declared order of the groups.
  bool reverse_groups = false;
  /// Fixes the partition count. Asking for another one is then an error.
  std::optional<std::uint32_t> partitions;
  /// Used when the user names no partitioner.
  Partitioner partitioner = Partitioner::automatic;

 private:
  const ReadOptions* reading_;
};

}  // namespace quern

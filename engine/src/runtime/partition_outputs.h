#pragma once

#include <quern/detail/outbox.h>
#include <quern/group.h>

#include <cstdint>
#include <memory>

#include "output/ordered_writer.h"
#include "runtime/context.h"

namespace quern::runtime {

/// One thread's text, with word of which section, partition and group it comes from.
class PartitionOutbox : public detail::Outbox {
 public:
  PartitionOutbox() : Outbox(output::kTextBatch) {}

  virtual void begin_partition(std::uint32_t /*section*/, std::uint32_t /*partition*/) {}
  virtual void begin_group(const detail::GroupSource& /*group*/) {}
  virtual void end_group() {}
  virtual void begin_clean_up() {}
  virtual void end_partition() {}
  virtual void end_section() {}
  /// After the thread's last section.
  virtual void close() {}
};

/// Where the text of a given count of partitions goes.
class PartitionOutput {
 public:
  virtual ~PartitionOutput() = default;
  [[nodiscard]] virtual std::unique_ptr<PartitionOutbox> open(unsigned worker) = 0;
  /// Releases the threads that wait for one that has failed.
  virtual void abandon() {}
  /// After all partitions.
  virtual void finish() {}
};

/// A file for each partition.
[[nodiscard]] std::unique_ptr<PartitionOutput> part_files(const Context& job);
/// One output, from partitions that follow each other in key order.
[[nodiscard]] std::unique_ptr<PartitionOutput> concatenated(const Context& job,
                                                            std::size_t allowance);
/// One output, from hash partitions, whose groups have to be merged. `allowance` is for each
/// worker.
[[nodiscard]] std::unique_ptr<PartitionOutput> merged_by_group(const Context& job, unsigned workers,
                                                               std::size_t allowance);

}  // namespace quern::runtime

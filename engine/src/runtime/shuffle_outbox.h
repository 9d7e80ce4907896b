#pragma once

#include <quern/detail/outbox.h>

#include <optional>
#include <vector>

#include "runtime/context.h"
#include "shuffle/checker.h"
#include "shuffle/collector.h"
#include "shuffle/combiner.h"
#include "shuffle/exchange.h"

namespace quern::runtime {

/// One thread's way into a shuffle: its records are checked, combined, pruned and sorted into runs.
class ShuffleOutbox final : public detail::Outbox {
 public:
  /// `checker` and `exchange` are what it shares with other workers, if anything.
  ShuffleOutbox(const Context& job, const shuffle::Rules& rules, std::size_t allowance,
                shuffle::Checker* checker, shuffle::Exchange* exchange = nullptr);

  /// For what a mapper emits as it cleans up, which it has combined itself.
  void expect_distinct_keys();
  /// Moves all that it holds into runs, and frees its memory. It can be used again.
  void release();
  [[nodiscard]] std::vector<shuffle::Run> take_runs();

 private:
  void deliver() override;

  shuffle::Checker* checker_;
  bool can_prune_ahead_;
  shuffle::Collector collector_;
  std::optional<shuffle::Combiner> combiner_;
  std::optional<shuffle::Exchange::Port> port_;
};

/// The runs of all workers, as one list.
[[nodiscard]] std::vector<shuffle::Run> join_runs(std::vector<std::vector<shuffle::Run>> by_worker);

}  // namespace quern::runtime

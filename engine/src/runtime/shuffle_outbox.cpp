#include "runtime/shuffle_outbox.h"

#include <iterator>

#include "base/units.h"

namespace quern::runtime {
namespace {

/// With its entries, a batch stays in the first-level cache.
constexpr std::size_t kRecordBatch = 24 * kKiB;

bool combines_by_hash(const shuffle::Rules& rules) { return rules.combines && !rules.comparators; }

/// The part of an allowance for the combiner or the exchange, which stand before the collector.
std::size_t front_share(const shuffle::Rules& rules, std::size_t allowance, bool exchanges) {
  if (combines_by_hash(rules)) return allowance / 4 * 3;  // what it can't hold is mostly spilled
  return exchanges ? allowance / 8 : 0;
}

}  // namespace

ShuffleOutbox::ShuffleOutbox(const Context& job, const shuffle::Rules& rules, std::size_t allowance,
                             shuffle::Checker* checker, shuffle::Exchange* exchange)
    : Outbox(kRecordBatch),
      checker_(checker),
      can_prune_ahead_(rules.limit && job.plan.traits.can_prune_ahead),
      collector_(rules, job.store, allowance - front_share(rules, allowance, exchange != nullptr),
                 job.cancellation, job.trace) {
  const std::size_t front = front_share(rules, allowance, exchange != nullptr);
  if (combines_by_hash(rules)) {
    combiner_.emplace(*rules.program, collector_, front, job.plan.check);
  } else if (exchange != nullptr) {
    port_.emplace(*exchange, collector_, front);
  }
}

void ShuffleOutbox::deliver() {
  const shuffle::Batch batch{bytes.view(), entries};
  if (checker_ != nullptr) checker_->sample(batch);
  if (combiner_) {
    combiner_->add(batch);
  } else if (port_) {
    port_->add(batch);
  } else {
    collector_.add(batch);
  }
  if (can_prune_ahead_) collector_.share_cut_offs(cut_offs);
}

void ShuffleOutbox::expect_distinct_keys() {
  if (!combiner_) return;
  release();
  combiner_.reset();
  collector_.stop_looking_up();
}

void ShuffleOutbox::release() {
  flush();
  if (combiner_) combiner_->release();
  if (port_) port_->release();
  collector_.release();
}

std::vector<shuffle::Run> ShuffleOutbox::take_runs() {
  release();
  return collector_.take_runs();
}

std::vector<shuffle::Run> join_runs(std::vector<std::vector<shuffle::Run>> by_worker) {
  std::vector<shuffle::Run> all;
  for (auto& runs : by_worker) std::ranges::move(runs, std::back_inserter(all));
  return all;
}

}  // namespace quern::runtime

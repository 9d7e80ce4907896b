#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>

#include "os/executor.h"

namespace quern::os {
namespace {

constexpr auto kParallelism = tbb::global_control::max_allowed_parallelism;

}  // namespace

struct Executor::Pool {
  unsigned threads;
  tbb::task_arena arena;  // starts on first use
};

Executor::Executor(unsigned threads) : pool_(new Pool{threads, tbb::task_arena()}) {}
Executor::~Executor() = default;

void Executor::run(unsigned workers, const std::function<void(unsigned)>& work) {
  if (workers == 1) return work(0);
  // Asking for more than is allowed makes TBB print a warning.
  const std::size_t allowed = tbb::global_control::active_value(kParallelism);
  pool_->arena.initialize(static_cast<int>(std::min<std::size_t>(pool_->threads, allowed)));
  pool_->arena.execute([&] {
    // In the context of a host's cancelled task, parallel_for would run nothing.
    tbb::task_group_context own(tbb::task_group_context::isolated);
    tbb::parallel_for(0U, workers, work, tbb::simple_partitioner(), own);
  });
}

std::shared_ptr<void> allow_threads(unsigned threads) {
  return std::make_shared<tbb::global_control>(kParallelism, threads);
}

}  // namespace quern::os

// The executor for ThreadSanitizer builds, which report false races inside a prebuilt oneTBB.

#include <thread>
#include <vector>

#include "os/executor.h"

namespace quern::os {

struct Executor::Pool {
  std::vector<std::jthread> threads;
};

Executor::Executor(unsigned /*threads*/) : pool_(std::make_unique<Pool>()) {}
Executor::~Executor() = default;

void Executor::run(unsigned workers, const std::function<void(unsigned)>& work) {
  for (unsigned worker = 0; worker < workers; ++worker)
    pool_->threads.emplace_back(std::cref(work), worker);
  pool_->threads.clear();
}

std::shared_ptr<void> allow_threads(unsigned /*threads*/) { return nullptr; }

}  // namespace quern::os

#pragma once

#include <functional>
#include <memory>

namespace quern::os {

/// Runs a job's workers on oneTBB, apart from any TBB work of the host program.
class Executor {
 public:
  explicit Executor(unsigned threads);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  /// Calls `work(0)` to `work(workers - 1)` and waits for them. `work` must not throw. The calls
  /// may overlap or follow each other, so one may wait only for another that has already begun.
  void run(unsigned workers, const std::function<void(unsigned)>& work);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

/// While the result lives, the process may run this many threads even on fewer cores. It changes
/// global state, so it is for programs to call and not for the library.
[[nodiscard]] std::shared_ptr<void> allow_threads(unsigned threads);

}  // namespace quern::os

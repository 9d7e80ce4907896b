#include "base/cancellation.h"

namespace quern {

void Cancellation::fail(std::uint64_t task) noexcept {
  try {
    throw;
  } catch (const Abandoned&) {
    return;
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (task >= failed_task_) return;
    failure_ = std::current_exception();
    failed_task_ = task;
  }
}

void Cancellation::report() const {
  if (stop_.stop_requested()) throw Abandoned{};
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace quern

#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace quern::cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a stop request, so that a job can remove what it has
/// staged. The process then dies of that signal: when this object goes, or after a short grace.
/// Make it before any other thread.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

  [[noreturn]] static void die_of(int signal);

 private:
  void watch();

  sigset_t signals_{};
  std::stop_source stop_;
  std::atomic<int> received_ = 0;
  std::atomic<bool> leaving_ = false;
  std::thread watcher_;
};

}  // namespace quern::cli

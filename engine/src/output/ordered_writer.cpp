#include "output/ordered_writer.h"

#include <utility>

namespace quern::output {

void OrderedWriter::write(std::uint64_t task, detail::Buffer<char>& text) {
  std::unique_lock lock(mutex_);
  const auto is_next = [&] { return task == oldest_ && !catching_up_; };
  changed_.wait(lock, [&] {
    return abandoned_ || is_next() || parked_size_ + text.capacity() <= allowance_;
  });
  if (abandoned_) return;
  if (is_next()) {
    lock.unlock();
    return sink_(text.view());
  }
  parked_size_ += text.capacity();
  parked_[task].texts.push_back(std::move(text));
  if (spare_.empty()) return;
  text = std::move(spare_.back());
  spare_.pop_back();
}

void OrderedWriter::finish(std::uint64_t task) {
  std::unique_lock lock(mutex_);
  parked_[task].finished = true;
  if (task == oldest_ && !catching_up_) write_parked(lock);
}

void OrderedWriter::write_parked(std::unique_lock<std::mutex>& lock) {
  catching_up_ = true;
  while (!abandoned_ && !parked_.empty() && parked_.begin()->first == oldest_) {
    Parked parked = std::move(parked_.extract(parked_.begin()).mapped());
    for (detail::Buffer<char>& text : parked.texts) {
      lock.unlock();
      sink_(text.view());
      lock.lock();
      parked_size_ -= text.capacity();
      text.clear();
      if (text.capacity() <= 4 * kTextBatch) spare_.push_back(std::move(text));
      changed_.notify_all();
    }
    if (parked.finished) ++oldest_;
  }
  catching_up_ = false;
  changed_.notify_all();
}

void OrderedWriter::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

}  // namespace quern::output

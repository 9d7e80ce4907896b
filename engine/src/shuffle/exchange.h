#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "shuffle/collector.h"

namespace quern::shuffle {

/// Gives each group of a job that prunes to one worker. If all kept the leaders of every group,
/// work and memory would grow as threads times groups.
///
/// Any record is right in any collector, so nobody waits: what an inbox refuses stays where it is.
class Exchange {
 public:
  /// Records on their way to one worker.
  struct Parcel {
    Buffer<char> bytes;
    Buffer<BatchEntry> entries;

    [[nodiscard]] std::size_t size() const {
      return bytes.size() + entries.size() * sizeof(BatchEntry);
    }
  };

  /// What stands between one worker's mapper and its collector.
  class Port {
   public:
    Port(Exchange& exchange, Collector& collector, std::size_t allowance);

    /// Also collects what the others have sent.
    void add(const Batch& batch);
    /// Collects all that it holds, and takes no parcels until the next `add`.
    void release();

   private:
    void send(std::size_t owner);
    void receive(std::size_t room);
    void collect(const Parcel& parcel) { collector_->add({parcel.bytes.view(), parcel.entries}); }

    Exchange* exchange_;
    unsigned worker_;
    Collector* collector_;
    std::size_t inbox_size_;
    std::size_t parcel_size_;
    std::vector<Parcel> outgoing_;  // by owner
    std::vector<Parcel> received_;
  };

  /// That many ports must be made, by one thread.
  explicit Exchange(unsigned workers) : inboxes_(workers) {}

 private:
  struct alignas(64) Inbox {
    std::mutex mutex;
    std::vector<Parcel> parcels;
    std::size_t room = 0;
  };

  std::vector<Inbox> inboxes_;
  unsigned ports_ = 0;
};

}  // namespace quern::shuffle

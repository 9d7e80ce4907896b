#include "shuffle/exchange.h"

#include <algorithm>

#include "base/units.h"
#include "shuffle/key_table.h"

namespace quern::shuffle {
namespace {

/// Fewer groups fit each worker's cache, and pruning them there costs less than moving records.
constexpr std::size_t kManyGroups = std::size_t{1} << 14;
constexpr std::size_t kParcelSize = 48 * kKiB;
constexpr std::size_t kInboxSize = 16 * kMiB;

std::size_t owner_of(std::string_view group, std::size_t workers) {
  return (KeyTable<char>::hash(group) >> 32) * workers >> 32;
}

}  // namespace

// Parcels in the inbox, being collected and being filled may each take twice their size.
Exchange::Port::Port(Exchange& exchange, Collector& collector, std::size_t allowance)
    : exchange_(&exchange),
      worker_(exchange.ports_++),
      collector_(&collector),
      inbox_size_(std::min(kInboxSize, allowance / 6)),
      parcel_size_(std::min(kParcelSize, allowance / 6 / exchange.inboxes_.size())) {}

void Exchange::Port::add(const Batch& batch) {
  receive(inbox_size_);
  const bool has_room_for_copy = batch.bytes.size() <= inbox_size_;
  if (collector_->groups() < kManyGroups || !has_room_for_copy) return collector_->add(batch);
  const std::size_t workers = exchange_->inboxes_.size();
  outgoing_.resize(workers);
  for (const BatchEntry& entry : batch.entries) {
    const std::size_t owner = owner_of(batch.group(entry), workers);
    const std::size_t size = std::size_t{entry.group_size} + entry.key_size + entry.value_size;
    auto& [bytes, entries] = outgoing_[owner];
    entries.push_back({static_cast<std::uint32_t>(bytes.size()), entry.group_size, entry.key_size,
                       entry.value_size});
    bytes.set_end(detail::copy_padded(bytes.room(size), batch.group(entry).data(), size));
    if (outgoing_[owner].size() >= parcel_size_) [[unlikely]]
      send(owner);
  }
}

void Exchange::Port::send(std::size_t owner) {
  Parcel parcel = std::move(outgoing_[owner]);
  outgoing_[owner].bytes.reserve(parcel_size_);
  outgoing_[owner].entries.reserve(parcel_size_ / 2 / sizeof(BatchEntry));
  if (owner != worker_) {
    Inbox& inbox = exchange_->inboxes_[owner];
    const std::lock_guard lock(inbox.mutex);
    if (parcel.size() <= inbox.room) {
      inbox.room -= parcel.size();
      inbox.parcels.push_back(std::move(parcel));
      return;
    }
  }
  collect(parcel);
}

void Exchange::Port::receive(std::size_t room) {
  {
    Inbox& inbox = exchange_->inboxes_[worker_];
    const std::lock_guard lock(inbox.mutex);
    inbox.parcels.swap(received_);
    inbox.room = room;
  }
  for (const Parcel& parcel : received_) collect(parcel);
  received_.clear();
}

void Exchange::Port::release() {
  receive(0);
  for (const Parcel& parcel : outgoing_) collect(parcel);
  outgoing_.clear();
}

}  // namespace quern::shuffle

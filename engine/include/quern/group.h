#pragma once

#include <quern/detail/record_codec.h>

#include <cstddef>
#include <iterator>
#include <span>
#include <string_view>

namespace quern {

namespace detail {

/// The engine's side of a group.
class GroupSource {
 public:
  /// The group's bytes and its first record last as long as the group.
  std::string_view group;
  RecordView first{};
  /// The records at hand: never empty at the start of a group.
  std::span<const RecordView> records;

  /// Replaces `records` by the group's next ones, or returns false at its end.
  virtual bool refill() = 0;

 protected:
  ~GroupSource() = default;
};

}  // namespace detail

/// The records of one group, in order. It is a stream, so it may be larger than memory: loop over
/// it once, and stop early if you like. A record and its views last until the loop advances.
template <class Record>
class Group {
  using Codec = detail::RecordCodec<Record>;

 public:
  /// The first record. It lasts for the whole call of `reduce`.
  [[nodiscard]] const Record& key() const { return key_; }

  class Iterator {
   public:
    using value_type = Record;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Group& group) : group_(&group) {}
    const Record& operator*() const { return group_->current_; }
    const Record* operator->() const { return &group_->current_; }
    [[gnu::always_inline]] Iterator& operator++() {
      group_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return group_->next_ == nullptr; }

   private:
    Group* group_;
  };

  [[nodiscard]] Iterator begin() { return Iterator(*this); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  /// For the engine: moves on to the group that `source` is at, whose fields start at `fields`.
  void enter(detail::GroupSource& source, const char* fields, detail::Flip flip) {
    source_ = &source;
    key_scratch_.clear();
    Codec::take_group(fields, key_, flip, key_scratch_);
    Codec::take_key_and_value(source.first, key_, key_scratch_);
    current_ = key_;
    next_ = source.records.data() + 1;
    end_ = source.records.data() + source.records.size();
  }

 private:
  [[gnu::always_inline]] void advance() {
    if (next_ == end_) [[unlikely]] {
      if (!source_->refill()) {
        next_ = nullptr;
        return;
      }
      next_ = source_->records.data();
      end_ = next_ + source_->records.size();
    }
    scratch_.clear();
    Codec::take_key_and_value(*next_++, current_, scratch_);
  }

  detail::GroupSource* source_ = nullptr;
  const detail::RecordView* next_ = nullptr;
  const detail::RecordView* end_ = nullptr;
  Record key_{};
  Record current_{};
  detail::Arena key_scratch_;
  detail::Arena scratch_;
};

}  // namespace quern

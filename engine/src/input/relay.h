#pragma once

#include <quern/detail/buffer.h>
#include <quern/error.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

#include "input/scanner.h"
#include "input/splitter.h"

namespace quern::input {

/// Text that starts at a known place in its file.
struct Located {
  std::uint64_t offset = 0;
  std::uint64_t line = 0;
};

/// What a split learns from those before it.
struct Handover {
  /// The row that ends at the split's first row end, with a line end. Empty if there is none.
  detail::Buffer<char> first_row;
  Located first_row_at;
  /// The split's other whole rows lie from `body_begin` up to the line end at `body_last`.
  std::uint32_t body_begin = 0;
  std::optional<std::uint32_t> body_last;
  Located text_at;
  /// To be thrown after those rows, since a bad one among them comes first.
  std::optional<Error> error;
};

/// The one step of reading that runs in input order. It carries the quote state, the line number
/// and the unfinished row from each split to the next, so no split has to guess them.
class Relay {
 public:
  explicit Relay(std::size_t row_limit) : row_limit_(row_limit) {}

  /// Waits until every earlier split has been passed. Throws `Abandoned` if one never will be.
  void await(std::uint64_t split);
  /// Between `await` and `pass`. `scanner` has scanned the split, and is settled here.
  void hand_over(const Split& split, Scanner& scanner, Handover& result);
  void pass();
  /// Releases the splits after one that has failed.
  void abandon(std::uint64_t split);

 private:
  void carry(const Split& split, std::string_view text);
  [[nodiscard]] std::optional<Error> unclosed_quote(const Split& split,
                                                    const std::string& how) const;

  std::size_t row_limit_;

  std::atomic<std::uint64_t> turn_ = 0;
  std::mutex mutex_;
  std::condition_variable passed_;
  std::uint64_t first_abandoned_ = UINT64_MAX;

  detail::Buffer<char> unfinished_;
  Located unfinished_at_;
  CellState state_ = CellState::start;
  std::uint64_t line_ = 1;
  bool after_return_ = false;
};

}  // namespace quern::input

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace quern {

/// A place in the input. `line` is the physical line, from 1, or 0 for the file as a whole.
struct Position {
  std::string file;
  std::uint64_t line = 0;
};

/// What `run` throws. An exception from a job's own code is nested in it
/// (`std::rethrow_if_nested`).
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    failed,       ///< bad data, I/O, or an exception from the job
    usage,        ///< the settings or arguments are wrong, whatever the input
    cancelled,    ///< `Settings::stop` was requested
    closed_pipe,  ///< the reader of the output went away
  };

  explicit Error(const std::string& message, Kind kind = Kind::failed);
  /// `what()` reads `FILE:LINE: message`.
  Error(Position position, const std::string& message);

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  /// Its file is empty when the error has no place in the input.
  [[nodiscard]] const Position& position() const noexcept { return position_; }

 private:
  Kind kind_ = Kind::failed;
  Position position_;
};

/// Thrown from `map` for a row that can't be used; `Row::reject` words it for you. The job stops,
/// unless `Settings::bad_rows` is set: then the row is set aside and what it emitted is dropped.
class BadRow : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `text` for a message, with control characters escaped.
[[nodiscard]] std::string printable(std::string_view text);
/// The same, in quotes, and cut if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace quern

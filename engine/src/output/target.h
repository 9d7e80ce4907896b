#pragma once

#include <quern/run.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/file.h"
#include "os/staged_directory.h"
#include "os/staged_file.h"

namespace quern::output {

/// A job's destination, while it is being written. Files take their place only at `commit`.
class Target {
 public:
  /// Fails at once if the destination can't be written.
  explicit Target(const Destination& destination);

  [[nodiscard]] bool is_directory() const {
    return destination_->kind == Destination::Kind::directory;
  }
  /// Goes before the first text, and into an output that has none.
  void set_header(std::string header) { header_ = std::move(header); }

  /// Appends to the one ordered output. In a directory, that is the first part.
  void write(std::string_view text);
  /// Starts a part of a directory, with the header. Thread-safe.
  [[nodiscard]] os::File create_part(std::uint32_t partition);

  /// Does all that is slow or likely to fail. A directory gets the parts that it still lacks.
  void prepare(std::uint32_t partitions);
  void commit();

 private:
  const Destination* destination_;
  std::string header_;
  bool started_ = false;
  std::atomic<std::uint32_t> parts_ = 0;
  std::optional<os::StagedFile> file_;
  std::unique_ptr<os::StagedDirectory> directory_;
  os::File stream_;
};

}  // namespace quern::output

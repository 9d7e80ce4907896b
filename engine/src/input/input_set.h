#pragma once

#include <quern/run.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "input/layout.h"
#include "input/source.h"
#include "os/paths.h"

namespace quern::input {

/// An input file that is being read.
struct OpenFile {
  std::string name;
  std::size_t input = 0;
  std::unique_ptr<Source> source;
  /// Once it is known, a source without a size stands at the first row.
  std::optional<Layout> layout;

  /// Reads the head, unless that has been done.
  const Layout& survey(const ReadRules& rules);
};

/// The files behind a job's inputs, in order.
class InputSet {
 public:
  /// Lists directories, and fails at once if a file is missing.
  InputSet(const std::vector<Input>& inputs, const Cancellation& cancellation);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  /// As stored; nothing if there is a pipe among them.
  [[nodiscard]] std::optional<std::uint64_t> total_bytes() const;
  [[nodiscard]] bool contains(const os::FileInfo& file) const;

  /// Each file is opened once.
  [[nodiscard]] std::shared_ptr<OpenFile> open(std::size_t index, const ReadRules& rules);

 private:
  struct Entry {
    Input input;
    std::size_t argument = 0;
    std::optional<os::FileInfo> info;
  };

  void add_directory(const std::string& path, std::size_t argument);

  std::vector<Entry> files_;
  const Cancellation* cancellation_;
};

}  // namespace quern::input

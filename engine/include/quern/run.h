#pragma once

#include <quern/job.h>
#include <quern/setup.h>
#include <quern/table.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

struct Input {
  /// A file, a FIFO, a directory, or `-` for standard input.
  static Input path(std::string path) { return {std::move(path), std::nullopt}; }
  /// Bytes that stay valid until `run` returns. Messages call them `name`.
  static Input memory(std::string_view bytes, std::string name = "memory") {
    return {std::move(name), bytes};
  }

  std::string name;
  std::optional<std::string_view> bytes;
};

struct Destination {
  enum class Kind : std::uint8_t { standard_output, file, directory, callback };
  using Callback = std::function<void(std::string_view)>;

  static Destination standard_output() { return {}; }
  /// Appears, or replaces an earlier file, only when the job has succeeded.
  static Destination file(std::string path) { return {Kind::file, std::move(path), false, {}}; }
  /// One `part-r-NNNNN` for each partition, and `_SUCCESS`. With `overwrite`, it may replace a
  /// directory that holds nothing else.
  static Destination directory(std::string path, bool overwrite = false) {
    return {Kind::directory, std::move(path), overwrite, {}};
  }
  /// Gets the output in pieces, in order, from one thread at a time.
  static Destination callback(Callback write) {
    return {Kind::callback, {}, false, std::move(write)};
  }

  Kind kind = Kind::standard_output;
  std::string path;
  bool overwrite = false;
  Callback write;
};

enum class LogLevel : std::uint8_t { detail, notice };

struct Progress {
  std::string_view phase;   ///< "map" or "reduce"
  std::uint64_t done = 0;   ///< bytes
  std::uint64_t total = 0;  ///< 0 if unknown
};

inline constexpr std::uint32_t kMaxPartitions = 65536;

/// How to run a job. Apart from `reading` and `bad_rows`, nothing here changes the output's bytes.
struct Settings {
  std::optional<unsigned> threads;  ///< default: the cores that this process may use
  std::optional<std::uint32_t> partitions;
  Partitioner partitioner = Partitioner::automatic;
  std::optional<std::uint64_t> split_size;
  /// Bounds what the engine allocates, plus `memory_in_use`. Default: half of what is available.
  std::optional<std::uint64_t> memory;
  std::uint64_t memory_in_use = 0;  ///< the part of `memory` that is not the engine's
  std::string temp_dir;             ///< default: `$TMPDIR`, else `/var/tmp`

  ReadOptions reading;
  std::string bad_rows;  ///< if set, rows that can't be used go to this file
  std::string stats;     ///< if set, the report goes to this file, as JSON

  /// Checks the job's comparators, grouping and partitioner. On by default in debug builds.
#ifdef NDEBUG
  bool check = false;
#else
  bool check = true;
#endif

  std::stop_token stop;
  /// Each is called from one of the job's threads at a time.
  std::function<void(LogLevel, std::string_view)> log;
  std::function<void(const Progress&)> progress;
};

struct Report {
  struct Phase {
    std::string name;
    double seconds = 0;
  };

  /// Hadoop's counters, `BAD_ROWS`, `SPILLED_BYTES`, and the job's own.
  std::map<std::string, std::int64_t, std::less<>> counters;
  /// How many records each partition reduced.
  std::vector<std::uint64_t> partitions;
  std::vector<Phase> phases;
};

/// Runs `job` to its end, or throws `Error` and leaves files as they were.
Report run(const Job& job, const std::vector<Input>& inputs, const Destination& destination,
           const Settings& settings = {});

}  // namespace quern

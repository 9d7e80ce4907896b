#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace quern::test {

/// A path in the source tree.
std::string source_path(std::string_view relative);
std::string read_file(const std::filesystem::path& path);

using Listing = std::map<std::string, std::string>;
/// Every file under `directory`, hidden ones too, with its contents. Directories end in a slash.
Listing list_files(const std::filesystem::path& directory);

struct Finished {
  int status;  ///< as the shell reports it
  std::string out;
  std::string err;
};

/// A directory that goes with the test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view name = "") const { return root_ / "work" / name; }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view contents);
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(path(name)); }
  [[nodiscard]] Listing files() const { return list_files(path()); }

  /// Runs a bash script here, with the built `quern` on the PATH and no standard input.
  Finished shell(std::string_view script);

 private:
  std::filesystem::path root_;
};

}  // namespace quern::test

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace quern::os {

struct FileInfo {
  enum class Kind : std::uint8_t { regular, directory, other };

  Kind kind;
  std::uint64_t size;
  unsigned mode;
  unsigned owner;
  unsigned group;
  std::pair<std::uint64_t, std::uint64_t> identity;  ///< equal for two names of one file
};

/// Follows symbolic links. Returns nothing if there is no such file.
[[nodiscard]] std::optional<FileInfo> inspect(const std::string& path);

/// The names in a directory, in byte order.
[[nodiscard]] std::vector<std::string> list_directory(const std::string& path);

/// Where writing to `path` lands, after symbolic links, whether or not it exists yet.
[[nodiscard]] std::filesystem::path follow_links(const std::string& path);
/// The open descriptor of this process that such a place stands for, as that of `/dev/stdout` does.
[[nodiscard]] std::optional<int> descriptor_at(const std::filesystem::path& place);

/// Swaps two names in one step. Returns false if the file system can't, as NFS can't.
[[nodiscard]] bool exchange_names(const std::filesystem::path& one,
                                  const std::filesystem::path& other, const std::string& name);

/// A hidden name in the directory of `path` that nothing else will choose.
[[nodiscard]] std::filesystem::path hidden_name_beside(const std::filesystem::path& path);

}  // namespace quern::os

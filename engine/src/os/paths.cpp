#include "os/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>

#include "os/file.h"
#include "os/machine.h"

namespace quern::os {

namespace fs = std::filesystem;

std::optional<FileInfo> inspect(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return std::nullopt;
    throw_errno(path, "open it");
  }
  FileInfo::Kind kind = S_ISREG(status.st_mode) ? FileInfo::Kind::regular : FileInfo::Kind::other;
  if (S_ISDIR(status.st_mode)) kind = FileInfo::Kind::directory;
  return FileInfo{kind,
                  static_cast<std::uint64_t>(status.st_size),
                  status.st_mode & 07777,
                  status.st_uid,
                  status.st_gid,
                  {status.st_dev, status.st_ino}};
}

std::vector<std::string> list_directory(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir(path.c_str()), ::closedir);
  if (!directory) throw_errno(path, "list it");
  std::vector<std::string> names;
  for (errno = 0; const dirent* entry = ::readdir(directory.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw_errno(path, "list it");
  std::ranges::sort(names);
  return names;
}

std::optional<int> descriptor_at(const fs::path& place) {
  if (place.parent_path() != fmt::format("/proc/{}/fd", ::getpid())) return std::nullopt;
  const std::string name = place.filename();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

fs::path follow_links(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path current = path;
  for (int links = 0; links < kMaxLinks; ++links) {
    if (!current.has_filename()) current = current.parent_path();
    std::error_code error;
    const fs::path parent =
        fs::canonical(current.has_parent_path() ? current.parent_path() : ".", error);
    errno = error.value();
    if (error) throw_errno(path, "create it");

    const fs::path target = fs::read_symlink(current, error);
    if (error || descriptor_at(parent / current.filename())) return parent / current.filename();
    current = parent / target;
  }
  errno = ELOOP;
  throw_errno(path, "create it");
}

bool exchange_names(const fs::path& one, const fs::path& other, const std::string& name) {
  if (::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0)
    return true;
  if (errno != EINVAL) throw_errno(name, "replace it");
  return false;
}

fs::path hidden_name_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".quern-{:016x}", random_bits());
}

}  // namespace quern::os

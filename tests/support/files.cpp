#include "support/files.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace quern::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) { return fs::path(QUERN_SOURCE_DIR) / relative; }

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("can't read {}", path.string()));
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

Listing list_files(const fs::path& directory) {
  Listing files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    const std::string name = entry.path().lexically_relative(directory);
    files[entry.is_directory() ? name + "/" : name] =
        entry.is_regular_file() ? read_file(entry) : "";
  }
  return files;
}

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "quern-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("can't make a scratch directory");
  root_ = name;
  fs::create_directory(path());
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view contents) {
  const fs::path file = root_ / "work" / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

Finished Scratch::shell(std::string_view script) {
  std::string program = fmt::format(
      "cd \"$0\" || exit; exec </dev/null >../out 2>../err; set -o pipefail\n"
      "export LC_ALL=C PATH=\"$1:$PATH\" SOURCE=\"$2\"\n{}",
      script);
  std::array<std::string, 6> words{"bash", "-c", program, path(), QUERN_BIN_DIR, QUERN_SOURCE_DIR};
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t i = 0; i < words.size(); ++i) arguments.at(i) = words.at(i).data();

  // Whatever started the tests may be ignoring signals.
  posix_spawnattr_t attributes{};
  sigset_t all{};
  ::sigfillset(&all);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  int status = 0;
  if (::posix_spawnp(&child, "bash", nullptr, &attributes, arguments.data(), environ) != 0 ||
      ::waitpid(child, &status, 0) != child) {
    throw std::runtime_error("can't run bash");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(root_ / "out"), read_file(root_ / "err")};
}

}  // namespace quern::test

#include "output/target.h"

#include <fmt/format.h>
#include <quern/error.h>

#include <utility>

#include "os/paths.h"

namespace quern::output {
namespace {

using Kind = Destination::Kind;

constexpr std::string_view kPartPrefix = "part-r-";
constexpr const char* kSuccess = "_SUCCESS";

bool is_ours(const std::string& name) {
  return name == kSuccess ||
         (name.starts_with(kPartPrefix) && name.size() == kPartPrefix.size() + 5 &&
          name.find_first_not_of("0123456789", kPartPrefix.size()) == std::string::npos);
}

/// Returns whether there is a directory to replace.
bool check_directory(const Destination& destination) {
  const std::optional<os::FileInfo> existing = os::inspect(destination.path);
  if (!existing) return false;
  const Position position{destination.path, 0};
  if (existing->kind != os::FileInfo::Kind::directory)
    throw Error(position, "it exists, and is not a directory");
  if (!destination.overwrite)
    throw Error(position, "the output directory exists; choose another, or give --overwrite");
  for (const std::string& name : os::list_directory(destination.path)) {
    const std::optional<os::FileInfo> file = os::inspect(destination.path + "/" + name);
    if (!is_ours(name) || (file && file->kind != os::FileInfo::Kind::regular)) {
      throw Error(position,
                  fmt::format("it holds {}, which is not a job's output, so --overwrite leaves it "
                              "alone; choose another directory",
                              in_quotes(name)));
    }
  }
  return true;
}

}  // namespace

Target::Target(const Destination& destination) : destination_(&destination) {
  if (destination.kind == Kind::standard_output) stream_ = os::File::standard_output();
  if (destination.kind == Kind::file) file_.emplace(destination.path);
  if (destination.kind == Kind::directory)
    directory_ =
        std::make_unique<os::StagedDirectory>(destination.path, check_directory(destination));
}

void Target::write(std::string_view text) {
  const auto append = [this](std::string_view bytes) {
    if (bytes.empty()) return;
    if (destination_->kind == Kind::callback) return destination_->write(bytes);
    file_ ? file_->write(bytes) : stream_.write(bytes);
  };
  if (!std::exchange(started_, true)) {
    if (directory_) {
      stream_ = create_part(0);
    } else {
      append(header_);
    }
  }
  append(text);
}

os::File Target::create_part(std::uint32_t partition) {
  ++parts_;
  os::File part = directory_->create(fmt::format("{}{:05}", kPartPrefix, partition));
  part.write(header_);
  return part;
}

void Target::prepare(std::uint32_t partitions) {
  if (parts_ == 0) write({});
  if (stream_.is_open()) stream_.close();
  if (file_) file_->prepare();
  if (directory_) {
    while (parts_ < partitions) create_part(parts_).close();
    directory_->create(kSuccess).close();
    directory_->prepare();
    check_directory(*destination_);  // someone may have put a file there since
  }
}

void Target::commit() {
  if (file_) file_->commit();
  if (directory_) directory_->commit();
}

}  // namespace quern::output

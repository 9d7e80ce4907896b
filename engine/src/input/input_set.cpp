#include "input/input_set.h"

#include <quern/error.h>

#include <algorithm>
#include <filesystem>

#include "input/decoders.h"

namespace quern::input {
namespace {

using Kind = os::FileInfo::Kind;

os::FileInfo must_exist(const std::string& path) {
  const std::optional<os::FileInfo> info = os::inspect(path);
  if (!info) throw Error({path, 0}, "there is no such file; check the path");
  return *info;
}

}  // namespace

const Layout& OpenFile::survey(const ReadRules& rules) {
  if (layout) return *layout;
  Head head(*source, name, rules);
  Layout& found = layout.emplace(find_layout(head, name, rules));
  found.table.input = input;
  if (!source->size())
    source = unread(std::move(head).take_from(found.data_offset), std::move(source));
  return found;
}

InputSet::InputSet(const std::vector<Input>& inputs, const Cancellation& cancellation)
    : cancellation_(&cancellation) {
  for (std::size_t argument = 0; argument < inputs.size(); ++argument) {
    const Input& input = inputs[argument];
    if (input.bytes) {
      files_.push_back({input, argument, std::nullopt});
    } else if (input.name == "-") {
      files_.push_back({input, argument, os::inspect("/dev/stdin")});
    } else if (const os::FileInfo info = must_exist(input.name); info.kind == Kind::directory) {
      add_directory(input.name, argument);
    } else {
      files_.push_back({input, argument, info});
    }
  }
}

void InputSet::add_directory(const std::string& path, std::size_t argument) {
  for (const std::string& name : os::list_directory(path)) {
    if (name.starts_with('_') || name.starts_with('.')) continue;
    const std::string file = std::filesystem::path(path) / name;
    const os::FileInfo info = must_exist(file);
    if (info.kind == Kind::directory) {
      throw Error({file, 0},
                  "this is a directory inside an input directory; give it as an input of "
                  "its own, as in DIR/*, or start its name with _");
    }
    files_.push_back({Input::path(file), argument, info});
  }
}

std::optional<std::uint64_t> InputSet::total_bytes() const {
  std::uint64_t total = 0;
  for (const Entry& file : files_) {
    if (file.input.bytes) {
      total += file.input.bytes->size();
    } else if (file.info && file.info->kind == Kind::regular) {
      total += file.info->size;
    } else {
      return std::nullopt;
    }
  }
  return total;
}

bool InputSet::contains(const os::FileInfo& file) const {
  return std::ranges::any_of(files_, [&](const Entry& entry) {
    return entry.info && entry.info->identity == file.identity;
  });
}

std::shared_ptr<OpenFile> InputSet::open(std::size_t index, const ReadRules& rules) {
  const Entry& entry = files_[index];
  auto file = std::make_shared<OpenFile>();
  file->name = entry.input.name;
  file->input = entry.argument;
  if (entry.input.bytes) {
    file->source = memory_source(*entry.input.bytes);
  } else {
    os::File opened =
        file->name == "-" ? os::File::standard_input() : os::File::open_input(file->name);
    file->name = opened.name();
    file->source = file_source(std::move(opened), *cancellation_);
  }
  file->source = decompress(std::move(file->source), file->name, rules.row_limit);
  if (!rules.options.encoding.empty()) {
    file->source = transcode(std::move(file->source), file->name, rules.options.encoding);
  }
  return file;
}

}  // namespace quern::input

#pragma once

#include <quern/command.h>
#include <quern/run.h>

#include <string>
#include <vector>

namespace quern::cli {

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

/// The options that every job has.
[[nodiscard]] std::vector<OptionGroup> common_options();

/// These throw a usage error for a wrong value.
[[nodiscard]] Settings settings_from(const Arguments& arguments);
[[nodiscard]] Destination destination_from(const Arguments& arguments);

}  // namespace quern::cli

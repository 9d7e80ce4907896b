#pragma once

#include <quern/run.h>

#include <string>

namespace quern::cli {

/// What `--stats` writes.
[[nodiscard]] std::string stats_json(const Report& report);

}  // namespace quern::cli

#pragma once

#include <quern/run.h>

#include <string>

namespace quern::runtime {

/// What goes into `Settings::stats`.
[[nodiscard]] std::string stats_json(const Report& report);

}  // namespace quern::runtime

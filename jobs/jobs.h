#pragma once

#include <quern/command.h>

// The built-in jobs. Each lives in its own folder and uses the public API alone.

namespace jobs {

quern::Command top_courses();
quern::Command secondary_sort();

}  // namespace jobs

#pragma once

#include <vector>

#include "runtime/context.h"

namespace quern::runtime {

/// Merges the runs of each partition, groups them, reduces the groups, and writes the output.
void reduce_phase(const Context& job, std::vector<shuffle::Run> runs);

}  // namespace quern::runtime

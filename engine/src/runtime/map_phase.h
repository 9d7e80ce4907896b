#pragma once

#include <vector>

#include "input/input_set.h"
#include "os/staged_file.h"
#include "runtime/context.h"

namespace quern::runtime {

/// Splits and reads the input, maps it in parallel, and returns the records, partitioned and
/// sorted in runs. A map-only job writes its output here, and returns none.
/// Bad rows go to `bad_rows`, if it is given.
[[nodiscard]] std::vector<shuffle::Run> map_phase(const Context& job, input::InputSet& inputs,
                                                  const os::StagedFile* bad_rows);

}  // namespace quern::runtime

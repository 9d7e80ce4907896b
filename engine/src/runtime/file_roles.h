#pragma once

#include <quern/run.h>

#include <string>
#include <vector>

#include "input/input_set.h"

namespace quern::runtime {

/// Refuses a job that would destroy one of its own files. Only the main output may be an input.
/// `side_files` are the other files that will be written.
void check_file_roles(const input::InputSet& inputs, const Destination& destination,
                      const std::vector<std::string>& side_files);

}  // namespace quern::runtime

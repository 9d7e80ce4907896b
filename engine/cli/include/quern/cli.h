#pragma once

#include <quern/command.h>

#include <span>
#include <vector>

namespace quern {

/// A whole command line for `commands`, to call from `main`. Returns the exit status.
/// Unlike `run`, it takes over the process's signals and standard streams.
int run_command_line(std::span<char* const> arguments, const std::vector<Command>& commands);

}  // namespace quern

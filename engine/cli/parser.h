#pragma once

#include <quern/command.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace quern::cli {

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
  std::vector<std::string> inputs;
};

/// `words` leaves out the program's name. Returns nothing if they ask for help, the version or the
/// list of jobs, which it prints. Throws a usage error if they are wrong.
[[nodiscard]] std::optional<Invocation> parse(std::vector<std::string> words,
                                              const std::vector<Command>& commands);

}  // namespace quern::cli

#include <quern/cli.h>

#include "jobs.h"

int main(int argc, char** argv) {
  return quern::run_command_line({argv, static_cast<std::size_t>(argc)}, jobs::all());
}

// An application that runs a built-in job through the library: JOB [OPTION…] INPUT… -o OUTPUT.

#include <quern/quern.h>

#include <algorithm>

#include "jobs.h"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::vector<quern::Command> commands = jobs::all();
  const auto command = std::ranges::find(commands, words.at(0), &quern::Command::name);
  if (command == commands.end()) throw std::invalid_argument("there is no job " + words[0]);

  quern::Arguments::Values values;
  std::vector<quern::Input> inputs;
  for (std::size_t at = 1; words.at(at) != "-o"; ++at) {
    const auto option = std::ranges::find(command->options, words[at], &quern::Option::name);
    if (option == command->options.end()) {
      inputs.push_back(quern::Input::path(words[at]));
    } else {
      values[option->name].push_back(option->value.empty() ? "" : words.at(++at));
    }
  }
  quern::run(command->make_job(quern::Arguments(values)), inputs,
             quern::Destination::file(words.back()));
}

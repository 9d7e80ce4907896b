#include "parser.h"

#include <fmt/format.h>
#include <quern/error.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/spelling.h"
#include "common_options.h"
#include "os/file.h"

namespace quern::cli {
namespace {

constexpr const char* kVersion = "quern " QUERN_VERSION;

[[noreturn]] void refuse(const std::string& message) { throw Error(message, Error::Kind::usage); }

void print(std::string_view text) { os::File::standard_output().write(text); }

std::string list_of(const std::vector<Command>& commands) {
  std::string list;
  for (const Command& command : commands) {
    list += fmt::format("  {:<16}{}\n", command.name,
                        command.summary.substr(0, command.summary.find('\n')));
  }
  return list;
}

std::string overview(const std::vector<Command>& commands) {
  return fmt::format(
      "A multithreaded MapReduce engine for large tables.\n"
      "Usage: quern JOB [OPTIONS] [INPUT...]\n\n"
      "Jobs:\n{}\n"
      "An INPUT is a file, a directory or - (the default: standard input).\n"
      "quern JOB --help lists a job's options, with an example.\n",
      list_of(commands));
}

const Command& find_command(const std::string& name, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  refuse(fmt::format("{} is not a job; {}the jobs are {}, and the job comes first", in_quotes(name),
                     did_you_mean(name, names), fmt::join(names, ", ")));
}

/// CLI11 only splits the words. `Arguments` reads the values, so that `010` is ten.
class JobParser {
 public:
  explicit JobParser(const Command& command)
      : command_(&command), app_(command.summary, "quern " + command.name) {
    app_.set_help_flag("-h,--help", "Show this help")->group("General");
    app_.set_version_flag("--version", kVersion, "Show the version")->group("General");
    app_.footer("Example:\n  " + command.example + "\n");
    app_.get_formatter()->column_width(28);
    app_.add_option("INPUT", inputs_, "Files, directories or - (default: standard input)")
        ->type_name("");
    add({"This job", command.options});
    for (const OptionGroup& group : common_options()) add(group);
  }

  std::optional<Invocation> parse(std::vector<std::string> words) {
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      print(app_.help());
      return std::nullopt;
    } catch (const CLI::CallForVersion&) {
      print(fmt::format("{}\n", kVersion));
      return std::nullopt;
    } catch (const CLI::ExtrasError&) {
      const std::string unknown = app_.remaining().at(0);
      refuse(fmt::format("{} is not an option of {}; {}see quern {} --help", in_quotes(unknown),
                         command_->name, did_you_mean(unknown.substr(0, unknown.find('=')), names_),
                         command_->name));
    } catch (const CLI::ArgumentMismatch& error) {
      const std::string_view what = error.what();
      refuse(
          fmt::format("{} must be given once, with one value if it takes any (a list has commas); "
                      "see quern {} --help",
                      printable(what.substr(0, what.find_first_of(": "))), command_->name));
    } catch (const CLI::ParseError& error) {
      refuse(fmt::format("{}; see quern {} --help", printable(error.what()), command_->name));
    }
    Arguments::Values values;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (options_[i]->count() > 0) values.emplace(names_[i], options_[i]->results());
    }
    return Invocation{command_, Arguments(std::move(values)), std::move(inputs_)};
  }

 private:
  void add(const OptionGroup& group) {
    for (const Option& option : group.options) {
      CLI::Option* const added =
          option.value.empty() ? app_.add_flag(option.name, option.help)->disable_flag_override()
                               : app_.add_option(option.name, option.help)->type_name(option.value);
      if (option.repeatable) added->take_all();
      options_.push_back(added->group(group.title));
      names_.push_back(option.name.substr(option.name.rfind(',') + 1));
    }
  }

  const Command* command_;
  CLI::App app_;
  std::vector<std::string> inputs_;
  std::vector<std::string> names_;
  std::vector<CLI::Option*> options_;
};

}  // namespace

std::optional<Invocation> parse(std::vector<std::string> words,
                                const std::vector<Command>& commands) {
  if (words.empty()) refuse("no job was given\n" + overview(commands));
  const std::string first = words.front();
  words.erase(words.begin());
  if (first == "--help" || first == "-h") {
    print(overview(commands));
  } else if (first == "--version") {
    print(fmt::format("{}\n", kVersion));
  } else if (first == "jobs") {
    print(list_of(commands));
  } else {
    return JobParser(find_command(first, commands)).parse(std::move(words));
  }
  return std::nullopt;
}

}  // namespace quern::cli

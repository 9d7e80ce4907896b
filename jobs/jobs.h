#pragma once

#include <quern/command.h>

// The built-in jobs. Each lives in its own folder and uses the public API alone.

namespace jobs {

quern::Command top_courses();
quern::Command secondary_sort();
quern::Command top();
quern::Command sort();
quern::Command aggregate();
quern::Command join();
quern::Command word_count();
quern::Command stream();

inline std::vector<quern::Command> all() {
  return {top_courses(), secondary_sort(), top(),        sort(),
          aggregate(),   join(),           word_count(), stream()};
}

/// The options that several table jobs have.
inline quern::Option where_option() {
  return {"--where", "'COLUMN OP VALUE'",
          "Keep the rows where this holds; OP is =, !=, <, <=, > or >=; may be repeated", true};
}
inline quern::Option select_option() {
  return {"--select", "COLUMNS", "Write only these columns, in this order"};
}
inline quern::Option group_option() {
  return {"--group", "COLUMNS",
          "Names or numbers, with commas; COLUMN:prefix=N takes the first N characters"};
}

}  // namespace jobs

#include "base/spelling.h"

#include <quern/error.h>
#include <quern/text.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace quern {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced =
          diagonal + (equal_ignoring_case({&letter, 1}, to.substr(i - 1, 1)) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view word, std::span<const std::string> names) {
  constexpr std::size_t kLongestWord = 64;
  std::size_t best = std::min<std::size_t>(word.size() / 2 + 1, 3);
  std::string suggestion;
  for (const std::string& name : names) {
    if (word.size() > kLongestWord || name.size() > kLongestWord) continue;
    const std::size_t distance = name.starts_with(word) ? 1 : edit_distance(word, name);
    if (distance >= best) continue;
    best = distance;
    suggestion = "did you mean " + printable(name) + "? ";
  }
  return suggestion;
}

}  // namespace quern

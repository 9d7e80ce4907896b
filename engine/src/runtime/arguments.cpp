#include <fmt/format.h>
#include <quern/command.h>
#include <quern/error.h>
#include <quern/text.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace quern {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view value, std::string_view wanted) {
  throw Error(fmt::format("{}: {} is not {}", name, in_quotes(value), wanted), Error::Kind::usage);
}

/// The bytes in a unit such as `K`, `kb` or `KiB`, or 0 if it is none.
double unit_size(std::string_view unit) {
  if (unit.empty() || equal_ignoring_case(unit, "b")) return 1;
  double size = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    size *= 1024;
    for (const char* const suffix : {"", "b", "ib"}) {
      if (equal_ignoring_case(unit, prefix + suffix)) return size;
    }
  }
  return 0;
}

}  // namespace

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  std::vector<std::string> values = all(name);
  return values.empty() ? std::nullopt : std::optional(std::move(values.back()));
}

std::string Arguments::required(std::string_view name, std::string_view what) const {
  std::string value = text(name).value_or("");
  if (value.empty())
    throw Error(fmt::format("{} is missing; give {}", name, what), Error::Kind::usage);
  return value;
}

std::optional<std::uint64_t> Arguments::count(std::string_view name, std::uint64_t min,
                                              std::uint64_t max) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::string_view digits = *value;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end() || number < min || number > max) {
    refuse(name, digits,
           max == INT64_MAX ? fmt::format("a whole number from {} up", min)
                            : fmt::format("a whole number from {} to {}", min, max));
  }
  return number;
}

std::optional<std::uint64_t> Arguments::size(std::string_view name) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::string_view size = *value;
  double number = 0;
  const char* const unit =
      std::from_chars(size.begin(), size.end(), number, std::chars_format::fixed).ptr;
  const double bytes = number * unit_size(trim_spaces({unit, size.end()}));
  if (std::isnan(bytes) || bytes < 1 || bytes > 0x1p62)
    refuse(name, size, "a size, such as 512K, 64M or 2G");
  return static_cast<std::uint64_t>(bytes);
}

std::optional<std::string> Arguments::choice(
    std::string_view name, std::initializer_list<std::string_view> choices) const {
  std::optional<std::string> value = text(name);
  if (value && std::ranges::find(choices, *value) == choices.end()) {
    refuse(name, *value, fmt::format("{}", fmt::join(choices, " or ")));
  }
  return value;
}

void Arguments::exclude(std::string_view one, std::string_view other) const {
  if (has(one) && has(other)) {
    throw Error(fmt::format("{} and {} exclude each other; give one of them", one, other),
                Error::Kind::usage);
  }
}

}  // namespace quern

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace quern {

/// `did you mean NAME? `, if one of `names` is a slip of the finger from `word`. Else empty.
[[nodiscard]] std::string did_you_mean(std::string_view word, std::span<const std::string> names);

}  // namespace quern

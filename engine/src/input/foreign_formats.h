#pragma once

#include <string>
#include <string_view>

namespace quern::input {

/// Throws an error that names the format if a file that starts with `start` is UTF-16 or binary.
void refuse_foreign_format(std::string_view start, const std::string& file);

}  // namespace quern::input

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace quern::bench {

/// Such as `keys=1000` or `crlf=1`. shapes.cpp reads them all.
using ShapeOptions = std::map<std::string, std::uint64_t, std::less<>>;

/// Writes `rows` rows of a shape, in pieces. The same arguments always give the same bytes.
void generate(std::string_view shape, std::uint64_t rows, const ShapeOptions& options,
              const std::function<void(std::string_view)>& write);

}  // namespace quern::bench

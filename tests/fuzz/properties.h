#pragma once

#include <string>
#include <string_view>

// What must hold for any bytes. The fuzzers and the seeded tests both call these. Each returns
// what went wrong, or nothing.

namespace quern::test {

/// The SIMD reader agrees with the scalar one. The first three bytes choose the settings.
std::string check_reader(std::string_view bytes);
/// For the two numbers on either side of a space: all parsers agree, text and keys give the value
/// back, and keys compare as the values do.
std::string check_number(std::string_view bytes);
/// Records come back from a spill file in order, and a damaged file gives an error.
std::string check_spill(std::string_view bytes);

}  // namespace quern::test

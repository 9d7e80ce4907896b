#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "input/source.h"

namespace quern::input {

/// Decompresses `source` if its name or its first bytes say gzip or zstd. A zstd file whose window
/// is over `max_window` bytes is refused.
[[nodiscard]] std::unique_ptr<Source> decompress(std::unique_ptr<Source> source,
                                                 const std::string& name, std::size_t max_window);

/// Converts `source` from `encoding` to UTF-8.
[[nodiscard]] std::unique_ptr<Source> transcode(std::unique_ptr<Source> source,
                                                const std::string& name,
                                                const std::string& encoding);

}  // namespace quern::input

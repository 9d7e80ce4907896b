#include <fmt/format.h>
#include <quern/error.h>

#include <utility>

namespace quern {
namespace {

std::string locate(const Position& position, const std::string& message) {
  if (position.line == 0) return fmt::format("{}: {}", printable(position.file), message);
  return fmt::format("{}:{}: {}", printable(position.file), position.line, message);
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

Error::Error(const std::string& message, Kind kind) : std::runtime_error(message), kind_(kind) {}

Error::Error(Position position, const std::string& message)
    : std::runtime_error(locate(position, message)), position_(std::move(position)) {}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (const std::size_t named = std::string_view("\n\r\t").find(text[i]); named < 3) {
      shown += {'\\', "nrt"[named]};
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // terminals obey the C1 controls too
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxShown = 60;
  if (text.size() <= kMaxShown) return fmt::format("\"{}\"", printable(text));
  std::size_t size = kMaxShown;
  while (size > kMaxShown - 3 && continues_character(text[size])) --size;
  return fmt::format("\"{}...\"", printable(text.substr(0, size)));
}

}  // namespace quern

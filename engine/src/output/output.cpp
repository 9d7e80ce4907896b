#include <quern/output.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

namespace quern {

namespace {

using Digits = std::array<char, 330>;

std::span<char> shortest_digits(double number, Digits& digits) {
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr};
}

}  // namespace

Output& Output::operator<<(double number) {
  Digits digits;
  const std::span<char> text = shortest_digits(number, digits);
  return *this << std::string_view(text.data(), text.size());
}

void Output::cell(double number, char mark) {
  Digits digits;
  const std::span<char> text = shortest_digits(number, digits);
  std::ranges::replace(text, '.', mark);
  cell(std::string_view(text.data(), text.size()));
}

void Output::write_quoted(std::string_view text) {
  *this << '"';
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    *this << text.substr(0, quote + 1) << '"';
    text.remove_prefix(quote + 1);
  }
  *this << text << '"';
}

}  // namespace quern

#include <quern/text.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

namespace quern {
namespace {

/// Removes the first character. A byte that is not UTF-8 comes back negated.
std::int32_t take_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const auto size = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &character);
  text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  return size > 0 ? character : -std::int32_t{bytes[0]};
}

std::int32_t take_folded(std::string_view& text) {
  const std::int32_t character = take_character(text);
  return character < 0 ? character : utf8proc_tolower(utf8proc_toupper(character));
}

}  // namespace

std::string_view trim_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (take_folded(left) != take_folded(right)) return false;
  }
  return left.empty() && right.empty();
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) {
    if (static_cast<unsigned char>(rest.front()) < 0x80) {
      rest.remove_prefix(1);
    } else {
      take_character(rest);
    }
  }
  return text.substr(0, text.size() - rest.size());
}

bool starts_with_letter(std::string_view text) {
  if (text.empty()) return false;
  const std::int32_t character = take_character(text);
  if (character < 0) {
    // Latin-1 has its letters from 0xC0 up, and a GBK character's second byte is no digit or space.
    return -character >= 0xc0 ||
           (!text.empty() && static_cast<unsigned char>(text.front()) >= 0x40);
  }
  const utf8proc_category_t category = utf8proc_category(character);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  while (!text.empty()) {
    const std::int32_t character = take_character(text);
    if (character < 0x10000) {
      units += character < 0 ? u'\ufffd' : static_cast<char16_t>(character);
    } else {
      units += static_cast<char16_t>(0xd800 + ((character - 0x10000) >> 10));
      units += static_cast<char16_t>(0xdc00 + (character & 0x3ff));
    }
  }
  return units;
}

}  // namespace quern

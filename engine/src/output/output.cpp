#include <quern/output.h>

#include <charconv>

namespace quern {

Output& Output::operator<<(double number) {
  constexpr std::size_t kMaxSize = 330;
  char* const to = outbox_->room(kMaxSize);
  outbox_->bytes.set_end(std::to_chars(to, to + kMaxSize, number, std::chars_format::fixed).ptr);
  return *this;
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

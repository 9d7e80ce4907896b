#include "input/foreign_formats.h"

#include <fmt/format.h>
#include <quern/error.h>

#include <algorithm>
#include <array>

namespace quern::input {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view magic;
  std::string_view message;
};

constexpr std::string_view kUtf32 = "this is UTF-32 text; give --encoding UTF-32";
constexpr std::string_view kUtf16 = "this is UTF-16 text; give --encoding UTF-16";
constexpr std::array kSignatures{
    Signature{"\xff\xfe\0\0"sv, kUtf32},
    Signature{"\0\0\xfe\xff"sv, kUtf32},
    Signature{"\xff\xfe", kUtf16},
    Signature{"\xfe\xff", kUtf16},
    Signature{"PK\3\4",
              "this is a spreadsheet (.xlsx, .ods) or a zip archive; save it as CSV, or unzip it"},
    Signature{"\xd0\xcf\x11\xe0",
              "this is a spreadsheet (.xls) or another Office file; save it as CSV"},
    Signature{"PAR1\x15", "this is a Parquet file; export it as CSV"},
    Signature{"SQLite format 3\0"sv, "this is an SQLite database; export the table as CSV"},
    Signature{"%PDF-", "this is a PDF file; export the table as CSV"},
    Signature{"\xfd"
              "7zXZ",
              "this is compressed with xz; pipe it through xzcat"},
    Signature{"BZh91AY&SY", "this is compressed with bzip2; pipe it through bzcat"},
};

bool is_binary(char byte) { return (byte >= 0 && byte < '\t') || (byte > '\r' && byte < '\x1b'); }

}  // namespace

void refuse_foreign_format(std::string_view start, const std::string& file) {
  for (const auto& [magic, message] : kSignatures) {
    if (start.starts_with(magic)) throw Error({file, 0}, std::string(message));
  }
  start = start.substr(0, 4096);
  if (start.find('\0') == std::string_view::npos) return;

  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros.at(i % 2) += start[i] == 0 ? 1U : 0U;
  const auto [few, many] = std::minmax(zeros[0], zeros[1]);
  if (many >= 4 && many > start.size() / 8 && few <= many / 8) {
    throw Error({file, 0}, fmt::format("{}{}", kUtf16, zeros[1] == many ? "LE" : "BE"));
  }
  // A stray NUL in a cell is data like any other byte.
  const auto binary = static_cast<std::size_t>(std::ranges::count_if(start, is_binary));
  if (binary >= 16 && binary > start.size() / 20) {
    throw Error({file, 0}, "this is a binary file, not text; export it as CSV");
  }
}

}  // namespace quern::input

#include <fmt/format.h>
#include <quern/quern.h>

#include "fuzz/properties.h"
#include "input/kernels.h"
#include "input/number.h"
#include "input/scalar_reader.h"
#include "support/runs.h"

namespace quern::test {
namespace {

template <class Add>
std::string sum_or_bad(Add add) {
  try {
    const Sum sum = add();
    return fmt::format("{}/{}", sum.total.to_string(), sum.count);
  } catch (const BadRow&) {
    return "bad";
  }
}

bool quick_parsers_agree(const Row& row, std::size_t column) {
  std::int64_t mantissa = 0;
  int exponent = 0;
  if (row.short_number(column, mantissa, exponent))
    return input::read_cell(row, column) == (mantissa << 8 | (exponent & 0xff));
  return input::read_cell(row, column) == detail::kNotShort || row.text(column).size() > 16;
}

/// Writes where each row starts and its cells, and checks the SIMD numbers against the scalar ones.
struct Dump {
  std::size_t sum_from;

  static void configure(Setup& setup) {
    setup.table.width = TableShape::kAnyWidth;
    setup.table.alike_from = 0;
  }
  void map(const Row& row, Output& out) const {
    out << row.offset();
    for (std::size_t column = 0; column < row.size(); ++column)
      out << '[' << row.text(column) << (quick_parsers_agree(row, column) ? "]" : " is misread");
    const auto one_by_one = [&] {
      Sum sum;
      for (std::size_t column = sum_from; column < row.size(); ++column) {
        const std::optional<Decimal> number = row.number(column);
        if (number) sum = {sum.total + *number, sum.count + 1};
      }
      return sum;
    };
    if (sum_or_bad([&] { return row.sum(sum_from); }) != sum_or_bad(one_by_one))
      out << "the sums differ";
    out.end_row();
  }
};

/// What `Dump` should write, or how its error should start.
std::string expected_dump(std::string_view text, std::uint32_t begin, input::Dialect dialect,
                          bool skips_bad_rows) {
  std::string dump;
  detail::Arena scratch;
  input::ScalarRow row;
  const auto error_at = [&](std::size_t position) {
    return fmt::format("error: in:{}:", 1 + input::count_line_ends(text.substr(0, position)));
  };
  for (row.next = begin; row.next < text.size();) {
    input::read_row(text, row.next, dialect, row);
    if (row.open_quote) return error_at(*row.open_quote);
    if (row.flaw && (row.flaw->spans_lines || !skips_bad_rows)) return error_at(row.begin);
    if (row.flaw || input::is_blank(text.substr(row.begin, row.end - row.begin), dialect)) continue;
    dump += std::to_string(row.begin);
    for (std::size_t column = 0; column < row.cell_ends.size(); ++column) {
      dump += fmt::format("[{}]", input::unquote(row.cell(text, column), dialect.quoting, scratch));
    }
    dump += '\n';
  }
  return dump;
}

}  // namespace

std::string check_reader(std::string_view bytes) {
  if (bytes.size() < 3) return {};
  const auto byte = [&](std::size_t at) -> std::size_t {
    return static_cast<unsigned char>(bytes[at]);
  };
  const input::Dialect dialect{",,; "[byte(2) % 4], byte(2) / 4 % 8 != 0};
  const bool skips_bad_rows = byte(2) / 32 % 4 != 0;
  static const std::vector<std::string> sets = input::instruction_sets();
  input::limit_instruction_set(sets[byte(1) % sets.size()]);

  Settings settings =
      reading({.delimiter = dialect.delimiter, .header = false, .quoting = dialect.quoting});
  settings.threads = 1;
  settings.memory = kTinyMemory;
  settings.temp_dir = "unused";
  settings.split_size = byte(0) < 200 ? byte(0) + 1 : 40 * byte(0);
  if (skips_bad_rows) settings.bad_rows = "/dev/null";
  // A first line keeps the rest from being taken for a byte order mark or a signature.
  const std::string text = fmt::format("\n{}", bytes.substr(3));
  const std::string actual = output_of(Dump{byte(1) / 64}, text, settings);
  if (actual.starts_with("error: in: this is")) return {};  // binary or UTF-16

  const std::string expected = expected_dump(text, 1, dialect, skips_bad_rows);
  if (expected.starts_with("error") ? actual.starts_with(expected) : actual == expected) return {};
  return fmt::format("for {}\nexpected {}\nbut got {}", printable(text), printable(expected),
                     printable(actual));
}

}  // namespace quern::test

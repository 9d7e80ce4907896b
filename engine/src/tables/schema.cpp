#include <fmt/format.h>
#include <quern/error.h>
#include <quern/schema.h>
#include <quern/text.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "base/spelling.h"
#include "input/number.h"
#include "tables/value_forms.h"

namespace quern {
namespace {

/// The columns that have exactly this name or, if none does, this name in another case.
std::vector<std::size_t> columns_named(const Table& table, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    if (table.names[column] == name) exact.push_back(column);
    if (exact.empty() && equal_ignoring_case(table.names[column], name)) loose.push_back(column);
  }
  return exact.empty() ? loose : exact;
}

[[noreturn]] void refuse_unknown(const Table& table, std::string_view name) {
  constexpr std::size_t kMostListed = 60;
  if (table.names.empty()) {
    throw Error({table.file, 0},
                fmt::format("there is no column {}; with no header, the columns are 1 to {}",
                            in_quotes(name), table.width));
  }
  std::vector<std::string> listed;
  for (const std::string& real : table.names) {
    if (listed.size() < kMostListed) listed.push_back(in_quotes(real));
  }
  throw Error({table.file, table.first_line},
              fmt::format("there is no column {}; {}the columns are {}{} (if that is not the "
                          "header, give --skip-rows N or --no-header)",
                          in_quotes(name), did_you_mean(name, table.names), fmt::join(listed, ", "),
                          listed.size() < table.names.size() ? ", ..." : ""));
}

std::size_t only_one(const std::vector<std::size_t>& columns, const Table& table,
                     std::string_view name) {
  if (columns.empty()) refuse_unknown(table, name);
  if (columns.size() == 1) return columns.front();
  throw Error(
      {table.file, table.first_line},
      fmt::format("{} names both column {} and column {}; choose it by number, or rename one",
                  in_quotes(name), columns[0] + 1, columns[1] + 1));
}

/// 0 if `text` is not a count.
std::size_t count_in(std::string_view text) {
  std::size_t count = 0;
  return std::from_chars(text.begin(), text.end(), count).ptr == text.end() ? count : 0;
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t begin = 0;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] != separator) continue;
    pieces.push_back(text.substr(begin, at - begin));
    begin = at + 1;
  }
  pieces.push_back(text.substr(begin));
  return pieces;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && text.find_first_of(",:=<>!\\", at + 1) == at + 1) ++at;
    plain += text[at];
  }
  return plain;
}

void Column::open(const Table& table) {
  place_ = index_;
  if (!first_) return;
  if (table.names.empty() || first_->names.empty()) {
    if (index_ >= table.width) refuse_unknown(table, name());
    return;
  }
  const std::string& wanted = first_->names[index_];
  if (index_ < table.names.size() && table.names[index_] == wanted) return;
  place_ = only_one(columns_named(table, wanted), table, wanted);
}

std::string Column::name() const {
  return first_ && !first_->names.empty() ? first_->names[index_] : std::to_string(index_ + 1);
}

std::optional<Decimal> Column::given_number(std::string_view text) const {
  const std::optional<Decimal> by_point = input::plain_number(text, DecimalMark::point);
  const std::optional<Decimal> by_comma = input::plain_number(text, DecimalMark::comma);
  if (!by_point || !by_comma) return by_point ? by_point : by_comma;
  if (first_ && likely_mark() == DecimalMark::unknown) {
    const auto problem = input::parse_number(text, DecimalMark::unknown, first_->delimiter).problem;
    if (problem != input::ParsedNumber::Problem::none)
      throw Error(in_quotes(text) + " " + input::explain(problem, DecimalMark::unknown));
  }
  return mark() == ',' ? by_comma : by_point;
}

Schema::Schema(Setup& setup, std::optional<std::size_t> input)
    : header_is_certain_(setup.reading().header.has_value()) {
  setup.table.header = true;
  heads_ = setup.heads(input);
  Table first = heads_.empty() ? Table{.quoting = setup.reading().quoting} : heads_.front().table;
  for (const TableHead& head : heads_) {
    if (first.usual_mark == DecimalMark::unknown && head.table.delimiter == first.delimiter)
      first.usual_mark = head.table.usual_mark;
  }
  first_ = std::make_shared<Table>(std::move(first));
}

Schema::Schema(Table table) : first_(std::make_shared<Table>(std::move(table))) {}

Column Schema::find(std::string_view name) const {
  const std::string plain(trim_spaces(unescape(name)));
  if (plain.empty())
    throw Error("a column's name is missing; give its header or its number", Error::Kind::usage);
  if (empty()) return {};
  std::vector<std::size_t> columns = columns_named(*first_, plain);
  if (const std::size_t number = count_in(plain); number >= 1 && number <= first_->width) {
    refuse_data_as_header(number - 1);
    if (columns.empty()) columns.push_back(number - 1);
  }
  return {first_, only_one(columns, *first_, plain)};
}

/// Whoever chooses columns by number may have a file with no header, and would lose its first row.
void Schema::refuse_data_as_header(std::size_t column) const {
  if (header_is_certain_) return;
  for (std::size_t each = 0; each < first_->names.size(); ++each) {
    const std::string& name = first_->names[each];
    const bool is_number = input::is_number(name);
    const bool may_be_heading =
        !is_number || (count_in(name) >= 1900 && count_in(name) <= 2100);  // a year
    if (each == column ? is_number || tables::is_iso_time(name) || tables::is_other_time(name)
                       : !may_be_heading) {
      throw Error(
          {first_->file, first_->first_line},
          fmt::format(
              "column {}: its header {} looks like data; give --no-header if the first row is "
              "data, or --header if it names the columns",
              each + 1, in_quotes(name)));
    }
  }
}

std::vector<Column> Schema::find_all(std::string_view list) const {
  std::vector<Column> columns;
  for (const std::string_view name : split_list(list)) columns.push_back(find(name));
  return columns;
}

std::vector<Column> Schema::all() const {
  std::vector<Column> columns;
  columns.reserve(first_->width);
  for (std::size_t index = 0; index < first_->width; ++index) columns.emplace_back(first_, index);
  return columns;
}

std::vector<Schema::Value> Schema::head_values(Column column) const {
  std::vector<Value> values;
  std::unordered_set<std::string> seen;
  for (const TableHead& head : heads_) {
    column.open(head.table);
    for (const std::string& text : head.cells(column.place())) {
      if (!is_missing(text, head.table.missing) && seen.insert(text).second)
        values.push_back({text, input::is_number(text)});
    }
  }
  return values;
}

}  // namespace quern

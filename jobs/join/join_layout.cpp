#include "join/join_layout.h"

#include <algorithm>
#include <cstring>

namespace jobs {
namespace {

struct Source {
  std::size_t side;
  quern::Column column;
};

/// From `a,b=c`, the lists `a,b` and `a,c`.
std::array<std::string, 2> key_lists(std::string_view on) {
  std::array<std::string, 2> lists;
  for (const std::string_view pair : quern::split_list(on)) {
    std::vector<std::string_view> names;
    for (const std::string_view piece : quern::split_list(pair, '=')) {
      if (!names.empty() && names.back().ends_with(":prefix")) {
        names.back() = {names.back().begin(), piece.end()};
      } else {
        names.push_back(piece);
      }
    }
    if (names.size() > 2 || names.front().empty() || names.back().empty()) {
      throw quern::Error("--on: " + quern::in_quotes(pair) + " is not COLUMN or LEFT=RIGHT",
                         quern::Error::Kind::usage);
    }
    for (const std::size_t side : {kLeft, kRight}) {
      if (!lists.at(side).empty()) lists.at(side) += ',';
      lists.at(side) += side == kLeft ? names.front() : names.back();
    }
  }
  return lists;
}

/// The left's columns, then the right's other ones. Adds their names to `joined`.
std::vector<Source> joined_columns(const quern::Schema& left, const quern::Schema& right,
                                   const quern::GroupKey& right_key, quern::Table& joined) {
  std::vector<Source> sources;
  for (const quern::Column& column : left.all()) sources.push_back({kLeft, column});
  const std::vector<quern::Column> keys = right_key.whole_columns();
  for (const quern::Column& column : right.all()) {
    if (std::ranges::find(keys, column.index(), &quern::Column::index) != keys.end()) continue;
    sources.push_back({kRight, column});
    if (joined.names.empty()) continue;
    std::string name = column.name();
    while (std::ranges::find(joined.names, name) != joined.names.end()) name += "_right";
    joined.names.push_back(name);
  }
  joined.width = left.empty() ? 0 : sources.size();
  return sources;
}

void append_stretch(std::string& half, std::string_view text, bool is_last) {
  const auto size = static_cast<std::uint32_t>(text.size());
  if (!is_last) half.append(reinterpret_cast<const char*>(&size), sizeof size);
  half += text;
}

std::string_view take_stretch(std::string_view& half, bool is_last) {
  if (is_last) return half;
  std::uint32_t size = 0;
  std::memcpy(&size, half.data(), sizeof size);
  const std::string_view text = half.substr(sizeof size, size);
  half.remove_prefix(sizeof size + size);
  return text;
}

}  // namespace

JoinLayout::JoinLayout(quern::Setup& setup, std::string_view on,
                       const std::optional<std::string>& select)
    : selects_(select.has_value()) {
  if (setup.input_count() != 2) {
    throw quern::Error("join takes two inputs, LEFT and RIGHT; one of them may be -",
                       quern::Error::Kind::usage);
  }
  const std::array<std::string, 2> lists = key_lists(on);
  const quern::Schema left(setup, kLeft);
  const quern::Schema right(setup, kRight);
  sides_[kLeft] = {.key = {left, lists[kLeft]}, .width = left.table().width};
  sides_[kRight] = {.key = key(kLeft).on(right, lists[kRight]), .width = right.table().width};
  format_ = setup.output = left.format();

  quern::Table joined = left.table();
  const std::vector<Source> sources = joined_columns(left, right, key(kRight), joined);
  const quern::Schema output(joined);
  const std::vector<quern::Column> chosen = select ? output.find_all(*select) : output.all();
  if (output.empty()) return;

  std::vector<std::string> names;
  std::vector<std::size_t> right_widths;
  for (auto next = chosen.begin(); next != chosen.end();) {
    const std::size_t side = sources[next->index()].side;
    std::vector<quern::Column> stretch;
    for (; next != chosen.end() && sources[next->index()].side == side; ++next) {
      stretch.push_back(sources[next->index()].column);
      names.push_back(next->name());
    }
    stretch_sides_.push_back(side);
    sides_.at(side).stretches.emplace_back(
        stretch, format_, side == kRight ? std::optional(joined.usual_mark) : std::nullopt);
    if (side == kRight) right_widths.push_back(stretch.size());
  }
  for (const std::size_t& width : right_widths) {
    append_stretch(no_match_, std::string(width - 1, format_.delimiter),
                   &width == &right_widths.back());
  }
  if (!joined.names.empty()) setup.header = quern::format_row(names, format_);
}

void JoinLayout::open(const quern::Table& table) {
  Side& side = sides_.at(table.input);
  if (!selects_ && table.width > side.width) {
    throw quern::Error(
        {table.file, table.first_line},
        "it has more columns than the first file of its input, and they would be lost; choose "
        "the columns with --select");
  }
  side.key.open(table);
  for (quern::Selection& stretch : side.stretches) stretch.open(table);
}

std::string_view JoinLayout::half_of(const quern::Row& row) {
  std::vector<quern::Selection>& stretches = sides_[row.table().input].stretches;
  if (stretches.size() == 1) return stretches.front().of(row);
  half_.clear();
  for (quern::Selection& stretch : stretches)
    append_stretch(half_, stretch.of(row), &stretch == &stretches.back());
  return half_;
}

void JoinLayout::write(std::string_view left, std::string_view right, quern::Output& out) const {
  const std::size_t count = stretch_sides_.size();
  std::string_view text;
  for (std::size_t i = 0; i < count; ++i) {
    text = take_stretch(stretch_sides_[i] == kLeft ? left : right, i + 2 >= count);
    out.next_cell() << text;
  }
  if (count == 1 && text.empty() && format_.quoting)
    out << "\"\"";  // a reader would skip an empty line
  out.end_row();
}

}  // namespace jobs

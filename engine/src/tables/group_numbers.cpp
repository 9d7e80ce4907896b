#include <quern/detail/group_numbers.h>
#include <quern/text.h>

#include <algorithm>
#include <variant>

#include "base/units.h"
#include "shuffle/cluster.h"
#include "shuffle/key_table.h"

namespace quern::detail {
namespace {

/// At this many groups, lookups that have almost never hit are given up.
constexpr std::size_t kTrialGroups = std::size_t{1} << 17;
/// No table is worth copying a huge row's cells for.
constexpr std::size_t kLongestBatch = 64 * kKiB;

}  // namespace

/// A group is known by the text of its cells, each but the last after its size.
struct GroupNumbers::Lookups {
  shuffle::KeyTable<std::monostate, 3> table;
  Buffer<std::string_view> texts;
  std::uint64_t count = 0;
  std::uint64_t misses = 0;
  std::uint64_t rows_to_skip = 0;
};

GroupNumbers::GroupNumbers() = default;
GroupNumbers::GroupNumbers(GroupKey groups, std::size_t memory, std::size_t space_size)
    : groups_(std::move(groups)), memory_(memory), space_size_(space_size) {}
GroupNumbers::GroupNumbers(const GroupNumbers& other)
    : GroupNumbers(other.groups_, other.memory_, other.space_size_) {}
GroupNumbers::~GroupNumbers() = default;

GroupNumbers& GroupNumbers::operator=(const GroupNumbers& other) {
  if (this == &other) return *this;
  groups_ = other.groups_;
  memory_ = other.memory_;
  space_size_ = other.space_size_;
  lookups_.reset();
  batch_ = 0;
  size_ = 0;
  spaces_.clear();
  return *this;
}

void GroupNumbers::look_ahead(RowContext& context) {
  if (!lookups_) lookups_ = std::make_unique<Lookups>();
  batch_ = context.batch;
  const RowIndex& rows = context.rows;
  numbers_.resize(rows.row_ends.size());
  std::ranges::fill(numbers_, 0);
  if (lookups_->rows_to_skip > 0) {
    lookups_->rows_to_skip -= std::min<std::uint64_t>(lookups_->rows_to_skip, rows.row_ends.size());
  } else if (rows.cell_ends[rows.row_ends.back() - 1] - rows.begin <= kLongestBatch) {
    list_cells(context);
    look_up();
  }
  size_ = static_cast<std::uint32_t>(lookups_->table.size() + 1);
  spaces_.resize(size_ * space_size_);
}

void GroupNumbers::list_cells(RowContext& context) {
  lookups_->texts.resize(context.rows.row_ends.size());
  const auto list = [&](auto text_of) __attribute__((always_inline)) {
    std::string_view* text = lookups_->texts.data();
    for_each_row(context,
                 [&](const Row& row) __attribute__((always_inline)) { *text++ = text_of(row); });
  };
  const std::vector<GroupKey::Part>& parts = groups_.parts_;
  if (parts.size() == 1 && parts.front().prefix == 0) {
    return list([&, place = parts.front().column.place()](const Row& row)
                    __attribute__((always_inline)) { return text_if_any(row, place); });
  }
  list([&](const Row& row) {
    std::size_t most = 0;
    for (const GroupKey::Part& part : parts)
      most += kMaxVarintSize +
              (part.column.place() < row.size() ? row.raw(part.column.place()).size() : 0);
    char* const start = context.scratch.allocate(most);
    char* to = start;
    for (const GroupKey::Part& part : parts) {
      std::string_view text = text_if_any(row, part.column.place());
      if (part.prefix > 0) text = first_characters(text, part.prefix);
      if (&part != &parts.back()) to = put_varint(to, text.size());
      to = copy_padded(to, text.data(), text.size());
    }
    return std::string_view(start, to);
  });
}

void GroupNumbers::look_up() {
  auto& [table, texts, count, misses, rows_to_skip] = *lookups_;
  std::uint32_t* const numbers = numbers_.data();
  const std::string_view* const first = texts.data();
  const auto prefetch = [spaces = spaces_.data(), size = space_size_](std::uint32_t id)
                            __attribute__((always_inline)) {
                              __builtin_prefetch(spaces + (id + 1) * size, 1);
                              __builtin_prefetch(spaces + (id + 1) * size + size / 2, 1);
                              __builtin_prefetch(spaces + (id + 2) * size - 1, 1);
                            };
  table.find_all(
      std::span<const std::string_view>(texts), std::identity(), prefetch,
      [=](const std::string_view& text, std::uint32_t id, std::monostate /*none*/,
          bool /*is_new*/) { numbers[&text - first] = id + 1; },
      [&missed = misses](std::string_view /*text*/) { ++missed; });
  count += texts.size();

  const std::size_t groups = table.size();
  if (!table.is_frozen()) {
    const bool full = table.memory() + groups * space_size_ >= memory_ / 4 * 3 ||
                      groups >= decltype(table)::kMaxKeys;
    if (!full && (groups < kTrialGroups || count >= groups + groups / 64)) return;
    table.freeze();
    count = 0;
  } else if (count >= kTrialGroups / 8) {
    if (misses > count / 4 * 3) rows_to_skip = 32 * count;
    count = misses = 0;
  }
}

Key GroupNumbers::key(std::uint32_t number) {
  const std::string_view cells = lookups_->table.key(number - 1);
  const char* next = cells.data();
  std::size_t left = groups_.parts_.size();
  return groups_.of_cells([&](std::size_t /*place*/) {
    return --left > 0 ? shuffle::take_group(next) : std::string_view(next, cells.end());
  });
}

}  // namespace quern::detail

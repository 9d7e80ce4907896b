// Both forms of job against a plain single-threaded model, on seeded inputs and settings.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <quern/quern.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

struct Item {
  std::string group;
  std::int64_t rank;
  std::string note;
};

struct Limit {
  std::uint64_t count = 0;  // 0 for none
  bool ties = false;
};

struct Declared {
  std::string_view group;
  std::int64_t rank;
  std::string_view note;
  static constexpr auto order = group_by(&Declared::group).then_by(desc(&Declared::rank));
};

struct Plain {
  std::string_view group;
  std::int64_t rank;
  std::string_view note;
};

struct NoComparators {};
struct Comparators {
  static bool sorts_before(const Plain& left, const Plain& right) {
    return std::tie(left.group, right.rank) < std::tie(right.group, left.rank);
  }
  static bool same_group(const Plain& left, const Plain& right) {
    return left.group == right.group;
  }
  static int partition(const Plain& record, int count) {
    return static_cast<int>(std::hash<std::string_view>()(record.group) %
                            static_cast<std::size_t>(count));
  }
};

template <class R>
struct Base : std::conditional_t<std::is_same_v<R, Plain>, Comparators, NoComparators> {
  using Record = R;
  Limit limit;

  void configure(quern::Setup& setup) const {
    setup.table.width = 3;
    if (limit.count > 0)
      setup.keep_first(limit.count, limit.ties ? std::optional(1U) : std::nullopt);
  }
  static void map(const Row& row, Emitter<R>& out) {
    out.emit({row.text(0), row.integer(1), row.text(2)});
  }
};

/// A line for each group. The key comes last, to show that it lasts.
template <class R>
struct ListGroups : Base<R> {
  static void reduce(Group<R>& group, Output& out) {
    for (const R& record : group) out << record.rank << ':' << record.note << ' ';
    out << '=' << group.key().group << ':' << group.key().note;
    out.end_row();
  }
};

template <class R>
struct ListRecords : Base<R> {
  static void reduce(const R& record, Output& out) {
    out << record.group << ':' << record.note << '\n';
  }
};

/// The greatest note for each group and rank, with the ranks folded into five.
template <class R>
struct GreatestNotes : Base<R> {
  static void map(const Row& row, Emitter<R>& out) {
    out.emit({row.text(0), row.integer(1) % 3, row.text(2)});
  }
  /// Keeps the greatest note, which may be of another size than the one it replaces.
  static void combine(R& into, const R& from) { into.note = std::max(into.note, from.note); }
  static void reduce(Group<R>& group, Output& out) {
    std::map<std::int64_t, std::string> greatest;
    for (const R& record : group)
      greatest[record.rank] = std::max(greatest[record.rank], std::string(record.note));
    for (const auto& [rank, note] : greatest)
      out << group.key().group << rank << ':' << note << '\n';
  }
};

using Groups = std::map<std::string, std::vector<Item>>;

Groups model(const std::vector<Item>& items, Limit limit) {
  Groups groups;
  for (const Item& item : items) groups[item.group].push_back(item);
  for (auto& [name, group] : groups) {
    std::ranges::stable_sort(group, std::greater(), &Item::rank);
    std::size_t kept =
        limit.count == 0 ? group.size() : std::min<std::size_t>(limit.count, group.size());
    while (limit.ties && kept < group.size() && group[kept].rank == group[kept - 1].rank) ++kept;
    group.resize(kept);
  }
  return groups;
}

struct Case {
  explicit Case(Random& random, bool large) {
    const std::size_t rows = large ? 60'000 : random.pick<std::size_t>({0, 1, 30, 2000});
    const auto group_count = random.pick<std::size_t>({1, 3, 200, 1'000'000});
    const auto ranks = random.pick<std::size_t>({2, 1000, std::size_t{1} << 60});
    const std::string prefix = random.pick({"", "a-long-prefix-that-all-the-groups-share"});
    for (std::size_t row = 0; row < rows; ++row) {
      Random name(random.below(group_count));
      items.push_back(
          {prefix + name.text(name.below(12), {"ab\1\2\xff,\"\n", 8}),
           static_cast<std::int64_t>(random.below(ranks) - ranks / 2),
           random.text(random.below(500) == 0 ? 30'000 * random.below(2) : random.below(6),
                       "xyz")});
    }
    if (random.below(4) == 0) std::ranges::stable_sort(items, {}, &Item::group);
    if (random.below(4) == 0) std::ranges::stable_sort(items, {}, &Item::rank);
    for (const Item& item : items) {
      text += '"';
      for (const char byte : item.group) text.append(byte == '"' ? 2 : 1, byte);
      text += fmt::format("\",{},{}\n", item.rank, item.note);
    }
    if (random.below(2) == 0)
      limit = {random.pick<std::uint64_t>({1, 3, 10, 5000}), random.below(2) == 0};
  }

  std::vector<Item> items;
  std::string text;
  Limit limit;
};

template <template <class> class J>
void expect_both_forms(const Case& input, Limit limit, Random& random, const std::string& expected,
                       std::size_t groups, std::int64_t& spilled) {
  J<Declared> declared;
  J<Plain> with_comparators;
  declared.limit = with_comparators.limit = limit;
  for (const Job& job : {Job(declared), Job(with_comparators)}) {
    const Settings settings = random.settings(input.text.size());
    Report report;
    const std::string output = output_of(job, input.text, settings, &report);
    ASSERT_TRUE(output == expected) << describe(settings) << "\n" << in_quotes(output);
    EXPECT_EQ(report.counters["MAP_INPUT_RECORDS"], std::ssize(input.items));
    EXPECT_EQ(report.counters["REDUCE_INPUT_GROUPS"], static_cast<std::int64_t>(groups))
        << describe(settings);
    spilled += report.counters["SPILLED_RECORDS"];
  }
}

class Model : public testing::TestWithParam<std::uint64_t> {};

TEST_P(Model, AgreesWithBothFormsOfJob) {
  Random random(GetParam());
  std::int64_t spilled = 0;
  for (int round = 0; round < 12 || spilled == 0; ++round) {
    SCOPED_TRACE(round);
    ASSERT_LT(round, 60) << "nothing spills";
    const Case input(random, round % 6 == 5);
    std::string by_group;
    std::string by_record;
    std::string combined;
    const Groups groups = model(input.items, input.limit);
    for (const auto& [name, group] : groups) {
      for (const Item& item : group) {
        by_group += fmt::format("{}:{} ", item.rank, item.note);
        by_record += fmt::format("{}:{}\n", name, item.note);
      }
      by_group += fmt::format("={}:{}\n", name, group.front().note);
    }
    std::map<std::pair<std::string, std::int64_t>, std::string> greatest;
    for (const Item& item : input.items) {
      std::string& note = greatest[{item.group, item.rank % 3}];
      note = std::max(note, item.note);
    }
    for (const auto& [key, note] : greatest)
      combined += fmt::format("{}{}:{}\n", key.first, key.second, note);

    expect_both_forms<ListGroups>(input, input.limit, random, by_group, groups.size(), spilled);
    expect_both_forms<ListRecords>(input, input.limit, random, by_record, groups.size(), spilled);
    expect_both_forms<GreatestNotes>(input, {}, random, combined, groups.size(), spilled);
  }
}

TEST_P(Model, PartFilesDependOnlyOnTheInputAndTheCount) {
  Random random(GetParam());
  for (int round = 0; round < 4; ++round) {
    const Case input(random, round == 0);
    ListGroups<Declared> job;
    job.limit = input.limit;
    const std::string whole = output_of(job, input.text);
    const std::uint32_t count = random.pick({2U, 5U, 70U});
    for (const Partitioner partitioner : {Partitioner::hash, Partitioner::range}) {
      std::set<Listing> results;
      for (int repeat = 0; repeat < 3; ++repeat) {
        const Scratch scratch;
        Settings settings = random.settings(input.text.size());
        settings.partitions = count;
        settings.partitioner = partitioner;
        run(job, {Input::memory(input.text)}, Destination::directory(scratch.path("parts")),
            settings);
        results.insert(list_files(scratch.path("parts")));
      }
      ASSERT_EQ(results.size(), 1U);
      ASSERT_EQ(results.begin()->size(), count + 1);
      std::string joined;
      for (const auto& [name, part] : *results.begin()) joined += part;
      EXPECT_EQ(joined.size(), whole.size());
      EXPECT_TRUE(partitioner == Partitioner::hash || joined == whole);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range<std::uint64_t>(1, 5));

}  // namespace
}  // namespace quern::test

// What the job API promises, one feature at a time.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <quern/quern.h>

#include <atomic>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <thread>

#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// Rows of `key,value`, with the values from 0 up.
std::string pairs(int rows, int keys) {
  std::string text;
  for (int row = 0; row < rows; ++row) text += fmt::format("k{},{}\n", row % keys, row);
  return text;
}

Settings with(unsigned threads, std::optional<std::uint32_t> partitions = {}) {
  Settings settings;
  settings.threads = threads;
  settings.partitions = partitions;
  settings.split_size = 200;
  settings.check = false;
  return settings;
}

struct Pair {
  std::string_view key;
  std::int64_t value;
  static constexpr auto order = group_by(&Pair::key);
};

/// Sums each key's values. A test changes it through the hooks.
struct Sums {
  using Record = Pair;
  std::function<void(quern::Setup&)> on_configure;
  std::function<void(std::int64_t)> on_map;
  std::function<void(std::string_view)> on_reduce;

  void configure(quern::Setup& setup) const {
    if (on_configure) on_configure(setup);
  }
  void map(const Row& row, Emitter<Pair>& out) const {
    out.emit({row.text(0), 0});
    out.emit({row.text(0), row.integer(1)});
    out.count(row.integer(1) % 2 == 0 ? "EVEN" : "ODD");
    if (on_map) on_map(row.integer(1));
  }
  void reduce(Group<Pair>& group, Output& out) const {
    if (on_reduce) on_reduce(group.key().key);
    std::int64_t sum = 0;
    for (const Pair& pair : group) sum += pair.value;
    out.row(group.key().key, sum);
    out.count("SUM", sum);
  }
};

TEST(Engine, MapsEachRowOnceAndCounts) {
  std::vector<std::atomic<int>> visits(1000);
  Report report;
  const Sums job{.on_map = [&](std::int64_t row) { ++visits[static_cast<std::size_t>(row)]; }};
  EXPECT_EQ(output_of(job, pairs(1000, 2), with(4, 3), &report), "k0\t249500\nk1\t250000\n");
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  const std::map<std::string, std::int64_t, std::less<>> expected{{"MAP_INPUT_RECORDS", 1000},
                                                                  {"MAP_OUTPUT_RECORDS", 2000},
                                                                  {"REDUCE_INPUT_GROUPS", 2},
                                                                  {"REDUCE_INPUT_RECORDS", 2000},
                                                                  {"REDUCE_OUTPUT_RECORDS", 2},
                                                                  {"SPILLED_RECORDS", 0},
                                                                  {"SPILLED_BYTES", 0},
                                                                  {"BAD_ROWS", 0},
                                                                  {"EVEN", 500},
                                                                  {"ODD", 500},
                                                                  {"SUM", 499500}};
  EXPECT_EQ(report.counters, expected);
  EXPECT_EQ(report.partitions.size(), 3U);
  EXPECT_EQ(std::reduce(report.partitions.begin(), report.partitions.end()), 2000U);
}

struct CombinedSums : Sums {
  static void combine(Pair& into, const Pair& from) { into.value += from.value; }
};

TEST(Engine, CombinesOnTheMapSide) {
  Report report;
  EXPECT_EQ(output_of(CombinedSums{}, pairs(1000, 2), with(1), &report),
            "k0\t249500\nk1\t250000\n");
  EXPECT_EQ(report.counters["REDUCE_INPUT_RECORDS"], 2);
}

template <class Number>
struct Best {
  struct Item {
    std::string group;
    Number number;
    int row;

    static constexpr auto order = group_by(&Item::group).then_by(desc(&Item::number));
  };
  using Record = Item;

  bool prunes = true;
  bool with_ties = false;

  void configure(Setup& setup) const {
    setup.reverse_groups = with_ties;
    if (prunes) setup.keep_first(3, with_ties ? std::optional(1U) : std::nullopt);
  }
  static void map(const Item& item, Emitter<Record>& out) { out.emit(item); }
  void reduce(Group<Record>& group, Output& out) const {
    int count = 0;
    Number last{};
    for (const Item& item : group) {
      if (!prunes && ++count > 3 && !(with_ties && item.number == last)) return;
      last = item.number;
      out.row(item.row);
    }
  }
};

template <class Number>
void expect_pruning_to_change_nothing(Number (*make)(std::int64_t)) {
  Random random(7);
  for (int round = 0; round < 12; ++round) {
    std::vector<typename Best<Number>::Item> items;
    items.reserve(30'000);
    const std::string padding(random.pick({0U, 0U, 13U, 14U}), 'p');
    const auto bits = static_cast<int>(random.pick({6, 12, 40, 55, 62}));
    for (int row = 0; row < 30'000; ++row) {
      const auto number = static_cast<std::int64_t>(random.bits()) >> (63 - bits);
      items.push_back({padding + random.text(random.below(4), {"a\0\1", 3}),
                       make(round % 3 == 0 ? -std::abs(number) : number), row});
    }
    std::array<std::ostringstream, 2> outputs;
    for (const bool prunes : {false, true}) {
      run(Best<Number>{prunes, round % 2 == 0}, {Input::objects(items)},
          Destination::stream(outputs.at(prunes ? 1 : 0)), {.partitions = random.pick({1U, 3U})});
    }
    ASSERT_EQ(outputs[1].str(), outputs[0].str()) << round;
  }
}

TEST(Engine, PrunesAheadOnlyWhatTheLimitWouldDrop) {
  expect_pruning_to_change_nothing<std::int64_t>([](std::int64_t number) { return number; });
  expect_pruning_to_change_nothing<std::uint64_t>(
      [](std::int64_t number) { return static_cast<std::uint64_t>(number); });
  expect_pruning_to_change_nothing<double>(
      [](std::int64_t number) { return static_cast<double>(number) / 3 + 0.0; });
  expect_pruning_to_change_nothing<Decimal>(
      [](std::int64_t number) { return Decimal(number, number % 3 == 0 ? -1 : 0); });
}

TEST(Engine, PrunesManyGroupsAlikeOnAnyThreads) {
  constexpr int kKeys = 40'000;
  const std::string input = pairs(8 * kKeys, kKeys);
  for (const int rows_kept : {2, 8}) {
    std::set<std::string> lines;
    for (int key = 0; key < kKeys; ++key) {
      const int sum = rows_kept * key + kKeys * rows_kept * (rows_kept - 1) / 2;
      lines.insert(fmt::format("k{}\t{}\n", key, sum));
    }
    const std::string expected = fmt::format("{}", fmt::join(lines, ""));
    const Sums job{.on_configure = [=](quern::Setup& setup) {
      setup.keep_first(2 * static_cast<std::uint64_t>(rows_kept));  // a row has two records
    }};
    for (const unsigned threads : {1U, 2U, 3U}) {
      Settings settings = with(threads);
      settings.split_size = 20'000;
      settings.memory = (threads == 2 ? 6 : 64) * kTinyMemory;
      EXPECT_TRUE(output_of(job, input, settings) == expected) << describe(settings);
    }
  }
}

TEST(Engine, PrunesGroupsThatRepeatOnlyAfterLookupsAreGivenUp) {
  struct FirstTwo : Sums {
    static void configure(quern::Setup& setup) { setup.keep_first(2); }
    static void map(const Row& row, Emitter<Pair>& out) { out.emit({row.text(0), row.integer(1)}); }
  };
  constexpr int kKeys = 10'000;
  std::set<std::string> lines;
  for (int key = 0; key < kKeys; ++key)
    lines.insert(fmt::format("k{}\t{}\n", key, 2 * key + kKeys));
  Settings settings = with(1);
  settings.memory = 64 * kTinyMemory;
  EXPECT_TRUE(output_of(FirstTwo{}, pairs(40 * kKeys, kKeys), settings) ==
              fmt::format("{}", fmt::join(lines, "")));
}

TEST(Engine, RefusesANumberThatOneRowOfABatchLacks) {
  struct Reads {
    static void configure(quern::Setup& setup) { setup.table.width = TableShape::kAnyWidth; }
    static void map(const Row& row, Output& out) {
      std::int64_t mantissa = 0;
      int exponent = 0;
      out.row(row.short_number(1, mantissa, exponent) ? mantissa : -1);
    }
  };
  EXPECT_EQ(output_of(Reads{}, "1,1\n2,2\n3,\n4,4\n"), "1\n2\n-1\n4\n");
  EXPECT_THAT(output_of(Reads{}, "1,1\n2,2\n3\n4,4\n"),
              AllOf(StartsWith("error: in:3:"), HasSubstr("ends before it")));
}

TEST(Engine, MergesAFewLongRunsFromDisk) {
  constexpr std::int64_t kRows = 400'000;
  Settings settings = with(3);
  settings.split_size = 20'000;
  settings.memory = 8 * kTinyMemory;
  Report report;
  const std::string output = output_of(Sums{}, pairs(kRows, 1000), settings, &report);
  EXPECT_GT(report.counters["SPILLED_RECORDS"], kRows / 2);
  EXPECT_EQ(report.counters["SUM"], kRows * (kRows - 1) / 2);
  EXPECT_EQ(report.counters["REDUCE_INPUT_GROUPS"], 1000);
  EXPECT_THAT(output, StartsWith("k0\t79800000\nk1\t79800400\nk10\t79804000\n"));
}

TEST(Engine, CutsRangesAtExactRanks) {
  Settings settings = with(2, 4);
  settings.partitioner = Partitioner::range;
  Report report;
  output_of(Sums{}, pairs(20'000, 20'000), settings, &report);
  EXPECT_THAT(report.partitions, ElementsAre(10'000, 10'000, 10'000, 10'000));
}

TEST(Engine, DropsWhatABadRowEmitted) {
  Scratch scratch;
  Settings settings;
  settings.bad_rows = scratch.path("bad");
  const Sums job{.on_map = [](std::int64_t value) {
    if (value == 13) throw BadRow("unlucky");
  }};
  EXPECT_EQ(output_at_every_split(job, "a,1\nb,13\r\nc,\"x\ny\"\na,13\na,2\nd", settings),
            "a\t3\n");
  EXPECT_EQ(scratch.read("bad"), "b,13\nc,\"x\ny\"\na,13\nd\n");
}

struct FirstOfEach : Sums {
  static void reduce(Group<Pair>& group, Output& out) {
    out.row(group.key().key, (*++ ++ ++group.begin()).value);
  }
};

TEST(Engine, LetsAReducerStopEarlyInAGroupLargerThanMemory) {
  Settings settings;
  settings.memory = kTinyMemory;
  EXPECT_EQ(output_of(FirstOfEach{}, pairs(100'000, 2), settings), "k0\t2\nk1\t3\n");
}

struct Squares {
  int rows = 0;
  void map(const Row& row, Output& out) {
    ++rows;
    out.row(row.integer(1), row.integer(1) * row.integer(1));
  }
  void clean_up_map(Output& out) const { out.count("ROWS", rows); }
};

TEST(Engine, KeepsInputOrderInAMapOnlyJob) {
  std::string expected;
  for (int i = 0; i < 5000; ++i) expected += fmt::format("{}\t{}\n", i, i * i);
  Report report;
  EXPECT_EQ(output_of(Squares{}, pairs(5000, 7), with(4), &report), expected);
  EXPECT_EQ(report.counters["ROWS"], 5000);
}

/// Hadoop's idiom for a global top three: each task keeps its own, and writes it when it cleans up.
struct GlobalTop {
  using Record = Pair;
  std::set<std::int64_t, std::greater<>> best;
  bool ready = false;
  std::thread::id thread;
  std::string last_key;

  void keep(std::int64_t value) {
    best.insert(value);
    if (best.size() > 3) best.erase(std::prev(best.end()));
  }
  void set_up_map() { ready = true; }
  void map(const Row& row, Emitter<Pair>& /*out*/) { keep(ready ? row.integer(1) : -1); }
  void clean_up_map(Emitter<Pair>& out) const {
    for (const std::int64_t value : best) out.emit({std::to_string(value), value});
  }
  void set_up_reduce(Output& out) {
    thread = std::this_thread::get_id();
    out << "top:";
  }
  void reduce(Group<Pair>& group, Output& /*out*/) {
    EXPECT_EQ(thread, std::this_thread::get_id());
    EXPECT_LT(std::exchange(last_key, std::string(group.key().key)), group.key().key);
    keep(group.key().value);
  }
  void clean_up_reduce(Output& out) const {
    for (const std::int64_t value : best) out << ' ' << value;
    out.end_row();
  }
};

TEST(Engine, GivesAReducerWithStateOnePartition) {
  EXPECT_EQ(output_of(GlobalTop{}, pairs(5000, 7), with(4)), "top: 4999 4998 4997\n");
  EXPECT_EQ(output_of(GlobalTop{}, "", with(4)), "top:\n");
  EXPECT_EQ(output_of(GlobalTop{}, "", with(4, 3)), "top:top:top:\n\n\n");
}

struct ByValue : Sums {
  static int partition(const Pair& pair, int /*count*/) { return static_cast<int>(pair.value); }
};

TEST(Engine, LetsAJobFixItsPartitionCount) {
  const Sums job{.on_configure = [](quern::Setup& setup) { setup.partitions = 5; }};
  Report report;
  output_of(job, pairs(10, 10), with(2), &report);
  EXPECT_EQ(report.partitions.size(), 5U);
  EXPECT_THAT(output_of(job, "", with(2, 6)), HasSubstr("fixed partition count of 5"));
}

TEST(Engine, RefusesAPartitionOutOfRange) {
  EXPECT_THAT(output_of(ByValue{}, "a,0\nb,3\n", with(2, 3)),
              AllOf(StartsWith("error: in:2:"), HasSubstr("out of range")));
  EXPECT_THAT(output_of(ByValue{}, "a,-1\n", with(2, 1)), HasSubstr("partition -1"));
}

struct Everything {
  enum class Colour : std::int8_t { red = -1, blue = 1 };
  struct Part {
    std::string name;
    std::array<std::int16_t, 2> size;
  };
  Colour colour;
  double weight;
  std::string label;
  std::uint64_t serial;
  std::vector<Part> parts;
  Decimal price;
  static constexpr auto order =
      group_by(desc(&Everything::colour))
          .then_by(&Everything::weight, desc(&Everything::label), &Everything::serial);
};

struct Catalogue {
  using Record = Everything;
  static void map(const Row& row, Emitter<Everything>& out) {
    const std::string label(row.text(2));
    out.emit({static_cast<Everything::Colour>(row.integer(0)),
              row.number(1).value_or(0).to_double(),
              label,
              UINT64_MAX,
              {{label, {1, -2}}, {"", {3, 4}}},
              row.number(3).value_or(0)});
  }
  static void reduce(const Everything& item, Output& out) {
    out.row(static_cast<int>(item.colour), item.weight, item.label, item.serial == UINT64_MAX,
            item.parts.at(0).name, item.parts.at(0).size[1] + item.parts.at(1).size[0], item.price);
  }
};

TEST(Engine, CarriesAndOrdersEveryKindOfField) {
  EXPECT_EQ(output_of(Catalogue{},
                      "-1,0.5,a,1.50\n1,2,a,1\n1,2,ab,-123456789012345678901234.5\n1,-2.5,a,1e3\n"),
            "1\t-2.5\ta\t1\ta\t1\t1000\n1\t2\tab\t1\tab\t1\t-123456789012345678901234."
            "5\n1\t2\ta\t1\ta\t1\t1\n"
            "-1\t0.5\ta\t1\ta\t1\t1.5\n");
}

TEST(Failure, InAMapperReachesTheCallerWithItsPlaceAndStopsTheJob) {
  std::atomic<int> mapped = 0;
  const Sums job{.on_map = [&](std::int64_t row) {
    ++mapped;
    if (row >= 100) throw std::domain_error("too far");
  }};
  const std::string input = pairs(50'000, 7);
  try {
    run(job, {Input::memory(input, "rows.csv")}, Destination::file("/dev/null"), with(4));
    FAIL() << "no exception";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "rows.csv:101: too far");
    EXPECT_EQ(error.position().line, 101U);
    EXPECT_THROW(std::rethrow_if_nested(error), std::domain_error);
  }
  EXPECT_LE(mapped, 104);
}

TEST(Failure, InAReducerReachesTheCallerAndLeavesTheOldOutput) {
  const std::string input = pairs(30'000, 30'000);
  const Sums job{.on_reduce = [](std::string_view key) {
    if (key == "k2") throw std::domain_error("not k2");
  }};
  for (const Settings& settings : {with(4), with(4, 1), with(4, 9)}) {
    Scratch scratch;
    EXPECT_THAT(
        [&] {
          run(job, {Input::memory(input)}, Destination::file(scratch.write("out", "old")),
              settings);
        },
        testing::ThrowsMessage<Error>("not k2"));
    EXPECT_THROW(
        run(job, {Input::memory(input)}, Destination::directory(scratch.path("parts")), settings),
        Error);
    EXPECT_EQ(scratch.files(), (Listing{{"out", "old"}}));
  }
}

TEST(Failure, ByRequestCancelsTheJob) {
  const auto stop = std::make_unique<std::stop_source>();
  Settings settings = with(3);
  settings.stop = stop->get_token();
  const Sums job{.on_map = [&](std::int64_t /*row*/) { stop->request_stop(); }};
  EXPECT_EQ(output_of(job, pairs(1000, 2), settings), "error: the job was cancelled");
}

struct Unordered {
  std::int64_t group;
  std::int64_t value;
};

struct WithComparators {
  using Record = Unordered;
  using Test = bool (*)(Unordered, Unordered);
  Test before = [](Unordered left, Unordered right) { return left.group < right.group; };
  Test together = [](Unordered left, Unordered right) { return left.group == right.group; };
  std::int64_t Unordered::* partition_by = &Unordered::group;

  static void map(const Row& row, Emitter<Unordered>& out) {
    out.emit({row.integer(1) % 7, row.integer(1)});
  }
  [[nodiscard]] bool sorts_before(const Unordered& left, const Unordered& right) const {
    return before(left, right);
  }
  [[nodiscard]] bool same_group(const Unordered& left, const Unordered& right) const {
    return together(left, right);
  }
  [[nodiscard]] int partition(const Unordered& record, int count) const {
    return static_cast<int>(record.*partition_by % count);
  }
  static void reduce(Group<Unordered>& group, Output& out) { out << group.key().group; }
};

std::string checked(const Job& job) {
  Settings settings = with(2, 3);
  settings.check = true;
  return output_of(job, pairs(5000, 1), settings);
}

TEST(CheckingMode, PassesASoundJob) { EXPECT_EQ(checked(WithComparators{}), "0123456"); }

TEST(CheckingMode, NamesABrokenComparator) {
  for (const WithComparators::Test before : std::initializer_list<WithComparators::Test>{
           [](Unordered left, Unordered right) { return left.group <= right.group; },
           [](Unordered left, Unordered right) {
             return left.group < right.group || left.value < right.value;
           },
           [](Unordered left, Unordered right) { return (left.group + 1) % 7 == right.group; }}) {
    EXPECT_THAT(checked(WithComparators{.before = before}), HasSubstr("not a strict weak order"));
    Settings unchecked;
    unchecked.check = false;
    unchecked.memory = kTinyMemory;
    EXPECT_THAT(output_of(WithComparators{.before = before}, pairs(60'000, 1), unchecked),
                testing::Not(StartsWith("error")))
        << "without the check, the order is undefined but the job must end";
  }
}

TEST(CheckingMode, NamesAGroupingThatIsNotAPrefixOfTheSort) {
  const WithComparators job{
      .before = [](Unordered left, Unordered right) { return left.value < right.value; }};
  EXPECT_THAT(checked(job), HasSubstr("not a prefix of the sort"));
}

TEST(CheckingMode, NamesASplitGroup) {
  EXPECT_THAT(checked(WithComparators{.partition_by = &Unordered::value}),
              HasSubstr("splits a group"));
  Settings settings = with(1, 2);
  settings.check = true;
  EXPECT_THAT(output_of(ByValue{}, "a,1\n", settings),
              HasSubstr("splits a group between partitions 0 and 1"));
}

}  // namespace
}  // namespace quern::test

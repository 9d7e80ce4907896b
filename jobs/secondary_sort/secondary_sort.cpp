// Each key's values in order, from rows of `key<TAB>integer`.

#include <quern/quern.h>

#include "jobs.h"

namespace jobs {
namespace {

/// `Value` is an integer, or the same integer as text.
template <class Value>
struct Pair {
  std::string_view key;
  Value value{};

  static constexpr auto order = quern::group_by(&Pair::key).then_by(&Pair::value);
};

template <class Value>
struct SecondarySort {
  using Record = Pair<Value>;

  bool java_partitioner = false;

  void configure(quern::Setup& setup) const {
    setup.table.width = 2;
    if (!java_partitioner) setup.partitioner = quern::Partitioner::hash;
  }

  static void map(const quern::Row& row, quern::Emitter<Record>& out) {
    if constexpr (std::integral<Value>) {
      out.emit({row.text(0), row.integer(1)});
    } else {
      out.emit({row.text(0), std::to_string(row.integer(1))});
    }
  }

  /// Java's `Math.abs(key.hashCode() * 127) % count`, but never negative.
  static int partition(const Record& pair, int count) {
    std::uint32_t hash = 0;
    for (const char16_t unit : quern::to_utf16(pair.key)) hash = hash * 31 + unit;
    return static_cast<int>(std::abs(std::int64_t{static_cast<std::int32_t>(hash * 127)}) % count);
  }

  static void reduce(quern::Group<Record>& group, quern::Output& out) {
    out.cell(group.key().key);
    char separator = '\t';
    for (const Record& pair : group) out << std::exchange(separator, ',') << pair.value;
    out.end_row();
  }
};

}  // namespace

quern::Command secondary_sort() {
  return {
      .name = "secondary-sort",
      .summary = "Each key's values in order, from rows of key<TAB>integer",
      .options = {{"--text-order", "", "Compare the values as text, so that 10 comes before 9"},
                  {"--java-partitioner", "", "Partition by abs(key.hashCode() * 127), as in Java"}},
      .example = "quern secondary-sort --partitions 3 --output-dir sorted pairs.tsv",
      .make_job = [](const quern::Arguments& given) -> quern::Job {
        given.exclude("--java-partitioner", "--partitioner");
        const bool java_partitioner = given.has("--java-partitioner");
        if (given.has("--text-order")) return SecondarySort<std::string_view>{java_partitioner};
        return SecondarySort<std::int64_t>{java_partitioner};
      }};
}

}  // namespace jobs

// Counts, sums and other figures for each group of any table.

#include <quern/quern.h>

#include "aggregate/computation.h"
#include "aggregate/results.h"
#include "aggregate/summary.h"
#include "jobs.h"

namespace jobs {
namespace {

/// Beside its totals, a row may tell one of these about one source. A reducer gets them in this
/// order.
enum class Detail : std::uint8_t { long_number, ranked_value, first, distinct };
constexpr std::size_t kDetails = 4;

/// Something that is known of a group. Facts with equal keys combine.
struct Fact {
  quern::Key group;
  quern::Key detail;  ///< empty for totals; else the kind and source, and then the value
  std::int64_t count = 0;
  std::string_view first;
  quern::List<Summary> summaries;

  static constexpr auto order = quern::group_by(&Fact::group).then_by(&Fact::detail);
};

class Aggregate {
 public:
  using Record = Fact;

  explicit Aggregate(quern::Arguments given) : given_(std::move(given)) {}

  void configure(quern::Setup& setup) {
    const quern::Schema schema(setup);
    group_ = {schema, given_.text("--group").value_or("")};
    computations_ =
        parse_computations(schema, given_.text("--compute").value_or("count"), sources_);
    filter_ = {schema, given_.all("--where")};
    summaries_.resize(sources_.numbers.size());
    setup.output = schema.format();
    if (schema.table().names.empty()) return;
    std::vector<std::string> names;
    for (const quern::Column& column : group_.columns()) names.push_back(column.name());
    for (const Computation& computation : computations_) names.push_back(computation.name);
    setup.header = quern::format_row(names, setup.output);
  }

  void open(const quern::Table& table) {
    group_.open(table);
    sources_.open(table);
    filter_.open(table);
  }

  void map(const quern::Row& row, quern::Emitter<Fact>& out) {
    if (!filter_.passes(row)) return;
    quern::List<Summary> summaries(summaries_);
    std::size_t index = 0;
    for (Sources::Numbers& source : sources_.numbers) {
      // The usual number takes a path with no Decimal to keep in memory.
      std::int64_t mantissa = 0;
      int exponent = 0;
      if (!source.needs_each_value && row.short_number(source.column.place(), mantissa, exponent))
          [[likely]] {
        summaries.set(index, Summary::of(mantissa, exponent, source.usual_exponent));
      } else {
        take_number(row, index, out);
      }
      ++index;
    }
    out.emit({group_.of(row), {}, 1, {}, summaries});
    if (!sources_.firsts.empty() || !sources_.distincts.empty()) emit_texts(row, out);
  }

  /// With no groups there is always one row of results, as in SQL.
  void clean_up_map(quern::Emitter<Fact>& out) {
    for (Summary& summary : summaries_) summary = {};
    if (group_.columns().empty()) out.emit({.summaries = quern::List<Summary>(summaries_)});
  }

  static bool combine(Fact& into, const Fact& from) {
    // All or nothing: the first is tested as it is added, and the others before that.
    for (std::size_t i = 1; i < into.summaries.size(); ++i) {
      if (!into.summaries[i].can_add(from.summaries[i])) return false;
    }
    for (std::size_t i = 0; i < into.summaries.size(); ++i) {
      Summary summary = into.summaries[i];
      const Summary more = from.summaries[i];
      if (!summary.can_add(more)) return false;
      summary.add(more);
      into.summaries.set(i, summary);
    }
    into.count += from.count;
    if (!from.first.empty()) into.first = std::min(into.first, from.first);
    return true;
  }

  void reduce(quern::Group<Fact>& group, quern::Output& out) {
    results_.start(computations_, sources_);
    for (const Fact& fact : group) {
      if (fact.detail.bytes.empty()) results_.add_rows(fact.count);
      for (std::size_t i = 0; i < fact.summaries.size(); ++i)
        results_.add_summary(i, fact.summaries[i]);
      if (!fact.detail.bytes.empty()) take_detail(fact);
    }
    group_.write(group.key().group, out);
    results_.write(out);
    out.end_row();
  }

 private:
  quern::KeyBuilder& start_detail(Detail kind, std::size_t source) {
    return detail_.clear().add(
        static_cast<std::int64_t>(source * kDetails + static_cast<std::size_t>(kind)));
  }

  [[gnu::noinline]] void take_number(const quern::Row& row, std::size_t index,
                                     quern::Emitter<Fact>& out) {
    Sources::Numbers& source = sources_.numbers[index];
    const auto number = source.key ? source.key->number(row) : row.number(source.column.place());
    summaries_[index] = {};
    if (!number) return;
    const auto emit = [&](Detail kind) {
      out.emit({group_.of(row), start_detail(kind, index).add(*number).key(), 1});
    };
    if (number->is_small()) {
      summaries_[index] =
          Summary::of(number->mantissa(), number->exponent(), source.usual_exponent);
    } else {
      emit(Detail::long_number);
    }
    if (source.needs_each_value) emit(Detail::ranked_value);
  }

  [[gnu::noinline]] void emit_texts(const quern::Row& row, quern::Emitter<Fact>& out) {
    const quern::Key group = group_.of(row);
    for (std::size_t source = 0; source < sources_.firsts.size(); ++source) {
      const quern::SortKey& key = sources_.firsts[source];
      if (!key.add_to(first_.clear(), row)) continue;
      first_.add(row.text(key.column().place()));
      out.emit({.group = group,
                .detail = start_detail(Detail::first, source).key(),
                .first = first_.key().bytes});
    }
    for (std::size_t source = 0; source < sources_.distincts.size(); ++source) {
      const std::string_view text = row.text(sources_.distincts[source].place());
      if (!text.empty()) out.emit({group, start_detail(Detail::distinct, source).add(text).key()});
    }
  }

  void take_detail(const Fact& fact) {
    quern::KeyReader detail(fact.detail);
    const auto code = static_cast<std::size_t>(detail.number().mantissa());
    const std::size_t source = code / kDetails;
    switch (static_cast<Detail>(code % kDetails)) {
      case Detail::long_number:
        return results_.add_long_number(source, detail.number(), fact.count);
      case Detail::ranked_value:
        return results_.add_ranked_value(source, detail.number(), fact.count);
      case Detail::first:
        return results_.add_first(source, fact.first);
      case Detail::distinct:
        return results_.add_distinct(source, detail.text());
    }
  }

  quern::Arguments given_;
  quern::GroupKey group_;
  quern::Filter filter_;
  Sources sources_;
  std::vector<Computation> computations_;

  std::vector<Summary> summaries_;
  quern::KeyBuilder detail_;
  quern::KeyBuilder first_;
  Results results_;
};

}  // namespace

quern::Command aggregate() {
  return {
      .name = "aggregate",
      .summary = "Counts, sums, means, extremes and percentiles for each group of a table",
      .options = {group_option(),
                  {"--compute", "LIST",
                   "With commas: count (the default), sum:C, mean:C, min:KEY, max:KEY, median:C, "
                   "p95:C, distinct:C"},
                  where_option()},
      .example = "quern aggregate --group region --compute count,sum:amount,p95:amount sales.csv",
      .make_job = [](const quern::Arguments& given) -> quern::Job { return Aggregate(given); }};
}

}  // namespace jobs

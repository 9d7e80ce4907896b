#include "aggregate/results.h"

namespace jobs {

using Kind = Computation::Kind;

void Results::start(const std::vector<Computation>& computations, const Sources& sources) {
  computations_ = &computations;
  rows_ = 0;
  numbers_.assign(sources.numbers.size(), {});
  percentiles_.resize(computations.size());
  firsts_.assign(sources.firsts.size(), {});
  distincts_.assign(sources.distincts.size(), {});
}

void Results::add_summary(std::size_t source, const Summary& summary) {
  if (summary.count == 0) return;
  add_numbers(source, {summary.count, summary.value_of(summary.sum), summary.value_of(summary.min),
                       summary.value_of(summary.max)});
}

void Results::add_long_number(std::size_t source, const quern::Decimal& number,
                              std::int64_t count) {
  add_numbers(source, {count, number * count, number, number});
}

void Results::add_numbers(std::size_t source, const Numbers& more) {
  Numbers& numbers = numbers_[source];
  if (numbers.count == 0 || more.min < numbers.min) numbers.min = more.min;
  if (numbers.count == 0 || more.max > numbers.max) numbers.max = more.max;
  numbers.sum += more.sum;
  numbers.count += more.count;
}

/// As SQL's percentile_cont: between the two values around a rank that need not be whole.
void Results::add_ranked_value(std::size_t source, const quern::Decimal& number,
                               std::int64_t count) {
  Numbers& numbers = numbers_[source];
  const std::int64_t begin = std::exchange(numbers.ranked, numbers.ranked + count);
  const auto holds = [&](std::int64_t rank) { return rank >= begin && rank < numbers.ranked; };
  for (std::size_t index = 0; index < computations_->size(); ++index) {
    const Computation& computation = (*computations_)[index];
    if (computation.kind != Kind::percentile || computation.source != source) continue;
    Percentile& percentile = percentiles_[index];
    if (begin == 0) {
      const quern::Decimal rank = computation.fraction * (numbers.count - 1);
      percentile.low_rank = (rank - quern::Decimal(5, -1)).divided_and_rounded(1).mantissa();
      percentile.weight = rank - percentile.low_rank;
    }
    if (holds(percentile.low_rank)) percentile.value = number;
    if (holds(percentile.low_rank + 1))
      percentile.value += (number - percentile.value) * percentile.weight;
  }
}

void Results::add_first(std::size_t source, std::string_view candidate) {
  if (firsts_[source].empty() || candidate < firsts_[source]) firsts_[source] = candidate;
}

void Results::add_distinct(std::size_t source, std::string_view text) {
  if (text == distincts_[source].last) return;
  distincts_[source].last = text;
  ++distincts_[source].count;
}

void Results::write(quern::Output& out) const {
  for (std::size_t index = 0; index < computations_->size(); ++index) {
    const Computation& computation = (*computations_)[index];
    if (computation.kind == Kind::count) {
      out.cell(rows_);
    } else if (computation.kind == Kind::distinct) {
      out.cell(distincts_[computation.source].count);
    } else if (computation.kind != Kind::first) {
      write_number(index, out);
    } else if (const std::string& first = firsts_[computation.source]; first.empty()) {
      out.next_cell();
    } else {
      quern::KeyReader reader = quern::KeyReader::of_copy(first);
      reader.skip();
      out.cell(reader.text());
    }
  }
}

void Results::write_number(std::size_t index, quern::Output& out) const {
  const Computation& computation = (*computations_)[index];
  const Numbers& numbers = numbers_[computation.source];
  const auto write = [&](const quern::Decimal& number) {
    out.cell(quern::Fixed{number, 0, computation.mark});
  };
  if (numbers.count == 0) {
    out.next_cell();
  } else if (computation.kind == Kind::mean) {
    out.cell(numbers.sum.to_double(numbers.count), computation.mark);
  } else if (computation.kind == Kind::sum) {
    write(numbers.sum);
  } else if (computation.kind == Kind::percentile) {
    write(percentiles_[index].value);
  } else {
    write(computation.kind == Kind::min ? numbers.min : numbers.max);
  }
}

}  // namespace jobs

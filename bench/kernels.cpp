// The engine's inner loops, each alone and on one thread, for every instruction set of this CPU.

#include "input/kernels.h"

#include <benchmark/benchmark.h>
#include <quern/detail/key_codec.h>

#include <string>
#include <vector>

#include "input/scalar_reader.h"
#include "input/scanner.h"
#include "shapes.h"
#include "shuffle/key_sorter.h"
#include "shuffle/key_table.h"

namespace quern::bench {
namespace {

constexpr std::uint64_t kRows = 5000;

/// Padded with zeros, as a split is.
detail::Buffer<char> sample(std::string_view shape, std::uint64_t rows,
                            const ShapeOptions& options = {}) {
  detail::Buffer<char> text;
  generate(shape, rows, options, [&](std::string_view piece) { text.append(piece); });
  std::fill_n(text.end(), detail::kPadding, '\0');
  return text;
}

void count_items(benchmark::State& state, std::size_t items) {
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
}

void index_all(input::Scanner& scanner, std::string_view text) {
  scanner.scan(text, {});
  scanner.pass_through(input::CellState::start);
  scanner.hide_quoted();
  scanner.index(0, scanner.row_end_before(static_cast<std::uint32_t>(text.size())));
}

void find_cells(benchmark::State& state, std::string_view shape) {
  const detail::Buffer<char> text = sample(shape, kRows);
  input::Scanner scanner;
  while (state.KeepRunning()) index_all(scanner, text.view());
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

template <class Read>
void read_scores(benchmark::State& state, const ShapeOptions& options, Read read) {
  const detail::Buffer<char> text = sample("scores", kRows, options);
  input::Scanner scanner;
  index_all(scanner, text.view());
  const Table table;
  detail::RowContext context(table);
  context.set_rows({text.data(), 0, scanner.cell_ends().data(), scanner.row_ends()});
  while (state.KeepRunning()) read(context);
  count_items(state, kRows);
}

void sum_cells(benchmark::State& state, const ShapeOptions& options) {
  read_scores(state, options, [](detail::RowContext& context) { context.sum_rows(2); });
}

void read_column(benchmark::State& state) {
  std::vector<detail::ShortNumber> numbers(kRows + input::kMostLanes);
  read_scores(state, {{"decimals", 1}}, [&](detail::RowContext& context) {
    input::kernels().read_column(context, 2, numbers.data());
  });
}

/// The first cell of each row of pairs, as an encoded key.
struct Keys {
  Keys(std::uint64_t rows, std::uint64_t distinct) {
    const detail::Buffer<char> text = sample("pairs", rows, {{"keys", distinct}});
    bytes.reserve(2 * text.size());
    for (input::ScalarRow row; row.next < text.size();) {
      input::read_row(text.view(), row.next, {'\t'}, row);
      char* const start = bytes.end();
      bytes.set_end(detail::KeyCodec<std::string_view>::put(start, row.cell(text.view(), 0),
                                                            detail::kAscending));
      const auto size = static_cast<std::uint32_t>(bytes.end() - start);
      entries.push_back({static_cast<std::uint32_t>(start - bytes.data()), size, 0, 0});
      records.push_back({start, size, 0});
    }
  }

  detail::Buffer<char> bytes;
  std::vector<detail::BatchEntry> entries;
  std::vector<detail::RecordView> records;
};

void sort_keys(benchmark::State& state) {
  const Keys keys(20'000, 100'000);
  shuffle::KeySorter sorter;
  detail::Buffer<detail::RecordView> sorted;
  while (state.KeepRunning()) sorter.sort(keys.records, sorted);
  count_items(state, keys.records.size());
}

void look_up_keys(benchmark::State& state) {
  const Keys keys(1'000'000, static_cast<std::uint64_t>(state.range(0)));
  shuffle::KeyTable<std::uint32_t> table;
  constexpr std::size_t kBatch = 500;
  for (std::size_t at = 0; state.KeepRunning(); at = (at + kBatch) % keys.entries.size()) {
    table.find_all(
        std::span(keys.entries).subspan(at, kBatch),
        [&](const detail::BatchEntry& entry) {
          return keys.bytes.view().substr(entry.offset, entry.group_size);
        },
        [](std::uint32_t) {},
        [](const detail::BatchEntry&, std::uint32_t, std::uint32_t& count, bool) { ++count; });
  }
  count_items(state, kBatch);
}
BENCHMARK(look_up_keys)->Arg(1000)->Arg(100'000)->Arg(1'000'000);

void register_for(const std::string& simd) {
  const auto add = [&](const std::string& name, auto run) {
    benchmark::RegisterBenchmark((name + "/" + simd).c_str(), [simd, run](benchmark::State& state) {
      input::limit_instruction_set(simd);
      run(state);
    });
  };
  add("find_cells/plain", [](auto& state) { find_cells(state, "scores"); });
  add("find_cells/quoted", [](auto& state) { find_cells(state, "reviews"); });
  if (simd != "SCALAR") {  // which leaves sums to the number parser
    add("sum_cells/whole", [](auto& state) { sum_cells(state, {}); });
    add("sum_cells/decimal", [](auto& state) { sum_cells(state, {{"decimals", 1}}); });
    add("sum_cells/quoted", [](auto& state) { sum_cells(state, {{"quoted", 1}}); });
  }
  add("read_column", read_column);
  add("sort_keys", sort_keys);
}

}  // namespace
}  // namespace quern::bench

int main(int argc, char** argv) {
  for (const std::string& simd : quern::input::instruction_sets()) quern::bench::register_for(simd);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

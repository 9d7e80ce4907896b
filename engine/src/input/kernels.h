#pragma once

#include <quern/detail/row_context.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/dialect.h"

namespace quern::input {

/// One bit for each of 64 bytes of text.
struct Masks {
  std::uint64_t delimiters;
  std::uint64_t line_ends;  ///< CR, and LF unless it follows CR
  std::uint64_t quotes;
  std::uint64_t edges;  ///< what a well-placed quote stands beside: delimiters, CR, LF and quotes
};

struct Census {
  std::uint64_t line_ends = 0;
  bool has_quotes = false;
};

struct IndexSize {
  std::size_t cells = 0;
  std::size_t rows = 0;
};

inline constexpr std::size_t kMostLanes = 8;

/// The SIMD code, compiled for each instruction set. All read up to 64 bytes past their text.
struct Kernels {
  /// Fills one `Masks` for each 64 bytes.
  Census (*classify)(const char* text, std::span<Masks> masks, Dialect dialect);
  /// Lists where the cells between bytes `begin` and `end` end and, for each row, how many cells
  /// precede its end. Writes up to 80 entries too many to each list.
  IndexSize (*index)(const char* text, const Masks* masks, std::uint32_t begin, std::uint32_t end,
                     std::uint32_t* cell_ends, std::uint32_t* row_ends, bool short_rows);
  /// For each row of `context`, adds the cells from `first_column` on, if they are plain numbers.
  void (*sum_rows)(const detail::RowContext& context, std::size_t first_column,
                   detail::SmallSum* sums);
  /// Reads one cell of each row of `context`. Writes up to `kMostLanes` numbers too many.
  void (*read_column)(detail::RowContext& context, std::size_t column,
                      detail::ShortNumber* numbers);
};

/// The kernels for the best instruction set that the CPU has and that is allowed.
[[nodiscard]] Kernels kernels();

/// The instruction sets that this CPU can run, best first.
[[nodiscard]] std::vector<std::string> instruction_sets();
/// Allows nothing better than one of those, in the whole process. For tests and benchmarks.
void limit_instruction_set(std::string_view name);

}  // namespace quern::input

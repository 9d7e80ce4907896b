#pragma once

#include <quern/quern.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

namespace jobs {

/// The best few values that this mapper has emitted for each group, so that it need not encode the
/// many rows that are behind them all. The engine judges the rest.
class Leaders {
 public:
  Leaders() = default;
  /// It does nothing unless the order is one number, and `count` is small.
  Leaders(quern::Setup& setup, const quern::GroupKey& groups, std::span<const quern::SortKey> keys,
          std::uint64_t count) {
    constexpr std::uint64_t kMostLeaders = 16;
    if (keys.size() != 1 || keys.front().type() != quern::SortKey::Type::number ||
        count > kMostLeaders)
      return;
    column_ = keys.front().column();
    sign_ = keys.front().direction() == quern::Direction::ascending ? 1 : -1;
    best_ = {setup, groups, count};
  }

  void open(const quern::Table& table) {
    if (sign_ == 0) return;
    width_ = table.width;
    column_.open(table);
    best_.open(table);
  }

  /// Calls `emit()`, which may refuse the row, or returns false if enough of its group are ahead.
  template <class Emit>
  [[gnu::always_inline]] bool emit_unless_behind(const quern::Row& row, Emit emit) {
    const std::optional<double> rank = rank_of(row);
    if (!rank) {
      emit();
      return true;
    }
    const auto leaders = best_.of(row);
    if (*rank > leaders.states.back().rank) return false;
    emit();
    if (!leaders.is_kept) return true;
    double displaced = *rank + std::abs(*rank) * 0x1p-48;  // above any rounding of an equal value
    for (Leader& leader : leaders.states) {                // with no branch to mispredict
      const double held = leader.rank;
      leader.rank = std::min(held, displaced);
      displaced = std::max(held, displaced);
    }
    return true;
  }

 private:
  struct Leader {
    double rank = std::numeric_limits<double>::infinity();
  };

  /// The value, within three roundings. The lowest is best.
  [[nodiscard, gnu::always_inline]] std::optional<double> rank_of(const quern::Row& row) const {
    // A division would delay the branch on the rank, which is often mispredicted.
    static constexpr std::array kScales{1e0,  1e-1, 1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                                        1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15};
    std::int64_t mantissa = 0;
    int exponent = 0;
    if (sign_ == 0 || row.size() != width_ ||
        !row.short_number(column_.place(), mantissa, exponent))
      return std::nullopt;
    return static_cast<double>(sign_ * mantissa) * kScales[static_cast<std::size_t>(-exponent)];
  }

  quern::Column column_;
  std::int64_t sign_ = 0;
  std::size_t width_ = 0;
  quern::Subtotals<Leader> best_;
};

}  // namespace jobs

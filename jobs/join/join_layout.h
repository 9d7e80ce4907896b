#pragma once

#include <quern/quern.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace jobs {

inline constexpr std::size_t kLeft = 0;
inline constexpr std::size_t kRight = 1;

/// The keys of a join's two inputs, and how a row of each makes one row of the output.
///
/// An output row is stretches of cells that come from each side in turn. A row's *half* holds its
/// side's stretches: each but the last after its size, so that usually it is plain text.
class JoinLayout {
 public:
  JoinLayout() = default;
  /// Also sets the output's header.
  JoinLayout(quern::Setup& setup, std::string_view on, const std::optional<std::string>& select);

  void open(const quern::Table& table);
  [[nodiscard]] quern::GroupKey& key(std::size_t side) { return sides_.at(side).key; }
  /// Lasts until the next call, and no longer than `row`.
  [[nodiscard]] std::string_view half_of(const quern::Row& row);

  void write(std::string_view left, std::string_view right, quern::Output& out) const;
  /// With empty cells on the right.
  void write_unmatched(std::string_view left, quern::Output& out) const {
    write(left, no_match_, out);
  }

 private:
  struct Side {
    quern::GroupKey key;
    std::vector<quern::Selection> stretches;
    std::size_t width = 0;
  };

  std::array<Side, 2> sides_;
  std::vector<std::size_t> stretch_sides_;
  quern::OutputFormat format_;
  bool selects_ = false;
  std::string no_match_;
  std::string half_;
};

}  // namespace jobs

#include <quern/spool.h>

#include <optional>
#include <vector>

#include "shuffle/run_writer.h"

namespace quern {

/// What overflows is kept as runs of records with no key, for their checksummed blocks.
struct Spool::Contents {
  struct Overflow {
    explicit Overflow(const std::string& temp_dir) : store(0, temp_dir) {}

    shuffle::Rules rules;
    shuffle::RunStore store;
    shuffle::RunWriter writer{rules, store};
    std::vector<shuffle::Extent> extents;
  };

  detail::Buffer<char> held;  // each text after its size
  std::optional<Overflow> overflow;
};

namespace {

void visit_texts(std::string_view held, const std::function<void(std::string_view)>& visit) {
  for (const char* at = held.begin(); at != held.end();) visit(shuffle::take_group(at));
}

}  // namespace

Spool::Spool() = default;
Spool::Spool(std::size_t memory, std::string temp_dir)
    : memory_(memory), temp_dir_(std::move(temp_dir)) {}
Spool::Spool(const Spool& other) : Spool(other.memory_, other.temp_dir_) {}
Spool::~Spool() = default;

Spool& Spool::operator=(const Spool& other) {
  if (this == &other) return *this;
  clear();
  memory_ = other.memory_;
  temp_dir_ = other.temp_dir_;
  return *this;
}

void Spool::clear() {
  if (std::exchange(empty_, true)) return;
  contents_->held.clear();
  contents_->overflow.reset();
}

void Spool::add(std::string_view text) {
  if (!contents_) contents_ = std::make_unique<Contents>();
  auto& [held, overflow] = *contents_;
  // A third each for the texts, their copy on the way out, and one that is read back.
  if (!held.empty() && held.size() + text.size() > memory_ / 3) {
    if (!overflow) overflow.emplace(temp_dir_);
    const detail::RecordView all{held.data(), 0, static_cast<std::uint32_t>(held.size())};
    overflow->writer.add(held.view().substr(0, 0), {&all, 1});
    for (const shuffle::Extent& extent : overflow->writer.finish().extents)
      overflow->extents.push_back(extent);
    held.clear();
  }
  held.set_end(detail::ValueCodec<std::string_view>::put(
      held.room(detail::kMaxVarintSize + text.size()), text));
  empty_ = false;
}

void Spool::for_each(const std::function<void(std::string_view)>& visit) {
  if (empty_) return;
  if (const std::optional<Contents::Overflow>& overflow = contents_->overflow) {
    for (const shuffle::Extent& extent : overflow->extents) {
      const shuffle::Block block = overflow->store.get(extent, 0);
      visit_texts({block.last().record.value(), block.last().record.value_size}, visit);
    }
  }
  visit_texts(contents_->held.view(), visit);
}

}  // namespace quern

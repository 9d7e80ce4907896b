#pragma once

#include <quern/detail/job_traits.h>
#include <quern/detail/program.h>
#include <quern/detail/typed_tasks.h>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace quern::detail {

template <class J>
class TypedProgram final : public Program {
  using Record = RecordOf<J>;
  using Codec = RecordCodec<Record>;

 public:
  explicit TypedProgram(J job) : job_(std::move(job)) {}

  [[nodiscard]] std::unique_ptr<Program> clone() const override {
    return std::make_unique<TypedProgram>(job_);
  }
  [[nodiscard]] Traits traits() const override {
    return {.reads_lines = !Maps<J, Row>,
            .map_only = !Shuffles<J>,
            .comparators = HasComparators<J>,
            .key_is_whole_record = Codec::kKeyIsWholeRecord,
            .own_partitioner = HasPartitioner<J>,
            .combines = NamesCombiner<J>,
            .reduces_each_record = ReducesEachRecord<J>,
            .reducer_has_state = NamesReduceSetUp<J> || NamesReduceCleanUp<J>,
            .record_size = sizeof(Record)};
  }
  void configure([[maybe_unused]] Setup& setup) override {
    if constexpr (requires { &J::configure; }) job_.configure(setup);
  }

  [[nodiscard]] std::unique_ptr<Mapper> make_mapper(Outbox& outbox, const RecordFormat& records,
                                                    OutputFormat text) const override {
    return std::make_unique<TypedMapper<J>>(job_, outbox, records, text);
  }
  [[nodiscard]] std::unique_ptr<Reducer> make_reducer(const RecordFormat& records) const override {
    return std::make_unique<TypedReducer<J>>(job_, records);
  }

  [[nodiscard]] std::size_t size_of_fields(const char* key, std::size_t count) const override {
    return Codec::size_of_fields(key, count);
  }

  [[nodiscard, gnu::flatten]] std::size_t combine(
      [[maybe_unused]] std::span<CombineStep> steps) const override {
    std::size_t refused = 0;
    if constexpr (NamesCombiner<J> && !HasComparators<J>) {
      Buffer<char> result;
      for (const CombineStep& step : steps) {
        Record into{};
        Record from{};
        Codec::take_value(step.into, into);
        Codec::take_value(step.from, from);
        if (!merge(into, from) || !replace_value(step, into, result)) [[unlikely]]
          steps[refused++] = step;
      }
    }
    return refused;
  }

  [[nodiscard]] bool sorts_before(RecordView left, RecordView right) const override {
    return before(decode(left), decode(right));
  }
  [[nodiscard]] bool same_group(RecordView left, RecordView right) const override {
    return together(decode(left), decode(right));
  }

  void stable_sort([[maybe_unused]] std::span<RecordView> records) const override {
    if constexpr (HasComparators<J>) {
      using Item = std::pair<Record, RecordView>;
      std::vector<Item> items;
      items.reserve(records.size());
      for (const RecordView view : records) items.emplace_back(decode(view), view);
      // A merge sort also stays inside its array when the comparator is broken.
      std::stable_sort(items.begin(), items.end(), [this](const Item& left, const Item& right) {
        return before(left.first, right.first);
      });
      for (std::size_t i = 0; i < items.size(); ++i) records[i] = items[i].second;
    }
  }

  [[nodiscard]] std::size_t group_size(std::span<const RecordView> records) const override {
    const Record first = decode(records.front());
    std::size_t size = 1;
    while (size < records.size() && together(first, decode(records[size]))) ++size;
    return size;
  }

  void fold([[maybe_unused]] std::span<const RecordView> records,
            [[maybe_unused]] Buffer<RecordView>& folded,
            [[maybe_unused]] Arena& scratch) const override {
    if constexpr (NamesCombiner<J> && HasComparators<J>) {
      for (std::size_t next = 0; next < records.size();) {
        const RecordView first = records[next];
        Record into = decode(first);
        while (++next < records.size()) {
          const Record from = decode(records[next]);
          if (before(into, from) || !merge(into, from)) break;
        }
        char* const key = scratch.allocate(first.key_size + Codec::max_size(into));
        char* const value = copy_text(key, first.key_bytes());
        folded.push_back({key, first.key_size,
                          static_cast<std::uint32_t>(Codec::put_value(value, into) - value)});
      }
    }
  }

 private:
  static Record decode(RecordView view) {
    Record record{};
    Codec::take_value(view.value(), record);
    return record;
  }

  [[nodiscard]] bool before([[maybe_unused]] const Record& left,
                            [[maybe_unused]] const Record& right) const {
    if constexpr (HasComparators<J>) return job_.sorts_before(left, right);
    return false;
  }
  [[nodiscard]] bool together([[maybe_unused]] const Record& left,
                              [[maybe_unused]] const Record& right) const {
    if constexpr (HasComparators<J>) return job_.same_group(left, right);
    return false;
  }

  bool merge(Record& into, const Record& from) const {
    static_assert(CombinesValue<J, Record>,
                  "A combiner is `void combine(Record& into, const Record& from) const`. It may "
                  "return a bool instead, which is false if it left `into` as it was.");
    const auto combine = [&] { return job_.combine(into, from); };
    if constexpr (std::is_void_v<decltype(combine())>) {
      combine();
      return true;
    } else {
      return combine();
    }
  }

  /// Fails if the new value has another size than the old.
  static bool replace_value(const CombineStep& step, const Record& record, Buffer<char>& scratch) {
    if (Codec::update_value(step.into, record)) return true;
    char* const value = scratch.room(Codec::max_size(record));
    const std::string_view bytes(value, Codec::put_value(value, record));
    if (bytes.size() != step.into_size) return false;
    copy_text(step.into, bytes);
    return true;
  }

  J job_;
};

}  // namespace quern::detail

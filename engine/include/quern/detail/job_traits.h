#pragma once

#include <quern/detail/record_codec.h>
#include <quern/emitter.h>
#include <quern/group.h>
#include <quern/output.h>
#include <quern/row.h>

#include <concepts>
#include <cstdint>

// Which of the members that job.h describes a job has.

namespace quern::detail {

template <class J>
concept Shuffles = requires { typename J::Record; };

struct NoRecord {
  char unused;
};

template <class J>
struct JobTypes {
  using Record = NoRecord;
  using MapOutput = Output;
};
template <Shuffles J>
struct JobTypes<J> {
  using Record = typename J::Record;
  using MapOutput = Emitter<Record>;
};
template <class J>
using RecordOf = typename JobTypes<J>::Record;
template <class J>
using MapOutputOf = typename JobTypes<J>::MapOutput;

template <class J, class Input>
concept Maps = requires(J job, const Input& input, MapOutputOf<J>& out) { job.map(input, out); };

template <class J>
concept ReducesGroups =
    requires(J job, Group<RecordOf<J>>& group, Output& out) { job.reduce(group, out); };
template <class J>
concept ReducesEachRecord = !ReducesGroups<J> && requires(J job, const RecordOf<J>& record,
                                                          Output& out) { job.reduce(record, out); };

template <class J>
concept HasComparators = requires(const J job, const RecordOf<J>& record) {
  { job.sorts_before(record, record) } -> std::same_as<bool>;
  { job.same_group(record, record) } -> std::same_as<bool>;
};
template <class J>
concept HasPartitioner = requires(const J job, const RecordOf<J>& record, int count) {
  { job.partition(record, count) } -> std::integral;
};

template <class J, class Value>
concept CombinesValue =
    requires(const J job, Value& into, const Value& from) { job.combine(into, from); };

// A member with a known name and the wrong signature must be an error, not silently unused.
template <class J>
concept NamesPartitioner = requires { &J::partition; };
template <class J>
concept NamesCombiner = requires { &J::combine; };
template <class J>
concept NamesReduceSetUp = requires { &J::set_up_reduce; };
template <class J>
concept NamesReduceCleanUp = requires { &J::clean_up_reduce; };

/// Reports the first mistake in a job's types, and returns whether there is none.
template <class J>
constexpr bool check_job() {
  using Record = RecordOf<J>;
  constexpr bool kCopies = std::copy_constructible<J>;
  constexpr bool kMaps = Maps<J, Row> || Maps<J, Line>;
  constexpr bool kReduces = !Shuffles<J> || ReducesGroups<J> || ReducesEachRecord<J>;
  constexpr bool kOrders = !Shuffles<J> || DeclaresOrder<Record> != HasComparators<J>;
  constexpr bool kPartitions = !NamesPartitioner<J> || HasPartitioner<J>;
  static_assert(kCopies, "A job must be copyable: each task gets a copy of its own.");
  static_assert(
      kMaps,
      "A job needs map(const quern::Row&, quern::Emitter<Record>&), with `using Record = "
      "...`. It may take a quern::Line instead; with no Record, it takes a quern::Output&.");
  static_assert(kReduces,
                "A job with a Record needs reduce(quern::Group<Record>&, quern::Output&), or "
                "reduce(const Record&, quern::Output&) if it treats each record alone.");
  static_assert(
      kOrders,
      "Either the Record declares `static constexpr auto order = quern::group_by(...)`, or "
      "the job has both bool sorts_before(a, b) const and bool same_group(a, b) const.");
  static_assert(kPartitions, "A partitioner is `int partition(const Record&, int count) const`.");
  return kCopies && kMaps && kReduces && kOrders && kPartitions;
}

}  // namespace quern::detail

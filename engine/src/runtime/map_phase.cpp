#include "runtime/map_phase.h"

#include <deque>
#include <mutex>
#include <optional>

#include "input/item_splitter.h"
#include "input/record_reader.h"
#include "input/relay.h"
#include "input/splitter.h"
#include "output/ordered_writer.h"
#include "runtime/partition_outputs.h"
#include "runtime/shuffle_outbox.h"

namespace quern::runtime {
namespace {

/// Counts as the split of what mappers emit when they clean up.
constexpr std::uint64_t kAfterInput = std::uint64_t{1} << 62;

class MapPhase {
 public:
  MapPhase(const Context& job, input::InputSet& inputs, const os::StagedFile* bad_rows)
      : job_(job),
        plan_(job.plan),
        splitter_(inputs, plan_.reading, plan_.split_size, job.trace),
        items_(inputs,
               {plan_.program.get(), plan_.split_size, plan_.memory.row_limit, plan_.temp_dir}),
        relay_(plan_.memory.row_limit),
        checker_(plan_.rules),
        text_([&job](std::string_view text) { job.target.write(text); },
              std::min(plan_.memory.share / 2, plan_.memory.workers * output::kAmpleWaitingText)),
        sets_bad_rows_aside_(bad_rows != nullptr),
        bad_rows_([bad_rows](std::string_view rows) { bad_rows->write(rows); },
                  plan_.memory.share / 16) {
    // Starting threads would take longer than a small input does.
    const bool small = !plan_.traits.own_format &&
                       inputs.total_bytes().value_or(UINT64_MAX) <= plan_.split_size / 4;
    const unsigned workers = small ? 1 : plan_.memory.workers;
    if (workers > 1 && plan_.rules.prunes()) exchange_.emplace(workers);
    for (unsigned i = 0; i < workers; ++i) workers_.emplace_back(*this);
  }

  std::vector<shuffle::Run> run() {
    const auto count = static_cast<unsigned>(workers_.size());
    std::vector<std::vector<shuffle::Run>> runs(count);
    const auto release = [this](std::uint64_t split) {
      relay_.abandon(split);
      text_.abandon();
      bad_rows_.abandon();
    };
    job_.in_parallel(
        count, [&](unsigned index, std::uint64_t& task) { runs[index] = work(index, task); },
        release);
    if (plan_.check) checker_.check();
    return join_runs(std::move(runs));
  }

 private:
  struct Worker {
    explicit Worker(MapPhase& phase)
        : records(phase.job_, phase.plan_.rules,
                  phase.plan_.memory.for_records(phase.plan_.split_size),
                  phase.plan_.check ? &phase.checker_ : nullptr,
                  phase.exchange_ ? &*phase.exchange_ : nullptr),
          text(phase.text_),
          bad_rows(phase.bad_rows_),
          parts(phase.plan_.part_per_split ? part_files(phase.job_)->open(0) : nullptr) {}

    /// Runs `use` with the sole use of `records`, which an exception leaves unfit for more.
    template <class Use>
    void exclusively(Use use) {
      const std::lock_guard lock(busy);
      if (std::exchange(unfit, true)) throw Abandoned{};
      use();
      unfit = false;
    }

    std::mutex busy;
    bool unfit = false;
    ShuffleOutbox records;
    output::OrderedOutbox text;
    output::OrderedOutbox bad_rows;
    std::unique_ptr<PartitionOutbox> parts;  // in place of `text`, if each split has a part
  };

  std::vector<shuffle::Run> work(unsigned index, std::uint64_t& task) {
    Worker& worker = workers_[index];
    const bool map_only = plan_.traits.map_only;
    const bool reads_text = plan_.traits.item == nullptr;
    detail::Outbox& outbox = outbox_of(worker);
    const auto mapper = plan_.program->make_mapper(outbox, plan_.records, plan_.text);
    mapper->set_up();
    const std::uint64_t records_read =
        reads_text ? map_text(worker, *mapper, task) : map_items(worker, *mapper, task);

    task = kAfterInput;
    outbox.task = {job_.cancellation, task, 0};
    outbox.task.check();
    const Trace::Span span(job_.trace, Trace::Kind::task, "finish map", index);
    std::vector<shuffle::Run> runs;
    worker.exclusively([&] {
      if (map_only) worker.text.begin(reads_text ? splitter_.take_number() : items_.take_number());
      worker.records.expect_distinct_keys();
      mapper->clean_up(kAfterInput + index);
      if (map_only) worker.text.finish();
      runs = worker.records.take_runs();
    });
    job_.monitor.count("MAP_INPUT_RECORDS", records_read);
    job_.monitor.count("MAP_OUTPUT_RECORDS", outbox.records);
    job_.monitor.count("BAD_ROWS", worker.bad_rows.records);
    job_.monitor.count(outbox.counters);
    return runs;
  }

  detail::Outbox& outbox_of(Worker& worker) const {
    if (worker.parts) return *worker.parts;
    return plan_.traits.map_only ? static_cast<detail::Outbox&>(worker.text) : worker.records;
  }

  const Task& begin_split(Worker& worker, std::uint64_t split) const {
    const Task& task =
        outbox_of(worker).task = {job_.cancellation, split, plan_.records.first_split + split};
    task.check();
    return task;
  }

  // These map splits until there are none left, and return how many records they read.
  std::uint64_t map_items(Worker& worker, detail::Mapper& mapper, std::uint64_t& task) {
    std::uint64_t items = 0;
    for (input::ItemSplit split; items_.next(split, task);) {
      const Trace::Span span(job_.trace, Trace::Kind::task, "map", split.number);
      worker.text.begin(split.number);
      const Task& mapping = begin_split(worker, split.number);
      if (worker.parts)
        worker.parts->begin_partition(0, static_cast<std::uint32_t>(mapping.number()));
      items += split.map(mapper, mapping);
      if (worker.parts) worker.parts->end_partition();
      if (plan_.traits.map_only) worker.text.finish();
      job_.monitor.advance(split.bytes);
    }
    return items;
  }
  std::uint64_t map_text(Worker& worker, detail::Mapper& mapper, std::uint64_t& task) {
    input::RecordReader reader(plan_.reading, mapper,
                               sets_bad_rows_aside_ ? &worker.bad_rows : nullptr,
                               job_.cancellation);
    for (input::Split split; splitter_.next(split, task);) map_split(worker, reader, split);
    return reader.rows_read();
  }

  void map_split(Worker& worker, input::RecordReader& reader, const input::Split& split) {
    begin_split(worker, split.number);
    const Trace::Span span(job_.trace, Trace::Kind::task, "map", split.number);
    reader.prepare(split, relay_, job_.trace);
    if (split.first) job_.monitor.notify(split.layout->notices);
    // A huge row keeps the turn, so that there is one at a time, and borrows everyone's memory.
    const bool huge = reader.first_row_size() > plan_.memory.share / 16;
    if (huge) {
      for (Worker& each : workers_) {
        if (!plan_.traits.map_only) each.exclusively([&] { each.records.release(); });
      }
    } else {
      relay_.pass();
    }
    worker.exclusively([&] {
      worker.text.begin(split.number);
      worker.bad_rows.begin(split.number);
      reader.map_rows();
      if (plan_.traits.map_only) worker.text.finish();
      if (sets_bad_rows_aside_) worker.bad_rows.finish();
    });
    if (huge) relay_.pass();
    job_.monitor.advance(split.stored_bytes);
  }

  const Context& job_;
  const Plan& plan_;
  input::Splitter splitter_;
  input::ItemSplitter items_;
  input::Relay relay_;
  shuffle::Checker checker_;
  std::optional<shuffle::Exchange> exchange_;
  output::OrderedWriter text_;
  bool sets_bad_rows_aside_;
  output::OrderedWriter bad_rows_;
  std::deque<Worker> workers_;
};

}  // namespace

std::vector<shuffle::Run> map_phase(const Context& job, input::InputSet& inputs,
                                    const os::StagedFile* bad_rows) {
  job.monitor.begin_phase("map", inputs.total_bytes().value_or(0));
  return MapPhase(job, inputs, bad_rows).run();
}

}  // namespace quern::runtime

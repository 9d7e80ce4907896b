#include <fmt/format.h>
#include <quern/error.h>
#include <quern/run.h>

#include <exception>
#include <functional>
#include <new>
#include <optional>

#include "base/units.h"
#include "runtime/file_roles.h"
#include "runtime/map_phase.h"
#include "runtime/reduce_phase.h"
#include "runtime/stats.h"

namespace quern {
namespace runtime {
namespace {

/// All the files take their places, or none does.
void commit_all(output::Target& target,
                std::initializer_list<std::optional<os::StagedFile>*> side_files,
                const Cancellation& cancellation) {
  const auto each = [&](auto action) {
    for (std::optional<os::StagedFile>* const file : side_files) {
      if (*file) std::invoke(action, **file);
    }
  };
  each(&os::StagedFile::prepare);
  cancellation.report();
  try {
    each(&os::StagedFile::commit_for_now);
    target.commit();
  } catch (...) {
    each(&os::StagedFile::undo);
    throw;
  }
}

/// A job from start to end.
Report run_phases(const Job& user_job, const std::vector<Input>& input_list,
                  const Destination& destination, const Settings& settings,
                  Cancellation& cancellation) {
  Monitor monitor(settings);
  monitor.begin_phase("plan");
  input::InputSet inputs(input_list, cancellation);
  check_file_roles(inputs, destination, {settings.bad_rows, settings.stats});
  output::Target target(destination);
  std::optional<os::StagedFile> bad_rows;
  if (!settings.bad_rows.empty()) bad_rows.emplace(settings.bad_rows);
  std::optional<os::StagedFile> stats;
  if (!settings.stats.empty()) stats.emplace(settings.stats);

  const os::StagedFile* const rejects = bad_rows ? &*bad_rows : nullptr;
  const Plan plan = [&] {
    SetupHost host(settings, inputs, rejects, monitor, cancellation);
    return Plan(user_job, settings, target.is_directory(), host);
  }();
  target.set_header(plan.header);
  monitor.log(LogLevel::detail,
              fmt::format("{} threads with {} each, splits of {}", plan.memory.workers,
                          format_size(plan.memory.share), format_size(plan.split_size)));
  os::Executor executor(plan.memory.workers);
  shuffle::RunStore store(plan.memory.for_runs, plan.temp_dir);
  const Context job{plan, cancellation, executor, store, target, monitor};

  // split → read → map → partition → sort
  std::vector<shuffle::Run> runs = map_phase(job, inputs, rejects);
  // merge → group → reduce → write
  if (!plan.traits.map_only) reduce_phase(job, std::move(runs));

  monitor.begin_phase("commit");
  monitor.count("SPILLED_RECORDS", store.spilled_records());
  monitor.count("SPILLED_BYTES", store.spilled_bytes());
  target.prepare(plan.partitions);
  Report report = std::move(monitor).finish();
  if (stats) stats->write(stats_json(report));
  commit_all(target, {&bad_rows, &stats}, cancellation);
  return report;
}

}  // namespace
}  // namespace runtime

Report run(const Job& job, const std::vector<Input>& inputs, const Destination& destination,
           const Settings& settings) {
  Cancellation cancellation(settings.stop);
  try {
    return runtime::run_phases(job, inputs, destination, settings, cancellation);
  } catch (const Error&) {
    throw;
  } catch (const Abandoned&) {
    throw Error("the job was cancelled", Error::Kind::cancelled);
  } catch (const std::bad_alloc&) {
    throw Error("out of memory; give a lower --memory, so that the job spills to disk sooner");
  } catch (const std::exception& other) {
    std::throw_with_nested(Error(other.what()));
  } catch (...) {
    std::throw_with_nested(Error("the job threw an exception"));
  }
}

}  // namespace quern

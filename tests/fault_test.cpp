// Fails each system call and each allocation of a job in turn.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <quern/quern.h>

#include <cerrno>
#include <filesystem>

#include "jobs.h"
#include "support/faults.h"
#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

namespace fs = std::filesystem;

struct Kind {
  const char* name;
  Call call;
  int error;
  bool harmless = false;
};

std::ostream& operator<<(std::ostream& out, const Kind& kind) { return out << kind.name; }

std::ptrdiff_t open_descriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

/// A job that reads a file and a stream, spills, sets a bad row aside, and replaces an old output.
class Faults : public testing::TestWithParam<Kind> {
 protected:
  Faults() {
    allow_many_threads();
    std::string rows = "bad\n";
    for (int row = 0; row < 2500; ++row)
      rows += fmt::format("{:x<300}\t{}\n", row * 7919 % 2000, row);
    inputs_ = {Input::path(sources_.write("rows", rows)), Input::path("/dev/null")};
    settings_.memory = 15 << 20;
    settings_.threads = 2;
    settings_.split_size = 100'000;
    settings_.check = false;
    settings_.temp_dir = place_.path();
    settings_.bad_rows = place_.path("bad");
  }

  void try_each_call(const Destination& destination, const std::string& old_file) {
    const auto reset = [&] {
      for (const auto& entry : fs::directory_iterator(place_.path())) fs::remove_all(entry);
      place_.write(old_file, "old");
      place_.write("bad", "old");
    };
    reset();
    const Listing before = place_.files();
    ASSERT_GT(run(job_, inputs_, destination, settings_).counters["SPILLED_RECORDS"], 0);
    const Listing expected = place_.files();
    const std::ptrdiff_t descriptors = open_descriptors();

    int index = 0;
    for (bool struck = true; struck; ++index) {
      SCOPED_TRACE(index);
      reset();
      const std::optional<Error> error = run_with_fault(destination, index);
      struck = Fault::struck() && GetParam().error != kNoUnnamedFiles;
      ASSERT_TRUE(place_.files() == (error ? before : expected))
          << (error ? error->what() : "no error");
      ASSERT_EQ(open_descriptors(), descriptors);
      ASSERT_EQ(Fault::live_mappings(), 0);
      if (error) {
        ASSERT_FALSE(GetParam().harmless) << error->what();
        ASSERT_THAT(error->what(), testing::HasSubstr(cause()));
      }
    }
    EXPECT_TRUE(index > 1 || Fault::struck()) << "the job makes no such call";
  }

  std::optional<Error> run_with_fault(const Destination& destination, int index) {
    try {
      const Fault fault(GetParam().call, index, GetParam().error);
      run(job_, inputs_, destination, settings_);
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  static std::string cause() {
    if (GetParam().call == Call::allocate) return "out of memory";
    return GetParam().error == kCorruptSpill ? "damaged"
                                             : std::generic_category().message(GetParam().error);
  }

  Scratch sources_;
  Scratch place_;
  Job job_ = jobs::secondary_sort().make_job({});
  std::vector<Input> inputs_;
  Settings settings_;
};

TEST_P(Faults, WhileWritingAFile) { try_each_call(Destination::file(place_.path("out")), "out"); }

TEST_P(Faults, WhileMergingHashPartitions) {
  settings_.partitions = 2;
  try_each_call(Destination::file(place_.path("out")), "out");
}

TEST_P(Faults, WhileWritingADirectory) {
  settings_.partitions = 2;
  settings_.partitioner = Partitioner::range;
  try_each_call(Destination::directory(place_.path("parts"), true), "parts/part-r-00007");
}

INSTANTIATE_TEST_SUITE_P(
    Each, Faults,
    testing::Values(Kind{"OpenEmfile", Call::open, EMFILE}, Kind{"OpenEnospc", Call::open, ENOSPC},
                    Kind{"OpenEintr", Call::open, EINTR, true},
                    Kind{"OpenOnNfs", Call::open, kNoUnnamedFiles, true},
                    Kind{"ReadEio", Call::read, EIO}, Kind{"ReadEintr", Call::read, EINTR, true},
                    Kind{"ReadShort", Call::read, kShortTransfer, true},
                    Kind{"WriteEnospc", Call::write, ENOSPC}, Kind{"WriteEio", Call::write, EIO},
                    Kind{"WriteEintr", Call::write, EINTR, true},
                    Kind{"WriteShort", Call::write, kShortTransfer, true},
                    Kind{"CorruptSpill", Call::write, kCorruptSpill},
                    Kind{"SyncEio", Call::sync, EIO}, Kind{"SyncEintr", Call::sync, EINTR, true},
                    Kind{"RenameEnospc", Call::rename, ENOSPC},
                    Kind{"RenameEio", Call::rename, EIO},
                    Kind{"Allocate", Call::allocate, ENOMEM}));

}  // namespace
}  // namespace quern::test

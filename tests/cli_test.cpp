// The real binary, from a shell.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "console.h"
#include "os/machine.h"
#include "support/files.h"

namespace quern::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Cli : public testing::Test, public Scratch {
 protected:
  Cli() { write("in", "b\t2\na\t3\nb\t1\n"); }

  /// The standard output of a script that must succeed and say nothing else.
  std::string out(std::string_view script) {
    const Finished run = shell(fmt::format("set -e\n{}", script));
    EXPECT_EQ(run.status, 0) << script;
    EXPECT_EQ(run.err, "") << script;
    return run.out;
  }
  /// The standard error of a script that must end with `status` and leave the files as they were.
  std::string err(std::string_view script, int status = 1) {
    const Listing before = files();
    const Finished run = shell(script);
    EXPECT_EQ(run.status, status) << script << "\n" << run.err;
    EXPECT_TRUE(files() == before) << script;
    return run.err;
  }
  /// Rows of pairs, in the file `big`.
  void write_big(int rows, int keys) {
    std::string text;
    for (std::int64_t row = 0; row < rows; ++row)
      text += fmt::format("key{}\t{}\n", row * 7919 % keys, row * 104729 % 999983);
    write("big", text);
  }

  static constexpr const char* kSorted = "a\t3\nb\t1,2\n";
};

TEST_F(Cli, ReadsFilesPipesFifosAndDirectories) {
  EXPECT_EQ(out("quern secondary-sort in"), kSorted);
  EXPECT_EQ(out("quern secondary-sort < in"), kSorted);
  EXPECT_EQ(out("cat in | quern secondary-sort - /dev/null --split-size 1 --threads 5"), kSorted);
  EXPECT_EQ(out("mkfifo fifo; (sleep 0.1; cat in > fifo) & quern secondary-sort fifo"), kSorted);
  EXPECT_EQ(out("{ read -r skipped; quern secondary-sort; } < in"), "a\t3\nb\t1\n");
  write("dir/1", "b\t2");
  write("dir/2", "");
  write("dir/3", "a,3\nb,1\n");
  write("dir/_SUCCESS", "junk");
  write("dir/.crc", "junk");
  EXPECT_EQ(out("quern secondary-sort dir"), kSorted);
  EXPECT_THAT(err("quern secondary-sort in nothing"), StartsWith("nothing: there is no such file"));
}

TEST_F(Cli, DecompressesAllMembersAndRefusesACutFile) {
  write_big(40'000, 100);
  for (const auto& [tool, suffix] : {std::pair("gzip", "gz"), std::pair("zstd -q", "zst")}) {
    out(fmt::format(
        "(head -c 100001 big | {0}; {0} < /dev/null; tail -c +100002 big | {0}) > big.{1}\n"
        "quern secondary-sort big > plain\n"
        "quern secondary-sort big.{1} | cmp - plain\n"
        "cat big.{1} | quern secondary-sort --split-size 999 | cmp - plain",
        tool, suffix));
    for (const char* const size : {"0", "1", "12", "5000", "-1", "-8"}) {
      out(fmt::format("head -c {} big.{} > cut.{}", size, suffix, suffix));
      EXPECT_THAT(err(fmt::format("quern secondary-sort cut.{} -o in", suffix)),
                  HasSubstr("truncated"))
          << suffix << size;
    }
    out(
        fmt::format("cp big.{0} bad.{0}; printf 12345678 | dd of=bad.{0} bs=1 seek=3000 "
                    "conv=notrunc status=none",
                    suffix));
    err(fmt::format("quern secondary-sort bad.{} --bad-rows rows", suffix));
  }
}

TEST_F(Cli, DecompressesAtEverySplitSize) {
  EXPECT_EQ(out("(head -c 5 in | gzip; gzip < /dev/null; tail -c +6 in | gzip) > in.gz\n"
                "for size in $(seq 13); do quern secondary-sort in.gz --split-size $size; done | "
                "sort -u"),
            kSorted);
}

TEST_F(Cli, ReplacesAnOutputKeepingItsModeAndLinks) {
  EXPECT_EQ(out("cp in same; chmod 640 same; quern secondary-sort same -o same; stat -c %a same; "
                "cat same"),
            fmt::format("640\n{}", kSorted));
  EXPECT_EQ(out("ln -s target link; quern secondary-sort in -o link; quern secondary-sort in -o "
                "link; test -L link; cat target"),
            kSorted);
  EXPECT_EQ(out("mkfifo fifo; cat fifo & quern secondary-sort in -o fifo; wait; test -p fifo"),
            kSorted);
  EXPECT_EQ(out("echo first; quern secondary-sort in -o /dev/stdout; echo last"),
            fmt::format("first\n{}last\n", kSorted));
}

TEST_F(Cli, ABadRowLeavesTheEarlierOutput) {
  write("bad", "a\t1\nb\tx\n");
  write("old", "old");
  EXPECT_THAT(err("quern secondary-sort in bad -o old --stats stats"),
              StartsWith("bad:2: column 2: \"x\" is not a number; "));
  err("quern secondary-sort bad --output-dir parts");
  const Finished run = shell("quern secondary-sort bad --bad-rows rejects");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "a\t1\n");
  EXPECT_THAT(run.err, HasSubstr("1 bad row"));
  EXPECT_EQ(read("rejects"), "b\tx\n");
}

TEST_F(Cli, NeverHarmsAnInputOrLetsOutputsCollide) {
  out("quern secondary-sort in --output-dir parts; ln in alias");
  for (const char* const rest :
       {"in --bad-rows in", "in --stats alias", "--bad-rows in < in", "in -o x --stats x",
        "in -o x --bad-rows ./x", "parts --output-dir parts --overwrite",
        "in --output-dir parts --overwrite --stats parts/s"}) {
    EXPECT_THAT(err(fmt::format("quern secondary-sort {}", rest), 2),
                HasSubstr("choose another name"));
  }
}

TEST_F(Cli, WritesADirectoryAndOverwritesOnlyItsOwn) {
  out("quern secondary-sort in --output-dir parts --partitions 40");
  EXPECT_EQ(list_files(path("parts")).size(), 41U);
  EXPECT_THAT(err("quern secondary-sort in --output-dir parts"), HasSubstr("--overwrite"));
  out("quern secondary-sort in --output-dir parts/ --overwrite");
  EXPECT_EQ(files(), (Listing{{"in", read("in")},
                              {"parts/", ""},
                              {"parts/_SUCCESS", ""},
                              {"parts/part-r-00000", kSorted}}));
  write("parts/notes.txt", "mine");
  EXPECT_THAT(err("quern secondary-sort in --output-dir parts --overwrite"),
              HasSubstr("notes.txt"));
}

TEST_F(Cli, WritesStats) {
  out("quern secondary-sort in --partitions 010 --stats stats --memory 1GiB --split-size 1kb");
  const auto stats = nlohmann::json::parse(read("stats"));
  EXPECT_EQ(stats["counters"]["MAP_INPUT_RECORDS"], 3);
  EXPECT_EQ(stats["counters"]["REDUCE_INPUT_GROUPS"], 2);
  EXPECT_EQ(stats["partitions"].size(), 10U);
  EXPECT_TRUE(stats["partitions"][0].contains("records"));
  EXPECT_EQ(stats["phases"][1]["name"], "map");
  EXPECT_GT(stats["peak_memory_bytes"], 1'000'000);
}

TEST_F(Cli, AWrongCommandLineHasStatusTwo) {
  for (const char* const words : {"-n 0",
                                  "-n -1",
                                  "-n 1x",
                                  "-n",
                                  "-n 2 --all",
                                  "--threads 0",
                                  "--partitions 65537",
                                  "--partitioner x",
                                  "--split-size 0",
                                  "--memory 31M",
                                  "--memory lots",
                                  "-d ab",
                                  "-d '\"'",
                                  "--header --no-header",
                                  "-o a --output-dir b",
                                  "--overwrite",
                                  "-o ''",
                                  "--encoding nonsense",
                                  "--course-order up",
                                  "--simd x",
                                  "--stats -",
                                  "-o out.gz",
                                  "-n 1 -n 2"}) {
    EXPECT_THAT(err(fmt::format("quern top-courses in {}", words), 2), StartsWith("quern: "));
  }
  EXPECT_THAT(err("quern top-courses --treads 2", 2), HasSubstr("did you mean --threads?"));
  EXPECT_THAT(err("quern top-course", 2), HasSubstr("did you mean top-courses?"));
  EXPECT_THAT(err("quern", 2), HasSubstr("secondary-sort"));
}

TEST_F(Cli, HelpsAndLogs) {
  EXPECT_THAT(out("quern top-courses --help"),
              AllOf(HasSubstr("--with-ties"), HasSubstr("--memory"),
                    HasSubstr("Example:\n  quern top-courses")));
  EXPECT_THAT(out("quern --version"), StartsWith("quern 0."));
  EXPECT_THAT(out("quern jobs"), HasSubstr("secondary-sort"));
  const Finished verbose = shell("quern secondary-sort in -v");
  EXPECT_EQ(verbose.out, kSorted);
  EXPECT_THAT(verbose.err, HasSubstr("MAP_INPUT_RECORDS = 3"));
  EXPECT_EQ(out("printf 'c,name,x\\nm,al,1\\n' | quern top-courses -q"), "m\tal\t1.0\n");
}

TEST_F(Cli, ShowsProgressOnATerminalAlone) {
  write_big(40'000, 100);
  const std::string slow = "(cat big; sleep 0.7; cat big) | quern secondary-sort -o sorted";
  EXPECT_THAT(out(fmt::format("script -qec '{}' /dev/null", slow)),
              AllOf(HasSubstr("\rmap "), HasSubstr("B/s"), EndsWith("\r\x1b[K")));
  EXPECT_EQ(out(slow), "");
  EXPECT_EQ(cli::format_progress({"map", 1 << 20, 4 << 20}, 30, 79),
            "map    [######                  ]  25%  34.13 KiB/s  1:30 left");
}

TEST_F(Cli, EndsQuietlyAtAClosedPipeAndLoudlyAtAFullDevice) {
  write_big(300'000, 100'000);
  EXPECT_EQ(err("quern secondary-sort big | head -1", 128 + SIGPIPE), "");
  EXPECT_THAT(err("quern secondary-sort big -o /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(err("quern secondary-sort in > /dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(err("ulimit -f 100; quern secondary-sort big -o in"), HasSubstr("File too large"));
  EXPECT_THAT(err("quern secondary-sort big --memory 32M --temp-dir nowhere"),
              HasSubstr("--temp-dir"));
}

TEST_F(Cli, NoticesAnInputThatShrinks) {
  // The bad rows fill a pipe that is not read until the file has been cut, which holds the job up.
  out("yes 'a\tnot a number, and rather long' | head -200000 > big || true; mkfifo gate");
  const Finished run = shell(
      "{ head -c 1 >/dev/null; truncate -s 1000 big; cat >/dev/null; } < gate &\n"
      "quern secondary-sort big --bad-rows gate --threads 1 -o sorted");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("shrank"));
  EXPECT_FALSE(files().contains("sorted"));
}

TEST_F(Cli, GivesTheSameBytesWithLittleMemoryFewFilesAndManyThreads) {
  for (const int keys : {1, 400'000}) {
    write_big(500'000, keys);
    EXPECT_EQ(out("quern secondary-sort big > free; ulimit -n 32; mkdir -p temp\n"
                  "for more in '' '--partitions 3000'; do\n"
                  "  quern secondary-sort big --memory 32M --threads 16 --temp-dir temp --stats "
                  "stats $more | cmp - free\n"
                  "done; ls -A temp"),
              "");
    EXPECT_GT(nlohmann::json::parse(read("stats"))["counters"]["SPILLED_RECORDS"], 0);
  }
}

TEST_F(Cli, RefusesEndlessInputUnderACapOnMemoryAndTime) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const std::string cap = "ulimit -v 1000000 -t 20; set +o pipefail";
#else
  const std::string cap = "set +o pipefail";  // sanitizers reserve terabytes
#endif
  const auto refusal = [&](const char* source) {
    return err(fmt::format("{}; {} | quern top-courses --memory 32M --threads 2", cap, source));
  };
  EXPECT_THAT(refusal("yes | tr -d '\\n'"), HasSubstr("the row is longer than 4 MiB"));
  EXPECT_THAT(refusal("(echo 'a,\"b'; yes a,b,1)"), HasSubstr(":1: column 2: the quote"));
  EXPECT_THAT(refusal("yes \"$(printf '1,%.0s' {1..50000})\" | paste -d '' - - -"),
              HasSubstr("100,000 columns"));
  EXPECT_THAT(refusal("cat /dev/zero"), HasSubstr("binary"));
}

class Signal : public Cli, public testing::WithParamInterface<int> {
 protected:
  static std::string kill_after(double seconds, std::string_view command) {
    return fmt::format("timeout --preserve-status --foreground -s {} {:.3f} {}", GetParam(),
                       seconds, command);
  }
};

TEST_P(Signal, AtAnyMomentLeavesTheOldOutputOrTheNew) {
  write_big(400'000, 50'000);
  out("mkdir temp; quern secondary-sort big -o new; cp in old; quern secondary-sort in "
      "--output-dir parts");
  const Listing before = files();
  for (double seconds = 0.004; seconds < 0.2; seconds *= 1.6) {
    for (const std::string output : {"-o old", "--output-dir parts --overwrite"}) {
      const Finished run = shell(
          kill_after(seconds, "quern secondary-sort big --memory 32M --temp-dir temp " + output));
      EXPECT_THAT(run.status, testing::AnyOf(0, 128 + GetParam())) << run.err;
      if (GetParam() == SIGKILL)
        out("find . -maxdepth 1 -type d -name '.quern-*' -exec rm -r {} +");
      Listing after = files();
      for (const std::string name : {"old", "parts/part-r-00000"}) {
        if (after[name] == before.at("new")) write(name, after[name] = before.at(name));
      }
      ASSERT_TRUE(after == before) << output << " after " << seconds;
    }
  }
}

TEST_P(Signal, StopsAJobThatWaitsForAPipe) {
  write_big(400'000, 50'000);
  out("mkfifo fifo");
  err("exec 3<>fifo; " + kill_after(0.2, "quern secondary-sort fifo -o in"), 128 + GetParam());
  err("exec 3<>fifo; " + kill_after(0.2, "quern secondary-sort big big big big -o fifo"),
      128 + GetParam());
}

INSTANTIATE_TEST_SUITE_P(Each, Signal, testing::Values(SIGINT, SIGTERM, SIGKILL));

TEST(Machine, HasTheTightestLimitsOfItsControlGroups) {
  Scratch root;
  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/a/memory.max", "max\n");
  root.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/a/b/memory.max", "1000\n");
  EXPECT_EQ(os::control_group_limits(root.path()).cores, 1.5);
  EXPECT_EQ(os::control_group_limits(root.path()).memory, 1000U);

  root.write("proc/self/cgroup", "4:cpu,cpuacct:/c\n3:memory:/docker/d\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/c/cpu.cfs_quota_us", "300\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/c/cpu.cfs_period_us", "100\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(os::control_group_limits(root.path()).cores, 3);
  EXPECT_EQ(os::control_group_limits(root.path()).memory, 2000U);
}

}  // namespace
}  // namespace quern::test

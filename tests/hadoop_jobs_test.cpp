#include <gmock/gmock.h>
#include <quern/quern.h>

#include "jobs.h"
#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Job top_courses(Arguments::Values options = {}) {
  return jobs::top_courses().make_job(Arguments(std::move(options)));
}
Job all_courses() { return top_courses({{"--all", {}}}); }
Job secondary_sort(Arguments::Values options = {}) {
  return jobs::secondary_sort().make_job(Arguments(std::move(options)));
}

void expect_golden(const Job& job, std::string_view sample, const std::string& golden) {
  const std::string input = read_file(source_path(sample));
  Random random(7);
  for (int round = 0; round < 40; ++round) {
    const Settings settings = random.settings(input.size());
    ASSERT_EQ(output_of(job, input, settings), read_file(source_path("tests/hadoop/" + golden)))
        << describe(settings);
  }
}

TEST(Hadoop, RankedCourses) {
  expect_golden(top_courses({{"--all", {}}, {"--course-order", {"desc"}}}),
                "jobs/top_courses/scores.csv", "scores.all-desc.tsv");
}

TEST(Hadoop, TopThree) {
  expect_golden(top_courses({{"-n", {"3"}}, {"--course-order", {"desc"}}}),
                "jobs/top_courses/scores.csv", "scores.top3-desc.tsv");
}

TEST(Hadoop, SecondarySortAsText) {
  expect_golden(secondary_sort({{"--text-order", {}}}), "jobs/secondary_sort/pairs.tsv",
                "pairs.text-order.tsv");
}

TEST(Hadoop, JavaPartitions) {
  Scratch scratch;
  const Finished run = scratch.shell(
      "quern secondary-sort --text-order --java-partitioner --partitions 3 "
      "--output-dir parts $SOURCE/jobs/secondary_sort/pairs.tsv");
  EXPECT_EQ(run.status, 0) << run.err;
  Listing expected = list_files(source_path("tests/hadoop/pairs.3-partitions"));
  expected["_SUCCESS"] = "";
  EXPECT_EQ(list_files(scratch.path("parts")), expected);
}

TEST(TopCourses, RoundsHalvesUpAndNeverWritesMinusZero) {
  EXPECT_EQ(output_of(all_courses(),
                      "a,x,1.005\nb,x,-1.005\nc,x,-0.004\nd,x,1,1,2\ne,x,83.2\nf,x,0.1,0.2\ng,x,"
                      "1e1,010,08,0\n"),
            "a\tx\t1.01\nb\tx\t-1.0\nc\tx\t0.0\nd\tx\t1.33\ne\tx\t83.2\nf\tx\t0.15\ng\tx\t7.0\n");
}

TEST(TopCourses, IsExactAtAnySize) {
  EXPECT_EQ(output_of(all_courses(),
                      "a,x,9007199254740992\na,y,9007199254740993\na,z,1e30,0.02\na,w,-1e25\n"),
            "a\tz\t500000000000000000000000000000.01\na\ty\t9007199254740993."
            "0\na\tx\t9007199254740992.0\n"
            "a\tw\t-10000000000000000000000000.0\n");
}

TEST(TopCourses, RanksByTheRoundedAverageThenByStudent) {
  const std::string rows = "m,cy,90.004\nm,bo,90\nm,al,80\nm,di,89.996\nm,bo,90\n";
  EXPECT_EQ(output_at_every_split(top_courses(), rows), "m\tbo\t90.0\n");
  EXPECT_EQ(output_at_every_split(top_courses({{"-n", {"3"}}}), rows),
            "m\tbo\t90.0\nm\tbo\t90.0\nm\tcy\t90.0\n");
  EXPECT_EQ(output_at_every_split(top_courses({{"--with-ties", {}}}), rows),
            "m\tbo\t90.0\nm\tbo\t90.0\nm\tcy\t90.0\nm\tdi\t90.0\n");
}

TEST(TopCourses, IgnoresMissingScoresButNeedsOne) {
  EXPECT_EQ(output_of(all_courses(), "m,al,10,,NA,n/a,#N/A,NaN,NULL,\\N, ,20,,\n"),
            "m\tal\t15.0\n");
  EXPECT_EQ(output_of(all_courses(), "m,al,10,-,-1,20\n", reading({.missing = {"-", "-1"}})),
            "m\tal\t15.0\n");
  EXPECT_THAT(output_of(all_courses(), "m,al,1\nm,bo,,NA\n"),
              AllOf(StartsWith("error: in:2: column 3:"), HasSubstr("no score")));
}

TEST(TopCourses, KnowsAHeaderFromData) {
  for (const std::string header : {"course,who,exam 1,exam 2", "课程,学生,成绩", "c,Name,2023,2024",
                                   "c, STUDENT ", "c,w,\xe9preuve,,NA"}) {
    EXPECT_EQ(output_at_every_split(all_courses(), header + "\nm,al,1\n"), "m\tal\t1.0\n")
        << header;
  }
  EXPECT_THAT(output_of(all_courses(), "math,ann,95%,90%\nm,al,1\n"),
              AllOf(StartsWith("error: in:1: column 3: \"95%\""), HasSubstr("unit")));
  EXPECT_THAT(output_of(all_courses(), "m,al,€5\n"), StartsWith("error: in:1:"));
  EXPECT_THAT(output_of(all_courses(), "m,al,abc,5\n"), StartsWith("error: in:1:"));
  EXPECT_EQ(output_of(all_courses(), "m,name,5\n", reading({.header = false})), "m\tname\t5.0\n");
}

TEST(TopCourses, SaysWhichColumnsItAverages) {
  Settings settings;
  std::string notices;
  settings.log = [&](LogLevel level, std::string_view message) {
    notices += level == LogLevel::notice ? message : "";
  };
  output_of(all_courses(), "course,student,id,exam\nm,al,7,90\n", settings);
  EXPECT_THAT(notices, AllOf(HasSubstr("header"), HasSubstr("id, exam")));
}

TEST(TopCourses, QuotesTheCellsThatNeedIt) {
  const std::string rows = "\"a\tb\",\"x\"\"y\",1\n\"c,d\",\"two\nlines\",1\n";
  EXPECT_EQ(output_at_every_split(all_courses(), rows),
            "\"a\tb\"\t\"x\"\"y\"\t1.0\nc,d\t\"two\nlines\"\t1.0\n");
  EXPECT_EQ(output_of(all_courses(), "\"a,b\",1\n", reading({.quoting = false})),
            "\"a\tb\"\t1.0\n");
}

TEST(SecondarySort, OrdersValuesByNumberOrAsText) {
  const std::string rows =
      "b\t10\nb\t9\nb\t007\nb\t-3\na\t1e2\na\t+5.0\na\t-"
      "9223372036854775808\na\t9223372036854775807\n";
  EXPECT_EQ(output_at_every_split(secondary_sort(), rows),
            "a\t-9223372036854775808,5,100,9223372036854775807\nb\t-3,7,9,10\n");
  EXPECT_EQ(output_of(secondary_sort({{"--text-order", {}}}), rows),
            "a\t-9223372036854775808,100,5,9223372036854775807\nb\t-3,10,7,9\n");
}

TEST(SecondarySort, RefusesValuesThatAreNotWholeNumbers) {
  for (const std::string value : {"1.5", "", "NA", "9223372036854775808", "x", "1\t2"}) {
    EXPECT_THAT(output_of(secondary_sort(), "a\t1\nb\t" + value + "\n"),
                StartsWith("error: in:2: column"))
        << value;
  }
  EXPECT_THAT(output_of(secondary_sort(), "key\tvalue\na\t1\n"), HasSubstr("--header"));
}

TEST(SecondarySort, JavaPartitionerHashesAsJavaDoes) {
  const auto partition_of = [](const std::string& key) {
    Settings settings;
    settings.partitions = 7;
    Report report;
    output_of(secondary_sort({{"--java-partitioner", {}}}), key + "\t1\n", settings, &report);
    return std::ranges::find(report.partitions, 1U) - report.partitions.begin();
  };
  EXPECT_EQ(partition_of("polygenelubricants"), 2147483648 % 7);  // its hash is the lowest int
  EXPECT_EQ(partition_of("😀"), (0xd83d * 31 + 0xde00) * 127 % 7);
}

}  // namespace
}  // namespace quern::test

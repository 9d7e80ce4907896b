#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common_options.h"
#include "jobs.h"
#include "parser.h"
#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Parsed {
  Job job;
  Settings settings;
};

/// Words are cut at spaces, and `~` stands for a space inside one.
Parsed parse(std::string_view command_line) {
  static const std::vector<Command> commands{jobs::top(), jobs::sort(), jobs::aggregate(),
                                             jobs::join(), jobs::word_count()};
  std::vector<std::string> words(1);
  for (const char byte : command_line) {
    if (byte == ' ') {
      words.emplace_back();
    } else {
      words.back() += byte == '~' ? ' ' : byte;
    }
  }
  const cli::Invocation given = cli::parse(words, commands).value_or(cli::Invocation{});
  Settings settings = cli::settings_from(given.arguments);
  settings.memory_in_use = 0;
  return {given.command->make_job(given.arguments), settings};
}

template <class... Texts>
std::string quern(std::string_view command_line, const Texts&... inputs) {
  const Parsed parsed = parse(command_line);
  return output_at_every_split(parsed.job, std::vector{std::string(inputs)...}, parsed.settings);
}

auto stops_with(const std::string& cause, const std::string& advice = "") {
  return AllOf(StartsWith("error: "), HasSubstr(cause), HasSubstr(advice));
}

TEST(Groups, AreEqualByTextAndOrderedByValueThenTextThenEmpty) {
  EXPECT_EQ(
      quern("aggregate --group k",
            "k,v\n7,1\nb,1\n,1\n10,1\n007,1\n-2.5,1\nNA,1\n 7 ,1\n\"7\",1\n7.0,1\n1e1,1\n!,1\n"),
      "k,count\n-2.5,1\n007,1\n7,3\n7.0,1\n10,1\n1e1,1\n!,1\nNA,1\nb,1\n,1\n");
}

TEST(Groups, OfOneValueAreInByteOrder) {
  const std::string rows = "k,v\n7e0,a\n7,b\n+7,c\n7,a\n0,a\n00,a\n-0,a\n99999999999999999,a\n";
  const std::string sorted = "-0,a\n0,a\n00,a\n+7,c\n7,a\n7,b\n7e0,a\n99999999999999999,a\n";
  EXPECT_EQ(quern("top --group k,v", rows), "k,v\n" + sorted);
  EXPECT_THAT(quern("aggregate --group k,v", rows), HasSubstr("\n+7,c,1\n7,a,1\n7,b,1\n7e0,a,1\n"));
}

TEST(Aggregate, KeepsAGroupsSumWhenItsLastRowHasMoreDecimals) {
  EXPECT_EQ(quern("aggregate --group k --compute count,sum:v", "k,v\na,1\na,0.25\n"),
            "k,count,sum_v\na,2,1.25\n");
}

TEST(Aggregate, AddsNothingOfARowThatIsSetAside) {
  Scratch scratch;
  scratch.write("t.csv", "k,v,w\na,1,1\nb,5,x\na,2,x\na,4,3\n");
  EXPECT_EQ(
      scratch.shell("quern aggregate --group k --compute count,sum:v,sum:w --bad-rows b t.csv").out,
      "k,count,sum_v,sum_w\na,2,5,4\n");
}

TEST(Groups, CanBeByAPrefixOfCharacters) {
  EXPECT_EQ(quern("aggregate --group t:prefix=2,u", "t,u\nééa,x\néb,x\nééb,x\n123,y\n1,y\n"),
            "t,u,count\n1,y,1\n12,y,1\néb,x,1\néé,x,2\n");
}

TEST(Keys, TellLargeNumbersApartBesideFractions) {
  EXPECT_EQ(quern("sort --by v", "v\n9007199254740993\n0.5\n9007199254740992\n-1e150\n"),
            "v\n-1e150\n0.5\n9007199254740992\n9007199254740993\n");
}

TEST(Keys, PutMissingValuesLastEitherWay) {
  const std::string rows = "v,t,d\nNaN,,NA\n2,b,2024-02-01\n,NA,\n10,a,2023-12-31\n";
  EXPECT_EQ(quern("sort --by v --select v", rows), "v\n2\n10\nNaN\n\"\"\n");
  EXPECT_EQ(quern("sort --by v:desc --select v,t", rows), "v,t\n10,a\n2,b\nNaN,\n,NA\n");
  EXPECT_EQ(quern("sort --by t:desc --select v,t", rows), "v,t\n2,b\n10,a\n,NA\nNaN,\n");
  EXPECT_EQ(quern("sort --by d:desc --select d,v", rows),
            "d,v\n2024-02-01,2\n2023-12-31,10\nNA,NaN\n,\n");
}

TEST(Keys, ReportTextInTheMillionthRowOfANumericColumn) {
  std::string rows = "id,v\n";
  for (int row = 1; row < 1'000'000; ++row) rows += "1,2\n";
  rows += "1,oops\n";
  EXPECT_THAT(output_of(parse("top --by v").job, rows),
              AllOf(StartsWith("error: in:1000001: v: \"oops\""), HasSubstr("--missing"),
                    HasSubstr("v:text")));
}

TEST(Keys, AreNumericWhenMostlyMissing) {
  EXPECT_EQ(quern("top --by v", "v\n\\N\n\\N\n99\n\\N\n120\n\\N\n"), "v\n120\n");
  EXPECT_EQ(quern("top --by v --missing -", "v\n-\n-\n99\n120\n"), "v\n120\n");
}

TEST(Keys, StopWhereTextOrderWouldBeWrong) {
  for (const char* const value : {"$5", "12 kg", "€ 5", "95%", "5 €", "1 200", "1\u00a0200,5 €",
                                  "1'200", "1,20,000", "CAD 12", "12 kilograms", "12 m2"}) {
    EXPECT_THAT(quern("sort --by v", fmt::format("v;w\n{};1\n", value)),
                stops_with("unit or a currency", "v:text"))
        << value;
  }
  const std::map<std::string, std::string> formats{
      {"31/01/2026", "%d/%m/%Y"},     {"1/31/2026 9:05", "%m/%d/%Y %H:%M"},
      {"5 Jan 2026", "%d %b %Y"},     {"9:30", "%H:%M"},
      {"31/12/99", "%d/%m/%y"},       {"Mon Jan 5 2026", "%a %b %d %Y"},
      {"Jan 5, 2026", "%b %d\\, %Y"}, {"2026-1-5", "%Y-%m-%d"}};
  for (const auto& [value, format] : formats) {
    EXPECT_THAT(quern("sort --by v", fmt::format("v;w\n{};1\n", value)),
                stops_with("dates or times", "v:date=" + format + ","))
        << value;
  }
  EXPECT_THAT(quern("sort --by v", "v\n10:15\n11:00\n9:30\n"), stops_with("9:30"));
  for (const char* const value : {"id0000015369", "2026-01-31", "2026-01-31T09:30:00Z", "2013PASS",
                                  "10 Downing Street", "Room 5", "09:30"}) {
    EXPECT_EQ(quern("sort --by v", fmt::format("v\n{}\n", value)), fmt::format("v\n{}\n", value));
  }
}

TEST(Keys, NoticeAnotherDateFormatPastTheHead) {
  std::string rows = "d\n";
  for (int row = 0; row < 1000; ++row) rows += "2026-01-31\n";
  EXPECT_THAT(output_of(parse("sort --by d").job, rows + "01/02/2026\n"),
              stops_with("in:1002: d:", "d:text"));
}

TEST(Keys, TakeTheSpellingsOfAnIsoDateAsOne) {
  const std::string rows = "d\n2026-06-01T09:00\n2026/01/01\n2026-06-01 10:00\n";
  EXPECT_EQ(quern("sort --by d", rows), "d\n2026/01/01\n2026-06-01T09:00\n2026-06-01 10:00\n");
  EXPECT_EQ(quern("aggregate --compute min:d --where d>=2026", rows), "min_d\n2026/01/01\n");
  EXPECT_EQ(quern("top --where d>2026-06-01T09:30", rows), "d\n2026-06-01 10:00\n");
  EXPECT_THAT(quern("top --where d>20260102", rows), stops_with("dates"));
}

TEST(Inputs, KeepTheValuesOfTheirNumbersUnderOneDecimalMark) {
  EXPECT_EQ(quern("sort --by v", "k;v\nx;2,5\n", "k,v\ny,1.250\n"), "k;v\ny;1,250\nx;2,5\n");
  EXPECT_EQ(quern("join --on id", "id;n\n1;x\n", "id;v\n1;1,5\n"), "id;n;v\n1;x;1,5\n");
  EXPECT_EQ(quern("sort --by v", "k;v\nx;2\n", "k;v\ny;1,5\n"), "k;v\ny;1,5\nx;2\n");
  EXPECT_EQ(quern("aggregate --compute sum:v", "k;v\n", "k;v\ny;1,5\n"), "sum_v\n1,5\n");
}

TEST(Keys, TakeADateFormat) {
  const std::string rows = "d,v\n01/02/2026 9:30,a\n,b\n31/01/2026 10:00,c\n31/01/2026 9:59,d\n";
  EXPECT_EQ(quern("sort --by d:desc:date=%d/%m/%Y~%H:%M --select v", rows), "v\na\nc\nd\nb\n");
  EXPECT_EQ(quern("aggregate --compute min:d:date=%d/%m/%Y~%H:%M", rows),
            "min_d\n31/01/2026 9:59\n");
  EXPECT_THAT(quern("sort --by d:date=%d/%m/%Y", "d\n31/02/2026\n"),
              stops_with("in:2: d:", "%d/%m/%Y"));
}

TEST(Keys, HonourEachOwnDirectionAndType) {
  EXPECT_EQ(quern("sort --by a:text,b:desc", "a,b\n9,9\n10,9\n9,10\n10,10\n"),
            "a,b\n10,10\n10,9\n9,10\n9,9\n");
}

TEST(Columns, AreFoundExactlyThenLooselyThenByNumber) {
  const std::string rows = "a,A,\"x,y:z\", Bee \n1,2,3,4\n";
  EXPECT_EQ(quern("top --select A,bee,1,x\\,y\\:z", rows), "A,Bee,a,\"x,y:z\"\n2,4,1,3\n");
  EXPECT_THAT(quern("top --by b", "b,b\n1,2\n"), stops_with("both column 1 and column 2"));
  EXPECT_THAT(quern("top --by bea", rows),
              stops_with("did you mean", R"("a", "A", "x,y:z", "Bee")"));
  EXPECT_THAT(quern("top --by 5 --no-header", rows), stops_with("1 to 4"));
}

TEST(Columns, ByNumberNeverLoseTheFirstRowOfAFileWithNoHeader) {
  const std::string rows = "ann,5\nbob,3\n";
  EXPECT_THAT(quern("top --by 2", rows), stops_with("--no-header", "--header"));
  EXPECT_THAT(quern("aggregate --group 1", rows), stops_with("--no-header"));
  EXPECT_THAT(quern("sort --by 2:date=%d/%m/%Y", "ann,31/01/2026\n"), stops_with("--no-header"));
  EXPECT_EQ(quern("top --by 2 --no-header", rows), "ann,5\n");
  EXPECT_EQ(quern("top --by 2 --header", rows), "ann,5\nbob,3\n");
  EXPECT_EQ(quern("sort --by 1", "country,2020\nb,1\na,2\n"), "country,2020\na,2\nb,1\n");
}

TEST(Inputs, AreMatchedByNameAndWrittenAsTheFirstIs) {
  EXPECT_EQ(quern("sort --by v", "", "k,v\n\"a\",2.5\n", "V;K\r\n1.234,5;x,y\r\n0,5;z\r\n"),
            "k,v\nz,0.5\n\"a\",2.5\n\"x,y\",1234.5\n");
  EXPECT_THAT(quern("sort --by v", "k,v\na,1\n", "v\n1\n"), stops_with("in2:1:", "\"k\""));
  EXPECT_THAT(quern("sort --by v", "k,v\na,1\n", "v,k,z\n1,a,b\n"),
              stops_with("in2:1: z:", "--select"));
  EXPECT_EQ(quern("aggregate --compute sum:v", "k,v\na,1\n", "z,v\nb,2\n"), "sum_v\n3\n");
}

TEST(Inputs, ThatAreEmptyGiveAnEmptyResult) {
  EXPECT_EQ(quern("sort --by v", ""), "");
  EXPECT_EQ(quern("top --by v", "k,v\n"), "k,v\n");
  EXPECT_EQ(quern("aggregate --compute count,sum:v,distinct:v,max:k", "k,v\n"),
            "count,sum_v,distinct_v,max_k\n0,,0,\n");
  EXPECT_EQ(quern("join --on k --left", "k,v\na,1\n", ""), "k,v\na,1\n");
  EXPECT_EQ(quern("join --on k", "", "k,v\na,1\n"), "");
}

TEST(Rows, PassThroughAsTheyCameEndingInLineFeeds) {
  EXPECT_EQ(quern("sort --by k", "\xef\xbb\xbf\"k\", v\r\nb, \"x\r\ny\" \r\na ,01.50"),
            "\"k\", v\na ,01.50\nb, \"x\r\ny\" \n");
  EXPECT_EQ(quern("sort --by 1 --no-header", "b,1,\na,2,\n"), "a,2,\nb,1,\n");
}

TEST(Top, KeepsTiesInInputOrderOrAllOfThem) {
  const std::string rows = "g,v,id\na,1.0,1\nb,5,2\na,2,3\na,1,4\na,0,5\n";
  EXPECT_EQ(quern("top --group g --by v -n 2 --select id", rows), "id\n3\n1\n2\n");
  EXPECT_EQ(quern("top --group g --by v -n 2 --with-ties --select id", rows), "id\n3\n1\n4\n2\n");
  EXPECT_EQ(quern("top --group g --select id", rows), "id\n1\n2\n");
  EXPECT_EQ(quern("top --by v:asc --select id", rows), "id\n5\n");
}

TEST(Top, TiesValuesThatDoublesWouldTellApart) {
  const std::string rows = "v,id\n0.3,1\n0.30,2\n.300000000000000,3\n0.3,4\n0.30,5\n";
  for (const std::string order : {"asc", "desc"}) {
    EXPECT_EQ(quern("top --with-ties --select id --by v:" + order, rows), "id\n1\n2\n3\n4\n5\n");
  }
  EXPECT_EQ(quern("top --by v", "v\n9007199254740992\n9007199254740993\n"),
            "v\n9007199254740993\n");
}

TEST(Where, ComparesByValueOrAsAKey) {
  const std::string rows = "id,v,t\n1,007,b\n2,7.5,\n3,NA,a b\n4,10,c\n";
  const auto ids = [&](const std::string& conditions) {
    return quern("top -n 9 --select id --where " + conditions, rows);
  };
  EXPECT_EQ(ids("v=7"), "id\n1\n");
  EXPECT_EQ(ids("v~!=~7"), "id\n2\n3\n4\n");
  EXPECT_EQ(ids("v=NA"), "id\n3\n");
  EXPECT_EQ(ids("v<=7.5"), "id\n1\n2\n");
  EXPECT_EQ(ids("v>7 --where v<10"), "id\n2\n");
  EXPECT_EQ(ids("t<c"), "id\n1\n3\n");
  EXPECT_EQ(ids("t=a~b"), "id\n3\n");
  EXPECT_EQ(ids("t="), "id\n2\n");
  EXPECT_EQ(ids("v:text>7"), "id\n2\n3\n");
  EXPECT_EQ(ids("t:text=\"\""), "id\n2\n");
  EXPECT_THAT(quern("top --where v>1.000", "k;v\na;500\n"), stops_with("--decimal-comma"));
  EXPECT_THAT(ids("v>x"), stops_with("not a number"));
  EXPECT_THAT(ids("v"), stops_with("not a condition"));
  EXPECT_EQ(quern("top -n 9 --where d:date=%d.%m.%Y>=01.02.2026", "d\n31.01.2026\n01.02.2026\n"),
            "d\n01.02.2026\n");
}

TEST(Aggregate, IsExact) {
  EXPECT_EQ(quern("aggregate --compute sum:v", "v\n9223372036854775807\n9223372036854775807\n2\n"),
            "sum_v\n18446744073709551616\n");
  EXPECT_EQ(quern("aggregate --compute sum:v,mean:v,min:v,max:v", "v\n0.1\n0.20\nNA\n"),
            "sum_v,mean_v,min_v,max_v\n0.3,0.15,0.1,0.2\n");
  EXPECT_EQ(quern("aggregate --compute sum:v,max:v,median:v",
                  "v\n1e30\n1e-20\n-1e30\n123456789012345678901\n"),
            "sum_v,max_v,median_v\n123456789012345678901.00000000000000000001,"
            "1000000000000000000000000000000,"
            "61728394506172839450.500000000000000000005\n");
  EXPECT_EQ(quern("aggregate --compute mean:v", "v\n1\n1\n2\n"), "mean_v\n1.3333333333333333\n");
}

TEST(Aggregate, GivesPercentilesAndDistinctCounts) {
  EXPECT_EQ(quern("aggregate --compute p0:v,p25:v,median:v,p99.9:v,p100:v,distinct:v,count",
                  "v,w\n40,\n10,\n,x\n20,\n10.0,\nNA,\n"),
            "p0_v,p25_v,median_v,p99.9_v,p100_v,distinct_v,count\n10,10,15,39.94,40,5,6\n");
  for (const char* const list : {"p101:v", "sum", "total:v", "count:v"}) {
    EXPECT_THAT(quern(fmt::format("aggregate --compute {}", list), "v\n1\n"),
                stops_with("--compute"))
        << list;
  }
}

TEST(Aggregate, WritesTheInputsDelimiterAndDecimalMark) {
  EXPECT_EQ(quern("aggregate --group k --compute sum:v,mean:n",
                  "k;v;n\n\"a;b\";1,5;1\n\"a;b\";1.000,25;2\n"),
            "k;sum_v;mean_n\n\"a;b\";1001,75;1,5\n");
  EXPECT_EQ(quern("aggregate --compute sum:v,mean:v", "k,v\na,\"1,5\"\n"),
            "sum_v,mean_v\n\"1,5\",\"1,5\"\n");
}

TEST(Join, IsInGroupThenLeftThenRightOrder) {
  const std::string left = "k,v\n10,a\n9,b\n,c\n10,d\n007,e\n";
  const std::string right = "v;id;w\nx;10;1\ny;;2\nz,z;10;3\nq;9;4\nr;7;5\n";
  const std::string header = "k,v,v_right,w\n";
  EXPECT_EQ(quern("join --on k=id", left, right),
            header + "9,b,q,4\n10,a,x,1\n10,a,\"z,z\",3\n10,d,x,1\n10,d,\"z,z\",3\n");
  EXPECT_EQ(quern("join --on k=id --left --select w,k,v_right,v", left, right),
            "w,k,v_right,v\n,007,,e\n4,9,q,b\n1,10,x,a\n3,10,\"z,z\",a\n1,10,x,d\n3,10,\"z,z\",d\n,"
            ",,c\n");
  EXPECT_EQ(quern("join --on k=id --left --lookup --select v,w", left, right),
            "v,w\na,1\na,3\nb,4\nc,\nd,1\nd,3\ne,\n");
  EXPECT_EQ(quern("join --on k", left, "k\n9\n9\n"), "k,v\n9,b\n9,b\n");
  EXPECT_THAT(quern("join --on k", left), stops_with("two inputs"));
}

TEST(WordCount, CutsAtAsciiWhiteSpaceAndNeverQuotes) {
  EXPECT_EQ(quern("word-count", "b \"a,\tb\r\n\n  é\u00a0x\vB\fa-word-longer-than-sixteen-bytes b"),
            "\"a,\t1\nB\t1\na-word-longer-than-sixteen-bytes\t1\nb\t3\né\u00a0x\t1\n");
}

TEST(WordCount, FindsWordsAtEveryPlaceInALongLine) {
  std::string text;
  for (std::size_t indent = 0; indent < 200; ++indent) text += std::string(indent, ' ') + "a bc\n";
  const Parsed parsed = parse("word-count");
  EXPECT_EQ(output_of(parsed.job, text), "a\t200\nbc\t200\n");
}

TEST(LargerThanMemory, OneGroupsMedianDistinctAndJoin) {
  std::string rows = "k,v\n";
  for (int row = 0; row < 200'000; ++row) rows += fmt::format("hot,{:040}\n", row * 7 % 200'000);
  Settings tiny;
  tiny.memory = kTinyMemory;
  Report report;
  EXPECT_EQ(output_of(parse("aggregate --group k --compute median:v,distinct:v").job, rows, tiny,
                      &report),
            "k,median_v,distinct_v\nhot,99999.5,200000\n");
  EXPECT_GT(report.counters["SPILLED_BYTES"], kTinyMemory);

  const std::vector<std::string> inputs{"k\nhot\nhot\n", rows};
  EXPECT_TRUE(output_of(parse("join --on k").job, inputs, tiny) == rows + rows.substr(4));
  EXPECT_THAT(output_of(parse("join --on k --lookup").job, inputs, tiny),
              stops_with("--lookup", "--memory"));
}

TEST(LargerThanMemory, WordsThatOverfillTheCombinerAndThenChange) {
  std::string text;
  std::map<std::string, int> counts;
  for (int i = 0; i < 600'000; ++i) {
    const std::string word = fmt::format("{}w{}", i / 300'000, i % 3 == 0 ? i : i % 20'000);
    ++counts[word];
    text += word + (i % 9 == 0 ? "\n" : " ");
  }
  std::string expected;
  for (const auto& [word, count] : counts) expected += fmt::format("{}\t{}\n", word, count);
  Settings tiny;
  tiny.memory = kTinyMemory;
  tiny.check = false;
  EXPECT_TRUE(output_of(parse("word-count").job, text, tiny) == expected);
}

TEST(TableJobs, ReadTheirHeadsFromPipesAndWriteHeadersToEveryPart) {
  Scratch scratch;
  const Finished run = scratch.shell(
      "printf 'v\\n3\\n1\\n' | quern sort --by v - <(printf 'v\\n4\\n2\\n' | gzip) --output-dir "
      "parts --partitions 2 &&\n"
      "printf 'k,v\\na,1\\n' | quern join --on k --lookup --bad-rows bad <(printf 'k\\na\\n') - && "
      "quern top --by x:up parts; echo $?");
  EXPECT_EQ(run.out, "k,v\na,1\n2\n") << run.err;
  EXPECT_EQ(
      list_files(scratch.path("parts")),
      (Listing{{"_SUCCESS", ""}, {"part-r-00000", "v\n1\n2\n"}, {"part-r-00001", "v\n3\n4\n"}}));
}

}  // namespace
}  // namespace quern::test

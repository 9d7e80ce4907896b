#include <gmock/gmock.h>
#include <quern/quern.h>

#include "jobs.h"
#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// Writes each row as `[cell][cell]` or, with a header, as `name=[cell]name=[cell]`.
struct Cells {
  bool header = false;

  void configure(quern::Setup& setup) const { setup.table.header = header; }
  void map(const Row& row, Output& out) const {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (header) out << row.table().names[column] << '=';
      out << '[' << row.text(column) << ']';
    }
    out.end_row();
  }
};

struct Numbers {
  static void map(const Row& row, Output& out) {
    for (std::size_t column = 0; column < row.size(); ++column)
      out << row.number(column).value_or(-1) << ' ';
  }
};

struct Lines {
  static void map(const Line& line, Output& out) {
    out << line.file << '@' << line.offset << '[' << line.text << ']';
  }
};

std::string cells(std::string_view text, const ReadOptions& options = {}) {
  return output_at_every_split(Cells{}, text, reading(options));
}
std::string table(std::string_view text, const ReadOptions& options = {}) {
  return output_at_every_split(Cells{true}, text, reading(options));
}
std::string numbers(std::string_view text, const ReadOptions& options = {}) {
  return output_at_every_split(Numbers{}, text, reading(options));
}

std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

auto stops_at(const std::string& place, const std::string& advice) {
  return AllOf(StartsWith("error: " + place), HasSubstr(advice));
}

TEST(Quotes, HoldLineBreaksAndWhatLooksLikeARow) {
  EXPECT_EQ(cells("a,\"x\nb,2\nc,\"\"3\"\"\r\n\"\nd,4\n"), "[a][x\nb,2\nc,\"3\"\r\n]\n[d][4]\n");
}

TEST(Quotes, InsideAnUnquotedCellAreText) {
  EXPECT_EQ(cells("5\" nails,1\nbolts,2\n3\" screws,3\n\"a,b\",4\n"),
            "[5\" nails][1]\n[bolts][2]\n[3\" screws][3]\n[a,b][4]\n");
}

TEST(Quotes, MayHaveSpacesAroundThemAndKeepThoseInside) {
  EXPECT_EQ(cells("a,b\n  \" x,\n \"  , y z \n\"\",\"\"\"\"\n"), "[a][b]\n[ x,\n ][y z]\n[][\"]\n");
}

TEST(Quotes, FollowedByTextMakeABadRow) {
  EXPECT_THAT(cells("a,b\nc,\"d\"e\nf,g\n"), stops_at("in:2: column 2:", "--no-quote"));
  EXPECT_EQ(cells("a,b\nc,\"d\"e\n", {.quoting = false}), "[a][b]\n[c][\"d\"e]\n");
  Settings lenient;
  lenient.bad_rows = "/dev/null";
  EXPECT_EQ(output_at_every_split(Cells{}, "a,b\nc,\"d\"e\nf,g\n", lenient), "[a][b]\n[f][g]\n");
  EXPECT_THAT(output_at_every_split(Cells{}, "a,b\nc,\"d\nf,g\nh,\"i\"\n", lenient),
              stops_at("in:2:", "--no-quote"));
}

TEST(Quotes, ThatAreNeverClosedAreReportedWhereTheyOpen) {
  EXPECT_THAT(cells("a,b\n\"c\nd\",\"e\nf,g\n"), stops_at("in:3: column 2:", "never closed"));
}

TEST(LineEnds, OfAnyKindLeaveNoEmptyRowAndNoReturnInACell) {
  for (const char* const text :
       {"a,1\r\nb,2\r\nc,3\r\n", "a,1\rb,2\rc,3\r", "a,1\nb,2\r\nc,3", "a,1\r\r\nb,2\n\rc,3"}) {
    EXPECT_EQ(cells(text), "[a][1]\n[b][2]\n[c][3]\n") << printable(text);
  }
}

TEST(LineEnds, AreCountedAsAnEditorCountsThem) {
  EXPECT_THAT(cells("a,1\r\n\r\n\"b\r\nb\rb\",2\r\n\nshort\r\nx,y,z\n"),
              stops_at("in:7: column 2:", "1 cell, not 2"));
}

TEST(Lines, AreDeliveredWholeWithEmptyOnes) {
  EXPECT_EQ(output_at_every_split(Lines{}, std::vector{"\xef\xbb\xbf"
                                                       "a,\"b\r\n\r\n c\rd"s,
                                                       ""s, "\ne\n"s}),
            "in@3[a,\"b]in@9[]in@11[ c]in@14[d]in3@0[]in3@1[e]");
}

TEST(Files, ThatAreEmptyOrLackALineEndAreNotGluedOrDropped) {
  EXPECT_EQ(output_at_every_split(Cells{true}, std::vector{"k,v\na,1"s, ""s, "k,v\n"s,
                                                           "\xef\xbb\xbf"s, "v;k\r\n2;b"s, "k,v"s}),
            "k=[a]v=[1]\nv=[2]k=[b]\n");
}

TEST(Header, HasItsPlainNameAfterAByteOrderMark) {
  EXPECT_EQ(table("\xef\xbb\xbf\"id\", name \n1,a\n"), "id=[1]name=[a]\n");
}

TEST(Rows, ThatAreBlankAreSkippedAndPaddingIsIgnored) {
  EXPECT_EQ(table("\n,,\nk,v,,\n  \na,1,,\n, ,,\n\"\",\"\"\nb,2\n,3,,,,\n"),
            "k=[a]v=[1]\nk=[b]v=[2]\nk=[]v=[3]\n");
  EXPECT_THAT(table("k,v\na,1\nb,2,3\n"), stops_at("in:3:", "3 cells, not 2"));
}

TEST(Delimiter, IsTheOneThatSplitsTheMostRows) {
  EXPECT_EQ(cells("a;1,5\nb;2,5\n"), "[a][1,5]\n[b][2,5]\n");
  EXPECT_EQ(cells("a|b,1\nc,2\n"), "[a|b][1]\n[c][2]\n");
  EXPECT_EQ(cells("a\tb;c\n"), "[a][b;c]\n");
  EXPECT_EQ(cells("1,\"a;b\nc;d\ne;f\"\n"), "[1][a;b\nc;d\ne;f]\n");
  EXPECT_EQ(cells("\xef\xbb\xbfsep=|\r\na;b|c\r\n"), "[a;b][c]\n");
  EXPECT_EQ(cells("a;b:c\n", {.delimiter = ':'}), "[a;b][c]\n");
}

TEST(Titles, AreSkippedOnlyAboveAnEmptyRow) {
  EXPECT_EQ(table("Report,,\nMay,,\n,,\nk,v,w\na,1,2\n"), "k=[a]v=[1]w=[2]\n");
  EXPECT_EQ(table("k\n\na\nb\n"), "k=[a]\nk=[b]\n");
  for (const std::string above :
       {"Report\n", "Report,,\n", "Made on,Monday\n\n", "Made on,Monday,\n,,\n"}) {
    EXPECT_THAT(table(above + "k,v,w\na,1,2\n"), stops_at("in:1:", "--skip-rows")) << above;
  }
  EXPECT_EQ(table("A \"title\r\nby,me\r\nk,v,w\na,1,2\n", {.skip_rows = 2}), "k=[a]v=[1]w=[2]\n");
  EXPECT_THAT(table("t\nk,v\na,1\nb\n", {.skip_rows = 1}), StartsWith("error: in:4: v:"));
}

TEST(DecimalMark, IsTheOneThatEachColumnShows) {
  EXPECT_EQ(numbers("12,5;12.5;7\n1.234,5;1,234.5;+08\n1.200;1,200;1e3\n"),
            "12.5 12.5 7 1234.5 1234.5 8 1200 1200 1000 ");
  EXPECT_EQ(numbers("\"12,5\",1.200\n"), "12.5 1.2 ");
}

TEST(DecimalMark, IsAskedForWhenNothingShowsIt) {
  const auto asks = AllOf(HasSubstr("--decimal-point"), HasSubstr("--decimal-comma"));
  EXPECT_THAT(numbers("1\t1,200\n"), asks);
  EXPECT_THAT(numbers("1;1.200\n"), asks);
  EXPECT_THAT(numbers(repeat("1;2\n", 1000) + "1;2,5\n"),
              AllOf(StartsWith("error: in:1001:"), asks));
  EXPECT_EQ(numbers("1;1.200\n", {.decimal_mark = DecimalMark::comma}), "1 1200 ");
  EXPECT_EQ(numbers("1;1.200\n", {.decimal_mark = DecimalMark::point}), "1 1.2 ");
  EXPECT_THAT(numbers("1;2,5\n1;3,5\n1;2.5\n"), stops_at("in:3:", "decimal comma"));
}

TEST(Numbers, PastALimitOrWithAUnitAreRefused) {
  EXPECT_EQ(numbers(repeat("9", 100)), repeat("9", 100) + " ");
  EXPECT_THAT(numbers(repeat("9", 101)), HasSubstr("100 digits"));
  EXPECT_THAT(numbers("1e201"), HasSubstr("200"));
  EXPECT_THAT(numbers("1e-99999999999999"), HasSubstr("200"));
  for (const char* const cell : {"$5", "12 kg", "5 €"})
    EXPECT_THAT(numbers(cell), HasSubstr("unit")) << cell;
  for (const char* const cell : {"0x1f", "inf", "--1", "1-", ".", "1e"})
    EXPECT_THAT(numbers(cell), StartsWith("error: in:1:")) << cell;
}

TEST(Errors, EscapeControlCharacters) {
  EXPECT_THAT(numbers("\"a\x1b[2J\n\""), HasSubstr(R"("a\x1b[2J\n")"));
}

TEST(Errors, NameTheFirstOfTwoBadRowsFarApart) {
  const std::string text = repeat("1,2\n", 30'000) + "1,x\n" + repeat("1,2\n", 30'000) + "y\n";
  Random random(5);
  for (int round = 0; round < 15; ++round) {
    EXPECT_THAT(output_of(Numbers{}, text, random.settings(text.size())),
                StartsWith("error: in:30001: column 2: \"x\""));
  }
}

TEST(Encodings, PassThroughOrAreConvertedOnRequest) {
  EXPECT_EQ(cells("caf\xe9,\xca\xfd\0x\n"s), "[caf\xe9][\xca\xfd\0x]\n"s);
  EXPECT_EQ(cells("caf\xe9,1\n", {.encoding = "latin1"}), "[café][1]\n");
  const std::string utf16 =
      "\xff\xfe"
      "a\0\t\0\xe9\0\r\0\n\0"s;
  EXPECT_THAT(cells(utf16), stops_at("in:", "--encoding UTF-16"));
  EXPECT_THAT(cells(utf16.substr(2)), stops_at("in:", "--encoding UTF-16LE"));
  EXPECT_EQ(cells(utf16, {.encoding = "UTF-16"}), "[a][é]\n");
  EXPECT_THAT(cells(utf16 + "x", {.encoding = "UTF-16"}), stops_at("in:", "offset 12"));
  EXPECT_THAT(cells("a\xff", {.encoding = "UTF-8"}), stops_at("in:", "offset 1"));
}

TEST(BinaryFiles, AreNamed) {
  EXPECT_THAT(cells("PK\3\4junk"), HasSubstr("spreadsheet"));
  EXPECT_THAT(cells(repeat("\0\1\2a\0b\3"s, 10)), HasSubstr("binary"));
}

TEST(Limits, OnRowsAndColumnsHoldAtAnySplitSize) {
  Settings small;
  small.memory = kTinyMemory;
  const std::string longest = repeat("x", kTinyMemory / 8);
  for (const std::uint64_t split_size : {4096U, 100'000U, 1U << 30}) {
    small.split_size = split_size;
    EXPECT_EQ(output_of(Cells{}, "a\n" + longest + "\r\nb", small).size(), longest.size() + 11);
    EXPECT_THAT(output_of(Cells{}, "a\n" + longest + "x\nb", small), stops_at("in:2:", "--memory"));
    EXPECT_THAT(output_of(Cells{}, "a\nb\n\"" + repeat("c\n", kTinyMemory / 8), small),
                stops_at("in:3:", "quote"));
    EXPECT_EQ(output_of(Cells{}, repeat("1,", 99'999) + "1\n", small).size(), 300'001U);
    EXPECT_THAT(output_of(Cells{}, "a,b\n" + repeat("1,", 100'000) + "1\n", small),
                stops_at("in:2:", "100,000 columns"));
  }
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

TEST(SavedAgain, TheSampleGivesTheSameResult) {
  const Job job = jobs::top_courses().make_job(Arguments(Arguments::Values{{"--all", {}}}));
  const std::string clean =
      read_file(source_path("jobs/top_courses/scores.csv")) + "math,al,90.5,80.25\n";
  const std::string expected = output_of(job, clean);
  ASSERT_THAT(expected, HasSubstr("math\tal\t85.38\n"));
  const std::string semicolons = replace_all(replace_all(clean, ",", ";"), ".", ",");
  const std::string quoted = replace_all(replace_all(clean, ",", "\",\""), "\n", "\"\n\"");
  for (const std::string& saved : {
           "\xef\xbb\xbf" + replace_all(semicolons, "\n", "\r\n"),
           "sep=;\n" + semicolons,
           replace_all(clean, ",", "\t"),
           replace_all(clean, ",", " | "),
           replace_all(clean, "\n", "\r"),
           replace_all(clean, "\n", ",,,\n,,,,,\n\n"),
           '"' + quoted.substr(0, quoted.size() - 1),
           "Spring term,,\n,,\nCOURSE,Student,Exam 1\n" + clean,
       }) {
    EXPECT_EQ(output_at_every_split(job, saved), expected) << in_quotes(saved);
  }
}

}  // namespace
}  // namespace quern::test

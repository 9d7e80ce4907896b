// The table jobs against programs that we did not write, on seeded tables, queries and settings.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "support/runs.h"

namespace quern::test {
namespace {

class Oracle : public testing::TestWithParam<std::uint64_t>, public Scratch {
 protected:
  Oracle() {
    write("t.csv", table(random_.pick<std::size_t>({40, 700, 4000})));
    write("u.csv", table(60));
  }

  /// The quarters in `x` are exact as doubles, so SQLite's sums of them are too.
  std::string table(std::size_t rows) {
    std::string text = "id,g,w,n,x\n";
    const auto or_empty = [&](const std::string& cell) {
      return random_.below(12) == 0 ? "" : cell;
    };
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string group = or_empty(std::to_string(random_.below(15)));
      const std::string word = or_empty(random_.text(1 + random_.below(3), "abB"));
      const std::string whole =
          or_empty(std::to_string(static_cast<int>(random_.below(2001)) - 1000));
      const std::string quarters =
          or_empty(fmt::format("{}", (static_cast<double>(random_.below(400)) - 200) / 4));
      text += fmt::format("{},{},{},{},{}\n", row, group, word, whole, quarters);
    }
    return text;
  }

  std::string any_settings() {
    const Settings settings = random_.settings(100'000);
    return fmt::format(
        "--threads {} --split-size {} {} {}", settings.threads.value_or(1),
        settings.split_size.value_or(1),
        settings.partitions ? fmt::format("--partitions {}", *settings.partitions) : "",
        random_.pick({"", "--partitioner hash", "--partitioner range"}));
  }

  void expect_same(const std::string& ours, const std::string& theirs) {
    const std::string command = fmt::format("quern {} {}", ours, any_settings());
    const Finished actual = shell(command + " | tail -n +2");
    const Finished expected = shell(theirs);
    ASSERT_EQ(actual.status, 0) << command << "\n" << actual.err;
    ASSERT_EQ(expected.status, 0) << theirs << "\n" << expected.err;
    EXPECT_TRUE(actual.out == expected.out) << command << "\n"
                                            << theirs << "\n"
                                            << actual.out.substr(0, 300) << "\n"
                                            << expected.out.substr(0, 300);
  }

  /// NUMERIC columns print 2.0 as 2, as the files have it.
  void expect_as_sql(const std::string& ours, const std::string& query) {
    std::string script = ".bail on\n.mode csv\n.separator , \"\\n\"\n";
    for (const char* const name : {"t", "u"}) {
      script += fmt::format(
          "CREATE TABLE {0}(id INTEGER, g INTEGER, w TEXT, n INTEGER, x NUMERIC);\n.import --skip "
          "1 {0}.csv {0}\n"
          "UPDATE {0} SET g = nullif(g, ''), w = nullif(w, ''), n = nullif(n, ''), x = nullif(x, "
          "'');\n",
          name);
    }
    write("query.sql", script + query + ";\n");
    expect_same(ours, "sqlite3 < query.sql | sed -E 's/\\.0(,|$)/\\1/g'");
  }

  struct Both {
    std::string ours;
    std::string sql;
  };

  Both any_keys() {
    Both keys;
    for (std::size_t count = 1 + random_.below(3); count > 0; --count) {
      const char* const column = random_.pick({"g", "w", "n", "x"});
      const char* const direction = random_.pick({"asc", "desc"});
      keys.ours += fmt::format("{}:{}{}", column, direction, count > 1 ? "," : "");
      keys.sql += fmt::format("{} {} NULLS LAST{}", column, direction, count > 1 ? "," : "");
    }
    return keys;
  }
  Both any_groups() {
    return random_.pick<Both>(
        {{"g", "g NULLS LAST"}, {"w", "w NULLS LAST"}, {"w,x", "w NULLS LAST, x NULLS LAST"}});
  }
  Both any_filter() {
    return random_.pick<Both>({{"", "true"},
                               {"--where 'x >= -3.25' --where 'n<500'", "x >= -3.25 AND n < 500"},
                               {"--where 'w > B'", "w > 'B'"},
                               {"--where 'g != 3.0'", "g IS NOT 3"}});
  }

  Random random_{GetParam()};
};

TEST_P(Oracle, TopAgreesWithSqlite) {
  for (const bool ties : {false, true, false, true}) {
    const Both groups = any_groups();
    const Both keys = any_keys();
    const Both filter = any_filter();
    const auto count = random_.pick<std::size_t>({1, 2, 9});
    expect_as_sql(
        fmt::format("top t.csv --group {} --by {} -n {} {} {}", groups.ours, keys.ours, count,
                    filter.ours, ties ? "--with-ties" : ""),
        fmt::format("SELECT id, g, w, n, x FROM (SELECT *, rank() OVER (PARTITION BY {0} ORDER BY "
                    "{1}{2}) AS r FROM t WHERE {3}) "
                    "WHERE r <= {4} ORDER BY {5}, {1}, id",
                    groups.ours, keys.sql, ties ? "" : ", id", filter.sql, count, groups.sql));
  }
}

TEST_P(Oracle, SortAgreesWithSqliteAndGnuSort) {
  const Both keys = any_keys();
  const Both filter = any_filter();
  expect_as_sql(fmt::format("sort t.csv --by {} {} --select x,id", keys.ours, filter.ours),
                fmt::format("SELECT x, id FROM t WHERE {} ORDER BY {}, id", filter.sql, keys.sql));
  // GNU sort has no missing values.
  shell("grep -v -e ,, -e ',$' t.csv > full.csv");
  expect_same("sort full.csv --by w,x:desc", "tail -n +2 full.csv | sort -s -t, -k3,3 -k5,5nr");
  expect_same("sort full.csv --by n:text:desc,g",
              "tail -n +2 full.csv | sort -s -t, -k4,4r -k2,2n");
}

TEST_P(Oracle, AggregateAgreesWithSqlite) {
  for (int round = 0; round < 3; ++round) {
    const Both groups = any_groups();
    const Both filter = any_filter();
    expect_as_sql(fmt::format("aggregate t.csv --group {} {} --compute "
                              "count,sum:x,sum:n,min:x,max:n,min:w,max:w,distinct:n",
                              groups.ours, filter.ours),
                  fmt::format("SELECT {0}, count(*), sum(x), sum(n), min(x), max(n), min(w), "
                              "max(w), count(DISTINCT n) FROM t WHERE {1} "
                              "GROUP BY {0} ORDER BY {2}",
                              groups.ours, filter.sql, groups.sql));
  }
  expect_as_sql("aggregate t.csv --group g --where 'x > -99' --compute median:x",
                "SELECT g, avg(x) FROM (SELECT g, x, row_number() OVER (PARTITION BY g ORDER BY x) "
                "AS r, count(*) OVER (PARTITION BY g) AS c "
                "FROM t WHERE x IS NOT NULL) WHERE r IN ((c + 1) / 2, c / 2 + 1) GROUP BY g ORDER "
                "BY g NULLS LAST");
}

TEST_P(Oracle, JoinAgreesWithSqlite) {
  for (const bool left : {false, true}) {
    const std::string select =
        fmt::format("SELECT t.*, u.id, u.n, u.x FROM t {} JOIN u USING (w, g)", left ? "LEFT" : "");
    const std::string ours = fmt::format("join t.csv u.csv --on w,g {}", left ? "--left" : "");
    expect_as_sql(ours, select + " ORDER BY t.w NULLS LAST, t.g NULLS LAST, t.id, u.id");
    expect_as_sql(ours + " --lookup", select + " ORDER BY t.id, u.id");
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Oracle, testing::Range<std::uint64_t>(1, 7));

}  // namespace
}  // namespace quern::test

// The program that docs/tutorial.md explains.

#include <quern/cli.h>
#include <quern/quern.h>

#include <tuple>

namespace {

struct Click {
  std::string_view user;
  std::int64_t second;
  std::string_view page;

  static constexpr auto order = quern::group_by(&Click::user).then_by(&Click::second);
};

struct Paths {
  using Record = Click;

  std::uint64_t clicks_per_user;

  void configure(quern::Setup& setup) const {
    setup.table.header = true;
    setup.keep_first(clicks_per_user);
  }

  static void map(const quern::Row& row, quern::Emitter<Click>& out) {
    if (row.integer(1) < 0) row.reject(1, "is negative; give seconds since midnight");
    out.emit({row.text(0), row.integer(1), row.text(2)});
  }

  static void reduce(quern::Group<Click>& clicks, quern::Output& out) {
    std::string path;
    for (const Click& click : clicks) path += click.page;
    out.row(clicks.key().user, clicks.key().second, path);
  }
};

struct Hit {
  std::string_view page;
  std::int64_t count;

  static constexpr auto order = quern::group_by(&Hit::page);
};

struct Hits {
  using Record = Hit;

  static void configure(quern::Setup& setup) { setup.table.header = true; }
  static void map(const quern::Row& row, quern::Emitter<Hit>& out) { out.emit({row.text(2), 1}); }
  static void combine(Hit& into, const Hit& from) { into.count += from.count; }

  static void reduce(quern::Group<Hit>& hits, quern::Output& out) {
    std::int64_t count = 0;
    for (const Hit& hit : hits) count += hit.count;
    out.row(hits.key().page, count);
  }
};

struct Visit {
  std::string_view user;
  std::int64_t second;
};

struct LastSeen {
  using Record = Visit;

  static bool sorts_before(const Visit& a, const Visit& b) {
    return std::tie(a.user, b.second) < std::tie(b.user, a.second);
  }
  static bool same_group(const Visit& a, const Visit& b) { return a.user == b.user; }
  static int partition(const Visit& visit, int count) {
    return static_cast<int>(visit.user.size()) % count;
  }

  static void configure(quern::Setup& setup) { setup.table.header = true; }
  static void map(const quern::Row& row, quern::Emitter<Visit>& out) {
    out.emit({row.text(0), row.integer(1)});
  }
  static void reduce(quern::Group<Visit>& visits, quern::Output& out) {
    out.row(visits.key().user, visits.key().second);
  }
};

quern::Command paths() {
  return {.name = "paths",
          .summary = "The pages that each user saw, in order",
          .options = {{"-n", "N", "Clicks to keep of each user (default: 100)"}},
          .example = "visits paths -n 3 clicks.csv",
          .make_job = [](const quern::Arguments& given) -> quern::Job {
            return Paths{given.count("-n").value_or(100)};
          }};
}

template <class J>
quern::Command without_options(const std::string& name, const std::string& summary) {
  return {.name = name,
          .summary = summary,
          .example = "visits " + name + " clicks.csv",
          .make_job = [](const quern::Arguments&) -> quern::Job { return J{}; }};
}

}  // namespace

int main(int argc, char** argv) {
  return quern::run_command_line(
      {argv, static_cast<std::size_t>(argc)},
      {paths(), without_options<Hits>("hits", "Clicks on each page"),
       without_options<LastSeen>("last-seen", "Each user's last click")});
}

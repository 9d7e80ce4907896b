// A stable sort of any table.

#include <quern/quern.h>

#include "jobs.h"

namespace jobs {
namespace {

/// The first key is the group, which the engine stores once for the rows that share it.
struct Sorted {
  quern::Key first_key;
  quern::Key other_keys;
  std::string_view row;

  static constexpr auto order = quern::group_by(&Sorted::first_key).then_by(&Sorted::other_keys);
};

class Sort {
 public:
  using Record = Sorted;

  explicit Sort(quern::Arguments given)
      : given_(std::move(given)),
        by_(given_.required("--by", "the columns to sort by, as in --by city,price:desc")) {}

  void configure(quern::Setup& setup) {
    const quern::Schema schema(setup);
    keys_ = quern::SortKey::list(schema, by_, quern::Direction::ascending);
    filter_ = {schema, given_.all("--where")};
    selection_ = {schema, given_.text("--select")};
    setup.header = selection_.header();
    setup.partitioner = quern::Partitioner::range;
  }

  void open(const quern::Table& table) {
    for (quern::SortKey& key : keys_) key.open(table);
    filter_.open(table);
    selection_.open(table);
  }

  void map(const quern::Row& row, quern::Emitter<Sorted>& out) {
    if (!filter_.passes(row)) return;
    keys_.front().add_to(first_key_.clear(), row);
    other_keys_.clear();
    for (const quern::SortKey& key : std::span(keys_).subspan(1)) key.add_to(other_keys_, row);
    out.emit({first_key_.key(), other_keys_.key(), selection_.of(row)});
  }

  static void reduce(const Sorted& sorted, quern::Output& out) { (out << sorted.row).end_row(); }

 private:
  quern::Arguments given_;
  std::string by_;
  std::vector<quern::SortKey> keys_;
  quern::Filter filter_;
  quern::Selection selection_;
  quern::KeyBuilder first_key_;
  quern::KeyBuilder other_keys_;
};

}  // namespace

quern::Command sort() {
  return {
      .name = "sort",
      .summary = "Sort a table's rows, keeping ties in their order",
      .options =
          {{"--by", "KEYS",
            "COLUMN[:asc|:desc][:num|:text|:date=FORMAT], with commas; lowest first unless :desc"},
           where_option(),
           select_option()},
      .example = "quern sort --by region,amount:desc sales.csv",
      .make_job = [](const quern::Arguments& given) -> quern::Job { return Sort(given); }};
}

}  // namespace jobs

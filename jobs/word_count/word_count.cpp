// How often each word occurs in plain text.

#include <quern/quern.h>

#include "jobs.h"

namespace jobs {
namespace {

struct Word {
  std::string_view text;
  std::int64_t count;

  static constexpr auto order = quern::group_by(&Word::text);
};

struct WordCount {
  using Record = Word;

  static void map(const quern::Line& line, quern::Emitter<Word>& out) {
    line.for_each_word([&](std::string_view word) { out.emit({word, 1}); });
  }

  static void combine(Word& into, const Word& from) { into.count += from.count; }

  static void reduce(quern::Group<Word>& group, quern::Output& out) {
    std::int64_t count = 0;
    for (const Word& word : group) count += word.count;
    out << group.key().text << '\t' << count;
    out.end_row();
  }
};

}  // namespace

quern::Command word_count() {
  return {.name = "word-count",
          .summary = "How often each word occurs in plain text",
          .example = "quern word-count book.txt",
          .make_job = [](const quern::Arguments& /*given*/) -> quern::Job { return WordCount{}; }};
}

}  // namespace jobs

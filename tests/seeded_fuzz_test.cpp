// The fuzzers' properties, on seeded inputs and on those that once broke them.

#include <gtest/gtest.h>

#include "fuzz/properties.h"
#include "input/kernels.h"
#include "support/runs.h"

namespace quern::test {
namespace {

std::string any_bytes(Random& random, std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += static_cast<char>(random.bits());
  return bytes;
}

std::string table_text(Random& random) {
  const std::size_t style = random.below(4);
  if (style == 0) return random.text(random.below(300), "a1,,;\"\" \n\r");
  const auto longest = random.pick<std::size_t>({4, 4, 18});
  std::string text;
  for (std::size_t cells = random.below(200); cells > 0; --cells) {
    std::string cell =
        random.text(random.below(longest + 1), style == 1 ? "0123456789" : "00123456789.-");
    if (style == 3) cell += random.text(random.below(3), "a,\n\r");
    if (random.below(3) == 0 || cell.find_first_of("\r\n") != std::string::npos) {
      cell.insert(0, 1, '"');
      cell += style == 3 && random.below(4) == 0 ? R"(""x")" : "\"";
    }
    const char* const slip = random.below(60) == 0 ? random.pick({" ", "\"", "x"}) : "";
    text += random.below(2) == 0 ? cell + slip : slip + cell;
    text += random.pick({",", ",", ",", ",", ",", "\n", "\r\n"});
  }
  return text;
}

TEST(SeededFuzz, EveryInstructionSetReadsAsTheScalarReaderDoes) {
  Random random(1);
  for (std::size_t set = 0; set < input::instruction_sets().size(); ++set) {
    for (int round = 0; round < 1200; ++round) {
      std::string bytes = any_bytes(random, 3);
      const auto wanted = [&](char byte) {
        return static_cast<unsigned char>(byte) % input::instruction_sets().size() == set;
      };
      while (!wanted(bytes[1])) bytes[1] = static_cast<char>(random.bits());
      ASSERT_EQ(check_reader(bytes + table_text(random)), "") << input::instruction_sets()[set];
    }
  }
}

TEST(SeededFuzz, NumbersAreExact) {
  Random random(2);
  const auto number = [&] {
    const auto digits = [&] {
      return random.text(random.pick<std::size_t>({0, 1, 2, 3, 8, 9, 18, 19, 40}),
                         random.pick({"0123456789", "09", "005"}));
    };
    std::string text = random.pick({"", "", "-", "+"});
    text += digits();
    if (random.below(2) == 0) text += random.pick({".", ".", ".", ","}) + digits();
    if (random.below(5) == 0)
      text += random.pick({"e", "E-", "e+"}) + std::to_string(random.below(210));
    return text;
  };
  for (int round = 0; round < 20'000; ++round)
    ASSERT_EQ(check_number(number() + " " + number()), "");
  for (const char* const pair :
       {"-9223372036854775808 9223372036854775807", "9223372036854775808 -0", "0.5 0.50", "-0.5 0",
        "1e2 100", "9007199254740993 9007199254740992"}) {
    EXPECT_EQ(check_number(pair), "");
  }
}

TEST(SeededFuzz, SpillFilesGiveBackTheirRecordsOrAnError) {
  Random random(3);
  for (int round = 0; round < 150; ++round) {
    const std::size_t size = 5 + random.below(600);
    const std::string bytes =
        round % 2 == 0 ? any_bytes(random, size) : random.text(size, {"\0\1\5\x24\xe4\xf0", 6});
    ASSERT_EQ(check_spill(bytes), "") << "round " << round;
  }
}

}  // namespace
}  // namespace quern::test

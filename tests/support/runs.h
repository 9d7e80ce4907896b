#pragma once

#include <quern/command.h>
#include <quern/run.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace quern::test {

/// The least that the engine accepts. A few hundred kilobytes of records spill at this budget.
inline constexpr std::uint64_t kTinyMemory = std::uint64_t{8} << 20;

/// The job's output, or `error: ` and its message. The inputs are called `in`, `in2`, `in3`…
std::string output_of(const Job& job, const std::vector<std::string>& inputs,
                      const Settings& settings = {}, Report* report = nullptr);
inline std::string output_of(const Job& job, std::string_view input, const Settings& settings = {},
                             Report* report = nullptr) {
  return output_of(job, std::vector{std::string(input)}, settings, report);
}

/// Runs the job at every split size that can matter. Returns the one result, or says that it
/// varies.
std::string output_at_every_split(const Job& job, const std::vector<std::string>& inputs,
                                  Settings settings = {});
inline std::string output_at_every_split(const Job& job, std::string_view input,
                                         const Settings& settings = {}) {
  return output_at_every_split(job, std::vector{std::string(input)}, settings);
}

/// Settings for a test's ReadOptions.
Settings reading(ReadOptions options);

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string text(std::size_t size, std::string_view alphabet);

  /// Any threads, partitions, partitioner, split size and memory that suit an input of this size.
  /// It also limits the instruction set.
  Settings settings(std::size_t input_size);

 private:
  std::mt19937_64 engine_;
};

std::string describe(const Settings& settings);

/// Lets the tests run more threads than the machine has cores.
void allow_many_threads();

}  // namespace quern::test

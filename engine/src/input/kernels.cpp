#include "input/kernels.h"

#include <quern/error.h>
#include <quern/text.h>

// Highway compiles this file once for each instruction set.
#ifndef HWY_WANT_AVX3_DL
#define HWY_WANT_AVX3_DL
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/kernels.cpp"
#include <hwy/foreach_target.h>

// These must follow foreach_target.h.
#include "input/kernels/index-inl.h"
#include "input/kernels/numbers-inl.h"
#include "input/kernels/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quern::input::HWY_NAMESPACE {
namespace {

Kernels own_kernels() { return {classify, index, sum_rows, read_column}; }

}  // namespace
}  // namespace quern::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern::input {
namespace {

HWY_EXPORT(own_kernels);

std::vector<std::int64_t> all_targets() {
  static const std::vector<std::int64_t> before_any_limit = hwy::SupportedAndGeneratedTargets();
  return before_any_limit;
}

}  // namespace

Kernels kernels() { return HWY_DYNAMIC_DISPATCH(own_kernels)(); }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const std::int64_t target : all_targets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

void limit_instruction_set(std::string_view name) {
  std::string known;
  for (const std::int64_t target : all_targets()) {
    // Better targets have lower bits.
    if (equal_ignoring_case(name, hwy::TargetName(target))) return hwy::DisableTargets(target - 1);
    known += std::string(" ") + hwy::TargetName(target);
  }
  throw Error(in_quotes(name) + " is not an instruction set of this CPU; it has" + known,
              Error::Kind::usage);
}

}  // namespace quern::input
#endif

// libFuzzer's entry. It is compiled once for each property, which QUERN_PROPERTY names.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/properties.h"

#ifndef QUERN_PROPERTY
#define QUERN_PROPERTY check_reader
#endif

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string problem =
      quern::test::QUERN_PROPERTY({reinterpret_cast<const char*>(data), size});
  if (problem.empty()) return 0;
  std::fprintf(stderr, "%s\n", problem.c_str());
  std::abort();
}

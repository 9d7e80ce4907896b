#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

// Finds the fields of a plain struct, so that a record needs no serialisation code of its own.

namespace quern::detail {

inline constexpr std::size_t kMaxFields = 10;

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor): stands for a field of any type
};

template <class T, class... Fields>
constexpr std::size_t count_fields() {
  if constexpr (sizeof...(Fields) <= kMaxFields && requires { T{Fields{}..., AnyField{}}; }) {
    return count_fields<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

/// Calls `visit` with each field of `object`, in order.
template <class T, class Visit>
[[gnu::always_inline]] inline void for_each_field(T& object, Visit visit) {
  constexpr std::size_t kCount = count_fields<std::remove_const_t<T>>();
  static_assert(kCount >= 1 && kCount <= kMaxFields,
                "A record has from 1 to 10 fields. Put more in a nested struct.");
#define QUERN_VISIT_FIELDS(count, ...)                                                          \
  if constexpr (kCount == (count)) {                                                            \
    auto& [__VA_ARGS__] = object;                                                               \
    [&](auto&... fields) __attribute__((always_inline)) { (visit(fields), ...); }(__VA_ARGS__); \
  }
  QUERN_VISIT_FIELDS(1, a)
  QUERN_VISIT_FIELDS(2, a, b)
  QUERN_VISIT_FIELDS(3, a, b, c)
  QUERN_VISIT_FIELDS(4, a, b, c, d)
  QUERN_VISIT_FIELDS(5, a, b, c, d, e)
  QUERN_VISIT_FIELDS(6, a, b, c, d, e, f)
  QUERN_VISIT_FIELDS(7, a, b, c, d, e, f, g)
  QUERN_VISIT_FIELDS(8, a, b, c, d, e, f, g, h)
  QUERN_VISIT_FIELDS(9, a, b, c, d, e, f, g, h, i)
  QUERN_VISIT_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
#undef QUERN_VISIT_FIELDS
}

}  // namespace quern::detail

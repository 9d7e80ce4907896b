#pragma once

#include <quern/detail/bytes.h>

#include <cstdint>
#include <string_view>

#include "shuffle/rules.h"

// A group's bytes are stored once for a cluster of its records. Each record is a varint of twice
// its key's size, odd if a varint of its value's size follows, then the key and the value.

namespace quern::shuffle {

struct Cluster {
  const char* key;  ///< the group's bytes, by which clusters are sorted
  const char* records;
  std::uint32_t key_size;
  std::uint32_t count;

  [[nodiscard]] std::string_view group() const { return {key, key_size}; }
};

[[nodiscard]] inline std::size_t max_stored_size(RecordView record) {
  return detail::kMaxVarintSize + record.key_size + record.value_size;
}

/// Both sides are padded.
inline char* put_record(char* to, RecordView record) {
  to =
      detail::put_varint(to, std::uint64_t{record.key_size} * 2 + (record.value_size != 0 ? 1 : 0));
  if (record.value_size != 0) to = detail::put_varint(to, record.value_size);
  return detail::copy_padded(to, record.key, std::size_t{record.key_size} + record.value_size);
}

inline RecordView take_record(const char*& from) {
  const std::uint64_t header = detail::take_varint(from);
  const std::uint64_t value_size = header % 2 != 0 ? detail::take_varint(from) : 0;
  const RecordView record{from, static_cast<std::uint32_t>(header / 2),
                          static_cast<std::uint32_t>(value_size)};
  from += header / 2 + value_size;
  return record;
}

inline char* put_group(char* to, std::string_view group) {
  return detail::copy_padded(detail::put_varint(to, group.size()), group.data(), group.size());
}

inline std::string_view take_group(const char*& from) {
  const std::size_t size = detail::take_varint(from);
  from += size;
  return {from - size, size};
}

}  // namespace quern::shuffle

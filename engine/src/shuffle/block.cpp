#include "shuffle/block.h"

#include <algorithm>
#include <vector>

namespace quern::shuffle {

Block Block::with_sorted(std::uint32_t index) const {
  const Cluster unsorted = cluster(index);
  if ((unsorted.records[-1] & kUnsorted) == 0) return *this;
  std::vector<RecordView> records;
  for (const char* from = unsorted.records; records.size() < unsorted.count;)
    records.push_back(take_record(from));
  std::ranges::sort(records, {}, &RecordView::key_bytes);

  BlockHeader header = header_;
  const auto bytes = std::make_shared<Buffer<char>>();
  bytes->reserve(header.size);
  bytes->append({data_, unsorted.records});
  bytes->end()[-1] = static_cast<char>(unsorted.count);
  for (const RecordView record : records) {
    if (index + 1 == header.clusters)
      header.last_record = static_cast<std::uint32_t>(bytes->size());
    bytes->set_end(put_record(bytes->end(), record));
  }
  bytes->append({data_ + bytes->size(), data_ + header.size});
  detail::store(bytes->data(), header);
  return {bytes->data(), bytes};
}

}  // namespace quern::shuffle

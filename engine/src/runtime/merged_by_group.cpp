// Hash partitions become one ordered output by a second shuffle, whose records are pieces of text
// under the key of the group that wrote them. So it spills, and stays in budget, as the first does.

#include <quern/error.h>

#include <map>
#include <mutex>
#include <string>

#include "base/units.h"
#include "runtime/merge.h"
#include "runtime/partition_outputs.h"
#include "runtime/shuffle_outbox.h"
#include "shuffle/partitioner.h"

namespace quern::runtime {
namespace {

using detail::RecordView;

// A piece's key is its partition and a serial number. Its value is the text and the text's size,
// after the group's first record if the job's comparators need that.
std::string_view text_of(RecordView piece) {
  const char* const end = piece.value() + piece.value_size - sizeof(std::uint32_t);
  return {end - detail::load<std::uint32_t>(end), end};
}

std::uint32_t partition_of(RecordView piece) {
  const char* key = piece.key;
  return static_cast<std::uint32_t>(detail::take_magnitude(key));
}

class MergedByGroup final : public PartitionOutput {
 public:
  MergedByGroup(const Context& job, unsigned workers, std::size_t allowance)
      : job_(job),
        allowance_(allowance),
        runs_(workers),
        rules_{.program = job.plan.rules.program,
               .comparators = job.plan.rules.comparators,
               .limit = {},
               .record_cost = job.plan.rules.record_cost} {}

  std::unique_ptr<PartitionOutbox> open(unsigned worker) override {
    return std::make_unique<Box>(*this, worker);
  }

  void finish() override {
    const Merge merge(job_, rules_, join_runs(std::move(runs_)), job_.plan.memory.for_reducers());
    job_.monitor.begin_phase("merge", merge.bytes());
    for (const auto& [partition, text] : set_up_text_) job_.target.write(text);
    merge.for_each_range(job_.plan.check, [this](detail::Outbox& text) -> Merge::RangeTask {
      return [this, &text](std::uint64_t /*range*/, shuffle::GroupStream& groups) {
        copy_text(groups, text);
      };
    });
    for (const auto& [partition, text] : clean_up_text_) job_.target.write(text);
  }

 private:
  class Box final : public PartitionOutbox {
   public:
    Box(MergedByGroup& owner, unsigned worker)
        : owner_(&owner),
          worker_(worker),
          pieces_(owner.job_, owner.rules_, owner.allowance_, nullptr) {}

    void begin_partition(std::uint32_t /*section*/, std::uint32_t partition) override {
      partition_ = partition;
      outside_groups_ = &owner_->set_up_text_;
    }
    void begin_group(const detail::GroupSource& group) override {
      flush();
      in_group_ = true;
      fields_ = group.group.substr(detail::kPartitionPrefixSize);
      record_ = {group.first.value(), owner_->rules_.comparators ? group.first.value_size : 0};
      if (const std::size_t size = fields_.size() + record_.size();
          size > owner_->job_.plan.memory.record_limit / 8) {
        throw Error("a group's key of " + format_size(size) +
                    " is too long to merge hash partitions by in this much "
                    "memory; leave out --partitions and --partitioner, or raise --memory");
      }
    }
    void end_group() override {
      group_ends_ = true;
      flush();
      if (!held_.empty()) add_piece(held_.view());
      group_ends_ = false;
      in_group_ = false;
    }
    void begin_clean_up() override {
      flush();
      outside_groups_ = &owner_->clean_up_text_;
    }
    void end_partition() override { flush(); }
    void close() override { owner_->runs_[worker_] = pieces_.take_runs(); }

   private:
    void deliver() override {
      if (!in_group_) {
        const std::lock_guard lock(owner_->mutex_);
        (*outside_groups_)[partition_] += bytes.view();
      } else if (held_.empty() && group_ends_) {
        add_piece(bytes.view());
      } else {
        // Every piece repeats the key, so it must not be much shorter.
        held_.append(bytes);
        if (held_.size() >= fields_.size() + record_.size()) add_piece(held_.view());
      }
    }

    void add_piece(std::string_view text) {
      const Slot slot = pieces_.room_for_record(fields_.size() + record_.size() + text.size() +
                                                3 * detail::kMaxMagnitudeSize);
      char* const key = detail::copy_text(slot.start, fields_);
      char* const value =
          detail::put_magnitude(detail::put_magnitude(key, partition_, detail::kAscending),
                                pieces_.records, detail::kAscending);
      char* const end = detail::store(detail::copy_text(detail::copy_text(value, record_), text),
                                      static_cast<std::uint32_t>(text.size()));
      pieces_.add_record(slot, key, value, end);
      pieces_.flush_if_full();
      held_.clear();
    }

    MergedByGroup* owner_;
    unsigned worker_;
    ShuffleOutbox pieces_;
    std::uint32_t partition_ = 0;
    bool in_group_ = false;
    bool group_ends_ = false;
    std::string_view fields_;
    std::string_view record_;
    detail::Buffer<char> held_;
    std::map<std::uint32_t, std::string>* outside_groups_ = nullptr;
  };

  void copy_text(shuffle::GroupStream& groups, detail::Outbox& text) const {
    Output out(text, {});
    while (groups.next_group()) {
      do {
        for (const RecordView piece : groups.records) {
          if (job_.plan.check && partition_of(piece) != partition_of(groups.first)) {
            shuffle::Checker::report_split_group(partition_of(groups.first), partition_of(piece));
          }
          out << text_of(piece);
        }
      } while (groups.refill());
    }
  }

  const Context& job_;
  std::size_t allowance_;
  std::vector<std::vector<shuffle::Run>> runs_;
  shuffle::Rules rules_;
  std::mutex mutex_;
  std::map<std::uint32_t, std::string> set_up_text_;
  std::map<std::uint32_t, std::string> clean_up_text_;
};

}  // namespace

std::unique_ptr<PartitionOutput> merged_by_group(const Context& job, unsigned workers,
                                                 std::size_t allowance) {
  return std::make_unique<MergedByGroup>(job, workers, allowance);
}

}  // namespace quern::runtime

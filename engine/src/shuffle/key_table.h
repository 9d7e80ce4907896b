#pragma once

#include <quern/detail/buffer.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/hash.h"
#include "os/machine.h"

namespace quern::shuffle {

/// Numbers the distinct keys that one thread sees, from 0, and keeps a `Payload` for each.
/// It looks keys up a batch at a time, so that their cache misses overlap. Keys of up to `kWords`
/// words are the quickest.
template <class Payload, std::size_t kWords = 2>
class KeyTable {
 public:
  /// More would gain little, and sorting them could not be cancelled in time.
  static constexpr std::size_t kMaxKeys = std::size_t{3} << 19;

  struct Ignore {
    void operator()(const auto& /*item*/) const {}
  };

  /// Of a padded key. It is the same in every thread, and unrelated to any table's own.
  [[nodiscard, gnu::always_inline]] static std::uint64_t hash(std::string_view key) {
    return probe_for(key, {0x243f6a8885a308d3, 0x93198a2e03707345}).hash;
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t memory() const {
    return size() * (sizeof(Entry) + 4 * kSlotsPerKey * 3 / 2) + long_keys_.size();
  }
  [[nodiscard]] Payload& payload(std::size_t id) const { return entries_[id].payload; }
  /// Padded, and valid until the next insertion.
  [[nodiscard]] std::string_view key(std::size_t id) const { return bytes_of(entries_[id]); }

  /// Until `clear`, a new key is not added. It goes to `absent`, and not to `visit`.
  void freeze() { frozen_ = true; }
  [[nodiscard]] bool is_frozen() const { return frozen_; }

  void clear() {
    frozen_ = false;
    entries_.clear();
    long_keys_.clear();
    slots_.clear();
  }

  /// For each item, calls `visit(item, id, payload, is_new)` for the padded key `key_of(item)`.
  /// `prefetch(id)` is told of the likely id well before that. No payload moves during the call.
  template <class Item, class KeyOf, class Prefetch, class Visit, class Absent = Ignore>
  [[gnu::always_inline]] void find_all(std::span<const Item> items, KeyOf key_of, Prefetch prefetch,
                                       Visit visit, Absent absent = {}) {
    make_room(items.size());
    const Lookup lookup{{slots_.data(), slots_.size() - 1}, entries_.data(), seed_};
    const auto find_one = [&](const Item& item, const Probe& probe) __attribute__((always_inline)) {
      bool is_new = false;
      const std::uint32_t id = find(lookup, probe, key_of(item), is_new);
      if (id == kAbsent) return absent(item);
      visit(item, id, lookup.entries[id].payload, is_new);
    };
    if (size() < kFitsCache) {
      for (const Item& item : items) find_one(item, probe_for(key_of(item), lookup.seed));
      return;
    }
    // A burst of items takes three steps, each a round after the prefetches that it needs. A
    // prefetch may wait for the page tables, so they stand side by side and wait together.
    std::array<std::array<Probe, kBurst>, 4> bursts;
    const auto each_in = [&](std::size_t burst, auto step) __attribute__((always_inline)) {
      if (burst >= (items.size() + kBurst - 1) / kBurst) return;
      const std::span<const Item> rest = items.subspan(burst * kBurst);
      Probe* probe = bursts[burst % bursts.size()].data();
      for (const Item& item : rest.first(std::min(rest.size(), kBurst))) step(item, *probe++);
    };
    for (std::size_t round = 0; round * kBurst < items.size() + 2 * kBurst; ++round) {
      each_in(round, [&](const Item& item, Probe& probe) __attribute__((always_inline)) {
        probe = probe_for(key_of(item), lookup.seed);
      });
      each_in(round, [&](const Item& /*item*/, const Probe& probe) __attribute__((always_inline)) {
        __builtin_prefetch(&lookup.slots.at(probe.hash));
      });
      each_in(round - 1, [&](const Item& /*item*/, Probe& probe) __attribute__((always_inline)) {
        probe.likely_id = likely_id(lookup.slots, probe.hash);
        __builtin_prefetch(lookup.entries + probe.likely_id);
        if constexpr (64 % sizeof(Entry) != 0)
          __builtin_prefetch(lookup.entries + probe.likely_id + 1);
        prefetch(probe.likely_id);
      });
      each_in(round - 2, [&](const Item& item, const Probe& probe) __attribute__((always_inline)) {
        Entry& likely = lookup.entries[probe.likely_id];
        if (holds(likely, probe, key_of(item))) [[likely]] {
          visit(item, probe.likely_id, likely.payload, false);
        } else {
          find_one(item, probe);
        }
      });
    }
  }

 private:
  static constexpr std::size_t kInline = 8 * kWords;
  using Words = std::array<std::uint64_t, kWords>;
  static constexpr std::uint32_t kAbsent = UINT32_MAX;
  static constexpr std::size_t kFitsCache = 4096;
  static constexpr std::size_t kBurst = 32;
  static constexpr std::size_t kSlotsPerKey = 3;
  static constexpr std::uint32_t kIdMask = (1U << 24) - 1;

  /// A short key is held in `words`, padded with zeros. For a long one they hold its hash and its
  /// offset in `long_keys_`.
  struct Entry {
    Words words;
    std::uint32_t size;
    Payload payload;
  };
  struct Probe {
    Words words;
    std::uint64_t hash;
    std::uint32_t likely_id;
  };
  /// A slot is 0, or eight bits of the hash, never all zero, above an id.
  struct Slots {
    std::uint32_t* slots;
    std::size_t mask;
    [[nodiscard]] std::uint32_t& at(std::uint64_t hash) const { return slots[hash & mask]; }
  };

  using Seed = std::array<std::uint64_t, 2>;
  /// The members that a search needs, as locals that a visitor's stores can't alias.
  struct Lookup {
    Slots slots;
    Entry* entries;
    Seed seed;
  };

  static std::uint32_t tag_of(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash >> 56 | 1) << 24;
  }

  static std::uint64_t mix(const Words& words, const Seed& seed) {
    std::uint64_t hash = words[0] ^ seed[0];
    for (std::size_t i = 1; i < kWords; ++i) {
      const __uint128_t product = __uint128_t{hash} * (words[i] ^ seed[1]);
      hash = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }
    return kWords > 2 ? hash : std::rotl(hash * 0x9e3779b97f4a7c15, 28);
  }

  [[gnu::always_inline]] static Probe probe_for(std::string_view key, const Seed& seed) {
    static constexpr std::array<std::int64_t, 8> kOnesThenZeros{-1, -1, -1, -1};
    Probe probe{};
    if (key.size() > kInline) [[unlikely]] {
      probe.words[0] = probe.hash = hash_long(key, seed[0]);
      return probe;
    }
    const char* const mask = reinterpret_cast<const char*>(&kOnesThenZeros[4]) - key.size();
    for (std::size_t i = 0; i < kWords; ++i) {
      probe.words[i] = detail::load_by_words<std::uint64_t>(key.data() + 8 * i) &
                       detail::load<std::uint64_t>(mask + 8 * i);
    }
    probe.hash = mix(probe.words, seed);
    return probe;
  }
  [[gnu::noinline]] static std::uint64_t hash_long(std::string_view key, std::uint64_t seed) {
    return hash_bytes(key, seed);
  }

  [[nodiscard, gnu::always_inline]] bool holds(const Entry& entry, const Probe& probe,
                                               std::string_view key) const {
    std::uint64_t difference = (entry.size ^ key.size()) | (entry.words[0] ^ probe.words[0]);
    if (key.size() > kInline) return difference == 0 && bytes_of(entry) == key;
    for (std::size_t i = 1; i < kWords; ++i) difference |= entry.words[i] ^ probe.words[i];
    return difference == 0;
  }

  [[nodiscard]] std::string_view bytes_of(const Entry& entry) const {
    return {entry.size > kInline ? long_keys_.data() + entry.words[1]
                                 : reinterpret_cast<const char*>(&entry.words),
            entry.size};
  }

  /// Looks at two slots, without a branch.
  static std::uint32_t likely_id(Slots slots, std::uint64_t hash) {
    const std::uint32_t tag = tag_of(hash);
    return std::min(slots.at(hash) ^ tag, slots.at(hash + 1) ^ tag) & kIdMask;
  }

  [[gnu::always_inline]] std::uint32_t find(const Lookup& lookup, const Probe& probe,
                                            std::string_view key, bool& is_new) {
    const Slots slots = lookup.slots;
    const std::uint32_t tag = tag_of(probe.hash);
    for (std::uint64_t at = probe.hash;; ++at) {
      const std::uint32_t id = slots.at(at) ^ tag;
      if (id <= kIdMask) [[likely]] {
        if (holds(lookup.entries[id], probe, key)) [[likely]]
          return id;
      } else if (id == tag) {
        if (frozen_) return kAbsent;
        is_new = true;
        slots.at(at) = tag | static_cast<std::uint32_t>(size());
        return insert(key);
      }
    }
  }

  [[gnu::noinline]] std::uint32_t insert(std::string_view key) {
    Probe probe = probe_for(key, seed_);
    if (key.size() > kInline) {
      probe.words[1] = long_keys_.size();
      long_keys_.append(key);
    }
    entries_.push_back({probe.words, static_cast<std::uint32_t>(key.size()), {}});
    return static_cast<std::uint32_t>(size() - 1);
  }

  /// A small table is kept sparser, since a collision costs a mispredicted branch.
  void make_room(std::size_t more) {
    const std::size_t keys = size() + more;
    entries_.reserve(keys);
    const std::size_t wanted = std::max(keys * kSlotsPerKey, std::min(keys, kFitsCache) * 16);
    if (wanted > slots_.size()) [[unlikely]]
      rehash(std::bit_ceil(wanted));
  }

  [[gnu::noinline]] void rehash(std::size_t count) {
    slots_.release();
    slots_.resize(count);
    std::ranges::fill(slots_, 0);
    const Slots slots{slots_.data(), count - 1};
    std::array<std::uint64_t, kBurst> hashes{};
    for (std::size_t first = 0; first < size(); first += kBurst) {
      const std::size_t burst = std::min(kBurst, size() - first);
      for (std::size_t i = 0; i < burst; ++i) {
        const Entry& entry = entries_[first + i];
        hashes[i] = entry.size > kInline ? entry.words[0] : mix(entry.words, seed_);
        __builtin_prefetch(&slots.at(hashes[i]), 1);
      }
      for (std::size_t i = 0; i < burst; ++i) {
        std::uint64_t at = hashes[i];
        while (slots.at(at) != 0) ++at;
        slots.at(at) = tag_of(hashes[i]) | static_cast<std::uint32_t>(first + i);
      }
    }
  }

  // Random, so that no input can be made to collide. Ids, and so the output, don't depend on it.
  Seed seed_{os::random_bits(), os::random_bits()};
  detail::Buffer<std::uint32_t> slots_;
  detail::Buffer<Entry> entries_;
  detail::Buffer<char> long_keys_;
  bool frozen_ = false;
};

}  // namespace quern::shuffle

// A map from hashes to numbers that is emptied at once and keeps its memory, so that a warm trace
// allocates nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace kiln::detail {

class NumberTable {
 public:
  /// The number for `hash`, which is `otherwise` if it is new. It lasts until the next call.
  std::uint32_t& find_or_add(std::uint64_t hash, std::uint32_t otherwise) {
    if (2 * count_ >= entries_.size()) grow();
    const std::size_t mask = entries_.size() - 1;
    for (std::size_t k = hash * 0x9e3779b97f4a7c15 >> 40;; ++k) {
      Entry& entry = entries_[k & mask];
      if (entry.round != round_) {
        ++count_;
        entry = {hash, round_, otherwise};
      }
      if (entry.hash == hash) return entry.number;
    }
  }

  void clear() { round_ += std::exchange(count_, 0) != 0 ? 1 : 0; }

 private:
  struct Entry {
    std::uint64_t hash = 0;
    std::uint64_t round = 0;
    std::uint32_t number = 0;
  };

  [[gnu::noinline]] void grow() {
    const auto old =
        std::exchange(entries_, std::vector<Entry>(entries_.empty() ? 256 : 2 * entries_.size()));
    count_ = 0;
    for (const Entry& entry : old) {
      if (entry.round == round_) find_or_add(entry.hash, entry.number);
    }
  }

  std::vector<Entry> entries_;
  std::size_t count_ = 0;
  std::uint64_t round_ = 1;
};

}  // namespace kiln::detail

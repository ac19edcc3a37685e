// How a key lies in a table: as 32-bit words, each with 31 bits of the key above a bit that is set.
//
// So no key needs a value that means "empty", and an item takes a slot word by word, with one
// compare-and-swap from zero for each. At the first word that holds something else, it goes on to
// the next slot. Whoever sets a word has matched all before it, so a slot ends up with the whole
// key of some item, and no item waits for another or needs a fence. A word never changes once it is
// set, so a plain load that finds one is final.
#pragma once

#include "ranges/hooks.hpp"

namespace kiln::detail {

class KeyCode {
 public:
  static constexpr std::size_t word_bits = 31;

  /// With `bits`, the key is one unsigned number that has no more.
  explicit KeyCode(const Type& key, std::size_t bits = 0);

  [[nodiscard]] const Type& key() const { return *key_; }
  /// An array of the words.
  [[nodiscard]] const Type& type() const { return *words_; }
  [[nodiscard]] std::size_t size() const { return words_->leaves.size(); }
  [[nodiscard]] std::size_t bits() const { return bits_; }

  [[nodiscard]] LeafList encode(Leaves key) const;
  /// It gives +0 for either zero, and one NaN for all.
  [[nodiscard]] LeafList decode(Leaves words) const;

 private:
  /// Some bits of a leaf, which lie in one word.
  struct Piece {
    std::size_t leaf, in_leaf, word, in_word, bits;
  };
  void for_each_piece(FunctionRef<void(const Piece&)> visit) const;

  const Type* key_;
  std::size_t bits_;
  const Type* words_;
};

}  // namespace kiln::detail

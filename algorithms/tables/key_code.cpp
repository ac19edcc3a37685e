// Records the cutting of keys into words, and their joining.
#include "algorithms/tables/key_code.hpp"

#include <algorithm>

#include <kiln/dsl/hash.hpp>

#include "dsl/literals.hpp"
#include "engine/chunks.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail {
namespace {

std::size_t width_of(const Type& key) {
  std::size_t bits = 0;
  for (const Leaf& leaf : key.leaves) bits += key_width(leaf.kind);
  return bits;
}

// `to`, with `bits` bits of `from` moved from one place to another.
Term with_bits(const Term& to, std::size_t to_place, const Term& from, std::size_t from_place,
               std::size_t bits) {
  const Term low = convert(with_literal(Op::shift_right, from, from_place), to.kind);
  const Term piece = with_literal(Op::bit_and, low, (std::uint64_t{1} << bits) - 1);
  return operate(Op::bit_or, to.kind, {to, with_literal(Op::shift_left, piece, to_place)});
}

}  // namespace

KeyCode::KeyCode(const Type& key, std::size_t bits)
    : key_(&key),
      bits_(bits != 0 ? bits : width_of(key)),
      words_(&array_of(type_of<std::uint32_t>(), divide_up(bits_, word_bits))) {}

void KeyCode::for_each_piece(FunctionRef<void(const Piece&)> visit) const {
  std::size_t position = 0;
  for (std::size_t leaf = 0; leaf < key_->leaves.size(); ++leaf) {
    const std::size_t width = std::min(key_width(key_->leaves[leaf].kind), bits_);
    for (std::size_t done = 0; done < width;) {
      const std::size_t bits = std::min(width - done, word_bits - position % word_bits);
      visit({leaf, done, position / word_bits, position % word_bits + 1, bits});
      done += bits;
      position += bits;
    }
  }
}

LeafList KeyCode::encode(Leaves key) const {
  LeafList bits(key), words(*words_);
  std::ranges::transform(key, bits.begin(), key_bits);
  std::ranges::fill(words, literal_of(Kind::u32, 1));
  for_each_piece([&](const Piece& piece) {
    Term& word = words[piece.word];
    word = with_bits(word, piece.in_word, bits[piece.leaf], piece.in_leaf, piece.bits);
  });
  return words;
}

LeafList KeyCode::decode(Leaves words) const {
  LeafList key(*key_);
  const std::vector<Leaf>& leaves = key_->leaves;
  for (std::size_t k = 0; k < leaves.size(); ++k) key[k] = literal_of(word_for(leaves[k].kind), 0);
  for_each_piece([&](const Piece& piece) {
    Term& leaf = key[piece.leaf];
    leaf = with_bits(leaf, piece.in_leaf, words[piece.word], piece.in_word, piece.bits);
  });
  for (std::size_t k = 0; k < leaves.size(); ++k) key[k] = from_raw_bits(key[k], leaves[k].kind);
  return key;
}

}  // namespace kiln::detail

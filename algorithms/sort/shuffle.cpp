// Records the index arithmetic of a shuffle.
#include <algorithm>
#include <bit>
#include <random>
#include <vector>

#include <kiln/algorithms/shuffle.hpp>
#include <kiln/dsl/control.hpp>

#include "algorithms/sort/scramble.hpp"

namespace kiln::detail {
namespace {

using Word = Value<std::uint32_t>;

// A Feistel network mixes narrow halves badly, so short ranges are found among more indices.
constexpr int least_shuffled_bits = 8;
constexpr int shuffle_rounds = 12;

}  // namespace

// A Feistel network permutes the indices below a power of two. It is applied again until the index
// lands inside the range, which it must, since its cycle started there.
IndexValue shuffled_index(const IndexValue& i, std::size_t size, std::uint64_t seed) {
  const int bits =
      std::max<int>(std::bit_width(std::max<std::size_t>(size, 1) - 1), least_shuffled_bits);
  const int low_bits = bits / 2;
  const auto mask_of = [](int width) { return Word(~std::uint32_t{0} >> (32 - width)); };
  const Word low_mask = mask_of(low_bits);
  const Word high_mask = mask_of(bits - low_bits);
  std::mt19937_64 engine(seed);
  std::vector<Word> keys;
  keys.reserve(shuffle_rounds);
  for (int round = 0; round < shuffle_rounds; ++round) {
    keys.emplace_back(static_cast<std::uint32_t>(engine()));
  }

  Var<std::uint64_t> index(cast<std::uint64_t>(i));
  const auto permute = [&] {
    Word low = cast<std::uint32_t>(index) & low_mask;
    Word high = cast<std::uint32_t>(index >> low_bits);
    for (int round = 0; round < shuffle_rounds; round += 2) {
      low = (low + scrambled(high ^ keys[round])) & low_mask;
      high = (high + scrambled(low ^ keys[round + 1])) & high_mask;
    }
    index = cast<std::uint64_t>(high) << low_bits | low;
    return index >= std::uint64_t{size};
  };
  loop_while(permute, [] {});
  return cast<std::int64_t>(index);
}

}  // namespace kiln::detail

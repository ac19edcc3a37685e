// Records the index arithmetic of the set operations, selection and shuffle, which no element type
// changes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include <kiln/algorithms/selection.hpp>
#include <kiln/algorithms/set_operations.hpp>
#include <kiln/algorithms/shuffle.hpp>
#include <kiln/dsl/control.hpp>

#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

using Word = Value<std::uint32_t>;
using LongWord = Value<std::uint64_t>;

// A Feistel network mixes narrow halves badly, so short ranges are found among more indices.
constexpr int least_shuffled_bits = 8;
constexpr int shuffle_rounds = 12;

// Each bit of the result depends on all of `x`.
Word scrambled(Word x) {
  for (const std::uint32_t odd : {0x9e3779b1U, 0xd2511f53U}) {
    x = x * constant(odd);
    x = x ^ (x >> constant(15));
  }
  return x;
}

// The number of elements just before `own` that tie with it, in steps that double and then halve.
IndexValue rank_in_run(const IndexValue& own, IndexTest ties) {
  const auto reaches = [&](const IndexValue& distance) -> Value<bool> {
    return distance <= own ? ties(own - distance) : Value<bool>(constant(false));
  };
  Var<std::int64_t> rank(constant(0));
  Var<std::int64_t> step(constant(1));
  loop_while([&] { return reaches(rank + step); },
             [&] {
               rank += step;
               step += step;
             });
  loop_while([&] { return step > constant(1); },
             [&] {
               step >>= constant(1);
               if (reaches(rank + step)) rank += step;
             });
  return rank;
}

}  // namespace

Value<bool> has_partner(const IndexValue& own, IndexTest ties_own, const IndexValue& start,
                        int step, std::size_t count, IndexTest ties_other) {
  const auto ties_at = [&](const IndexValue& i) -> Value<bool> {
    const bool inside = cast<std::uint64_t>(i) < std::uint64_t{count};
    return inside ? ties_other(i) : Value<bool>(constant(false));
  };
  Var<bool> paired(call(ties_at, start));
  when(paired, [&] {
    const IndexValue rank = rank_in_run(own, ties_own);
    if (rank != constant(0)) paired = ties_at(start + rank * constant(step));
  });
  return paired;
}

Bracket bracket_of(std::size_t rank, std::size_t size) {
  constexpr TuningTable::Selection tuning = TuningTable::selection;
  if (size < tuning.sampled_from) return {};
  const std::size_t samples =
      std::clamp(size / tuning.elements_per_sample, tuning.least_samples, tuning.most_samples);
  const double share = static_cast<double>(rank) / static_cast<double>(size);
  const double middle = share * static_cast<double>(samples);
  // Four standard deviations, and room for the skew near either end.
  const double margin = 4 * std::sqrt(middle * (1 - share)) + 4;
  return {samples, static_cast<std::size_t>(std::max(middle - margin, 0.0)),
          std::min(static_cast<std::size_t>(middle + margin), samples - 1)};
}

IndexValue sampled_index(const IndexValue& i, std::size_t samples, std::size_t size) {
  const std::uint64_t stretch = size / samples;
  const LongWord jitter = cast<std::uint64_t>(scrambled(cast<std::uint32_t>(i))) % stretch;
  return cast<std::int64_t>(cast<std::uint64_t>(i) * stretch + jitter);
}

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

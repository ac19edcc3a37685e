// Philox and the distributions: in the kernel language, and in plain C++ for the host.
#include <kiln/dsl/random.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/function.hpp>

#include "dsl/wide.hpp"

namespace kiln::detail {
namespace {

using Word = std::uint32_t;
using Words = Vec<Word, 4>;
using Wide = std::uint64_t;

Value<Word> high_word(const Value<Wide>& x) { return cast<Word>(x >> constant(32)); }

constexpr Word rounds = 10;
constexpr Wide first_multiplier = 0xD2511F53;
constexpr Wide second_multiplier = 0xCD9E8D57;
constexpr Word low_key_step = 0x9E3779B9;
constexpr Word high_key_step = 0xBB67AE85;

std::array<Word, 4> encrypted(std::array<Word, 4> x, Word key_low, Word key_high) {
  for (Word round = 0; round < rounds; ++round) {
    const Wide p = x[0] * first_multiplier;
    const Wide q = x[2] * second_multiplier;
    x = {static_cast<Word>(q >> 32) ^ x[1] ^ (key_low + round * low_key_step), static_cast<Word>(q),
         static_cast<Word>(p >> 32) ^ x[3] ^ (key_high + round * high_key_step),
         static_cast<Word>(p)};
  }
  return x;
}

void encrypt(Var<Words>& x, const Value<Word>& key_low, const Value<Word>& key_high) {
  if (!tracing()) {
    const auto [a, b, c, d] =
        encrypted({x.x.get(), x.y.get(), x.z.get(), x.w.get()}, key_low.get(), key_high.get());
    x = Words{a, b, c, d};
    return;
  }
  loop(constant(0U), constant(rounds), [&](const auto& round) {
    const Value<Wide> p = cast<Wide>(x.x) * constant(first_multiplier);
    const Value<Wide> q = cast<Wide>(x.z) * constant(second_multiplier);
    x = make<Words>(high_word(q) ^ x.y ^ (key_low + round * constant(low_key_step)), cast<Word>(q),
                    high_word(p) ^ x.w ^ (key_high + round * constant(high_key_step)),
                    cast<Word>(p));
  });
}

// Box and Muller's pair, as a radius and an angle.
template <class T>
std::pair<Value<T>, Value<T>> polar_normal(RandomStream& stream) {
  const auto u = from_term<Value<T>>(stream.uniform(kind_of<T>));
  const auto v = from_term<Value<T>>(stream.uniform(kind_of<T>));
  return {sqrt(constant(T{-2}) * log(constant(T{1}) - u)),
          constant(2 * std::numbers::pi_v<T>) * (v - constant(T{0.5}))};
}

template <class T>
std::pair<T, T> polar_normal(PlainStream& stream) {
  const auto u = from_bits<T>(stream.uniform(kind_of<T>).bits);
  const auto v = from_bits<T>(stream.uniform(kind_of<T>).bits);
  return {std::sqrt(-2 * std::log(1 - u)), 2 * std::numbers::pi_v<T> * (v - T{0.5})};
}

// Lemire's method: the upper half of a product, redrawn when the lower half shows a bias.
template <class U>
Term bounded(RandomStream& stream, const Value<U>& bound) {
  Var<U> result;
  run_loop([&] {
    const auto x = from_term<Value<U>>(stream.bits(kind_of<U>));
    const Value<bool> whole = bound == constant(U{0});
    result = select(whole, x, mul_hi(x, bound));
    const Value<U> low = x * bound;
    // The first test nearly always spares the division.
    when(call([&] { return low >= bound || low >= -bound % max(bound, constant(U{1})); }),
         [] { break_loop(); });
  });
  return convert(term(result), kind_of<U>);
}

template <class U>
U bounded(PlainStream& stream, U bound) {
  while (true) {
    const auto x = static_cast<U>(stream.bits(kind_of<U>).bits);
    if (bound == 0) return x;
    const U low = x * bound;
    if (low >= bound || low >= -bound % bound) return high_product(x, bound);
  }
}

}  // namespace

void philox_block(std::span<Term, 4> words, std::span<const Term, 2> key) {
  Var<Words> x(from_terms<Value<Words>>(words.data()));
  encrypt(x, from_term<Value<Word>>(key[0]), from_term<Value<Word>>(key[1]));
  std::ranges::copy(terms<Words>(x), words.begin());
}

void refuse_plain_stream() {
  if (tracing()) {
    refuse(
        "This kiln::Rng has a plain seed and index, so all elements would draw the same numbers. "
        "Give it the element's index.");
  }
}

PlainStream::PlainStream(const Term& seed, const Term& index)
    : seed_(host_bits(seed, Kind::u64)), index_(host_bits(index, Kind::u64)) {
  refuse_plain_stream();
}

void PlainStream::refill() {
  words_ = encrypted({static_cast<Word>(block_), static_cast<Word>(block_ >> 32),
                      static_cast<Word>(index_), static_cast<Word>(index_ >> 32)},
                     static_cast<Word>(seed_), static_cast<Word>(seed_ >> 32));
  ++block_;
  taken_ = 0;
}

Term PlainStream::normal(Kind kind) {
  refuse_plain_stream();
  if (kind == Kind::f64) {
    const auto [radius, angle] = polar_normal<double>(*this);
    return {.bits = to_bits(radius * std::cos(angle)), .kind = kind};
  }
  float result = spare_normal_;
  if (!has_spare_) {
    const auto [radius, angle] = polar_normal<float>(*this);
    result = radius * std::cos(angle);
    spare_normal_ = radius * std::sin(angle);
  }
  has_spare_ = !has_spare_;
  return {.bits = to_bits(result), .kind = kind};
}

Term PlainStream::below(const Term& bound, Kind kind) {
  const Wide limit = host_bits(bound, kind);
  return {
      .bits = kind == Kind::u64 ? bounded(*this, limit) : bounded(*this, static_cast<Word>(limit)),
      .kind = kind};
}

RandomStream::RandomStream(const Term& seed, const Term& index)
    : seed_(from_term<Value<Wide>>(seed)), index_(from_term<Value<Wide>>(index)) {}

Term RandomStream::bits(Kind kind) {
  if (size_of(kind) == 8) {
    const auto low = from_term<Value<Wide>>(bits(Kind::u32));
    return term(low | from_term<Value<Wide>>(bits(Kind::u32)) << constant(32));
  }
  when(words_left_ == constant(0), [&] {
    const Value<Wide> block = block_++;
    words_ = make<Words>(block, high_word(block), index_, high_word(index_));
    encrypt(words_, cast<Word>(seed_), high_word(seed_));
    words_left_ = constant(4);
  });
  const Value<Word> word = words_.x;
  words_.x = words_.y;
  words_.y = words_.z;
  words_.z = words_.w;
  --words_left_;
  return term(word);
}

Term RandomStream::uniform(Kind kind) {
  if (kind == Kind::f64) {
    const auto x = from_term<Value<Wide>>(bits(Kind::u64));
    return term(cast<double>(x >> constant(11)) * constant(0x1p-53));
  }
  // Vector units convert signed integers faster.
  const auto x = from_term<Value<Word>>(bits(Kind::u32));
  return term(cast<float>(cast<int>(x >> constant(8))) * constant(0x1p-24F));
}

Term RandomStream::normal(Kind kind) {
  if (kind == Kind::f64) {
    const auto [radius, angle] = polar_normal<double>(*this);
    return term(radius * cos(angle));
  }
  Var<float> result = spare_normal_;
  when(!has_spare_, [&] {
    const auto [radius, angle] = polar_normal<float>(*this);
    result = radius * cos(angle);
    spare_normal_ = radius * sin(angle);
  });
  has_spare_ = !has_spare_;
  return convert(term(result), kind);
}

Term RandomStream::below(const Term& bound, Kind kind) {
  return kind == Kind::u64 ? bounded(*this, from_term<Value<Wide>>(bound))
                           : bounded(*this, from_term<Value<Word>>(bound));
}

}  // namespace kiln::detail

// Philox and the distributions, written in the kernel language so that host and device share them.
#include <kiln/dsl/random.hpp>

#include <algorithm>
#include <numbers>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/function.hpp>

namespace kiln::detail {
namespace {

using Word = std::uint32_t;
using Words = Vec<Word, 4>;
using Wide = std::uint64_t;

Value<Word> high_word(const Value<Wide>& x) { return cast<Word>(x >> constant(32)); }

void encrypt(Var<Words>& x, const Value<Word>& key_low, const Value<Word>& key_high) {
  loop(constant(0U), constant(10U), [&](const auto& round) {
    const Value<Wide> p = cast<Wide>(x.x) * constant(Wide{0xD2511F53});
    const Value<Wide> q = cast<Wide>(x.z) * constant(Wide{0xCD9E8D57});
    x = make<Words>(high_word(q) ^ x.y ^ (key_low + round * constant(0x9E3779B9U)), cast<Word>(q),
                    high_word(p) ^ x.w ^ (key_high + round * constant(0xBB67AE85U)), cast<Word>(p));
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

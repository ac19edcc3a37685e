// Random numbers that depend only on a seed and an index, whatever computes them.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include <kiln/core/vec.hpp>
#include <kiln/dsl/math.hpp>

namespace kiln {
namespace detail {

/// Replaces the four words of a counter by their Philox4x32-10 image under the two of `key`.
void philox_block(std::span<Term, 4> words, std::span<const Term, 2> key);

/// Throws in a trace, where a stream without a traced index would be the same for all elements.
void refuse_plain_stream();

/// The state of an `Rng` with a plain seed and index. It draws what a `RandomStream` does.
class PlainStream {
 public:
  PlainStream(const Term& seed, const Term& index);

  Term bits(Kind kind) {
    const std::uint64_t low = word();
    if (size_of(kind) < 8) return {.bits = low, .kind = Kind::u32};
    return {.bits = low | std::uint64_t{word()} << 32, .kind = Kind::u64};
  }
  Term uniform(Kind kind) {
    return {.bits = kind == Kind::f64
                        ? to_bits(static_cast<double>(bits(Kind::u64).bits >> 11) * 0x1p-53)
                        : to_bits(static_cast<float>(word() >> 8) * 0x1p-24F),
            .kind = kind};
  }
  Term normal(Kind kind);
  Term below(const Term& bound, Kind kind);

 private:
  std::uint32_t word() {
    if (tracing()) refuse_plain_stream();
    if (taken_ == words_.size()) refill();
    return words_[taken_++];
  }
  void refill();

  std::uint64_t seed_;
  std::uint64_t index_;
  std::uint64_t block_ = 0;
  std::array<std::uint32_t, 4> words_ = {};
  std::size_t taken_ = words_.size();
  float spare_normal_ = 0;
  bool has_spare_ = false;
};

/// The state of an `Rng` in a lambda. What changes is held in `Var`s, so it advances inside loops.
class RandomStream {
 public:
  RandomStream(const Term& seed, const Term& index);

  Term bits(Kind kind);
  Term uniform(Kind kind);
  Term normal(Kind kind);
  /// Below `bound`, in the unsigned `kind`. A bound of zero stands for the whole range.
  Term below(const Term& bound, Kind kind);

 private:
  Value<std::uint64_t> seed_;
  Value<std::uint64_t> index_;
  Var<std::uint64_t> block_;
  Var<Vec<std::uint32_t, 4>> words_;
  Var<int> words_left_;
  Var<float> spare_normal_;
  Var<bool> has_spare_;
};

}  // namespace detail

/// The Philox4x32-10 function of Salmon, Moraes, Dror and Shaw.
template <detail::ConvertsTo<Vec<std::uint32_t, 4>> C, detail::ConvertsTo<Vec<std::uint32_t, 2>> K>
detail::Result<Vec<std::uint32_t, 4>, C, K> philox(const C& counter, const K& key) {
  auto words = detail::terms<Vec<std::uint32_t, 4>>(counter);
  detail::philox_block(words, detail::terms<Vec<std::uint32_t, 2>>(key));
  return detail::from_terms<detail::Result<Vec<std::uint32_t, 4>, C, K>>(words.data());
}

/// The stream of random numbers that `seed` and `index` name: `kiln::Rng g(seed, i)`. A copy goes
/// on by itself. The template argument, which is deduced, says whether the numbers are traced.
template <detail::IntegerOperand Form>
class Rng {
  template <class T, class... X>
  using Drawn = detail::Result<T, Form, X...>;

 public:
  /// Starts the stream. Inside a lambda, the seed or the index must be traced.
  template <detail::IntegerOperand S, detail::IntegerOperand I>
  Rng(const S& seed, const I& index) : stream_(detail::term(seed), detail::term(index)) {}

  /// The next 32 bits, or 64 with `bits<std::uint64_t>()`.
  template <std::unsigned_integral T = std::uint32_t>
  Drawn<T> bits() {
    return drawn<T>(stream_.bits(detail::kind_of<T>));
  }

  /// In [0, 1), in steps of 2^-24 for a float and 2^-53 for a double.
  template <std::floating_point T = float>
  Drawn<T> uniform() {
    return drawn<T>(stream_.uniform(detail::kind_of<T>));
  }

  /// A float in [low, high), or any of the integers from `low` to `high` inclusive, without bias.
  template <detail::ScalarOperand A, detail::ScalarOperand B>
  Drawn<detail::CommonOf<A, B>, A, B> uniform(const A& low, const B& high) {
    using T = detail::CommonOf<A, B>;
    if constexpr (std::integral<T>) {
      using U = std::make_unsigned_t<detail::Promoted<T>>;
      const auto first = kiln::cast<U>(kiln::cast<T>(low));
      return kiln::cast<T>(first + below(kiln::cast<U>(kiln::cast<T>(high)) - first + U{1}));
    } else {
      const auto first = kiln::cast<T>(low);
      const auto last = kiln::cast<T>(high);
      // Bounds whose distance overflows are halved.
      using Bound = std::remove_const_t<detail::Result<T, A, B>>;
      const auto one = detail::literal<Bound>(T{1});
      const auto wide = kiln::isinf(last - first);
      const auto down = kiln::select(wide, detail::literal<Bound>(T{0.5}), one);
      const auto x = (first * down + (last * down - first * down) * uniform<T>()) *
                     kiln::select(wide, one + one, one);
      const auto reaches_last = kiln::select(first < last, x >= last, x <= last);
      return kiln::select(reaches_last, kiln::nextafter(last, first), x);
    }
  }

  /// An integer in [0, bound), without bias. `bound` must be positive.
  template <detail::IntegerOperand N>
  Drawn<detail::ElementOf<N>, N> below(const N& bound) {
    using T = detail::ElementOf<N>;
    using U = std::make_unsigned_t<detail::Promoted<T>>;
    return kiln::cast<T>(drawn<U, N>(stream_.below(detail::term(bound), detail::kind_of<U>)));
  }

  /// Normal, with mean 0 and deviation 1. Devices agree on it as far as on `log`, `sin` and `cos`.
  template <std::floating_point T = float>
  Drawn<T> normal() {
    return drawn<T>(stream_.normal(detail::kind_of<T>));
  }

  /// Normal, with this mean and standard deviation.
  template <detail::ScalarOperand A, detail::ScalarOperand B>
  Drawn<detail::Floating<A, B>, A, B> normal(const A& mean, const B& deviation) {
    return mean + deviation * normal<detail::Floating<A, B>>();
  }

 private:
  template <class T, class... X>
  static Drawn<T, X...> drawn(const detail::Term& number) {
    if constexpr (std::same_as<T, bool> || detail::Traced<Drawn<T, X...>>) {
      return detail::from_term<Drawn<T, X...>>(detail::convert(number, detail::kind_of<T>));
    } else {
      return detail::from_bits<T>(number.bits);
    }
  }

  std::conditional_t<detail::Traced<Form>, detail::RandomStream, detail::PlainStream> stream_;
};

template <class S, class I>
Rng(const S&, const I&) -> Rng<std::remove_const_t<detail::Result<int, S, I>>>;

}  // namespace kiln

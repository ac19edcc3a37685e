// Makes up lambdas.
#include "tests/dsl/random_lambda.hpp"

#include <kiln/kiln.hpp>

#include "tests/dsl/random_choices.hpp"

// Mixed signs are among the things under test.
#pragma GCC diagnostic ignored "-Wsign-compare"

namespace kiln::test {
namespace {

struct Particle {
  std::int16_t charge;
  Vec<float, 3> position;
};
KILN_STRUCT(Particle, charge, position);

// Small enough that no signed sum or product overflows.
template <class X>
auto tamed(const X& x) {
  if constexpr (detail::IntegerOperand<X> && sizeof(detail::ElementOf<X>) > 1) {
    return x >> static_cast<int>(4 * sizeof(detail::ElementOf<X>) + 1);
  } else {
    return x;
  }
}

// `Word` is the input's type, plain or traced.
template <class Word, class Table>
class Machine {
  template <class T>
  using Form = detail::Result<T, Word>;

 public:
  Machine(const Word& x, const Table& table, bool scalar_only)
      : table_(table),
        scalar_only_(scalar_only),
        flag_(cast<bool>(x & 1)),
        tiny_(cast<std::int8_t>(x >> 3)),
        short_(cast<std::uint16_t>(x >> 9)),
        int_(cast<int>(x >> 20)),
        unsigned_(cast<unsigned>(x)),
        long_(cast<std::int64_t>(x * 77U)),
        word_(x),
        float_(cast<float>(cast<std::int16_t>(x >> 40)) / 64),
        double_(cast<double>(cast<int>(x >> 7)) / 1024) {}

  void block(Choices c, int depth, bool in_loop) {
    for (int k = 1 + c.below(2) + (depth == 0 ? 2 : 0); k > 0; --k) {
      function([&, own = c.fork()] { statement(own, depth, in_loop); })();
    }
  }

  // Depends on every bit of every variable, but not on which NaN it holds.
  Word digest() {
    const auto bits = [](auto x) { return select(kiln::isnan(x), 1U, bit_cast<unsigned>(x)); };
    const auto wide = now(double_);
    Word total = select(kiln::isnan(wide), 1U, bit_cast<std::uint64_t>(wide)) ^ now(word_);
    total += cast<std::uint64_t>(now(long_)) * 3U + now(short_) + cast<unsigned>(now(tiny_));
    return total + (bits(now(float_)) * 5U + now(unsigned_) * 7U + now(int_) + now(flag_));
  }

 private:
  template <class T>
  static Form<T> now(const Var<T>& variable) {
    if constexpr (detail::Traced<Word>) {
      return variable;
    } else {
      return host_value(variable);
    }
  }

  // Calls `then` with two variables.
  template <class F>
  void with_pair(Choices& c, const F& then) {
    switch (c.below(11)) {
      case 0: return then(tiny_, short_);
      case 1: return then(short_, flag_);
      case 2: return then(int_, tiny_);
      case 3: return then(unsigned_, int_);
      case 4: return then(long_, unsigned_);
      case 5: return then(word_, long_);
      case 6: return then(float_, int_);
      case 7: return then(float_, word_);
      case 8: return then(double_, float_);
      case 9: return then(flag_, double_);
      default: return then(long_, float_);
    }
  }

  template <class T, class X>
  static void put(Var<T>& variable, const X& x) {
    if constexpr (std::integral<T> && !std::same_as<T, bool> && !detail::IntegerOperand<X>) {
      variable = saturate_cast<T>(x);
    } else {
      variable = cast<T>(x);
    }
  }

  template <class T, class A, class B>
  static void compute(Var<T>& to, const A& a, const B& b, int choice, int scalar) {
    switch (choice) {
      case 0: return put(to, tamed(a) + tamed(b) + scalar);
      case 1: return put(to, tamed(b) - tamed(a) * 3);
      case 2: return put(to, tamed(a) * tamed(b));
      case 3: return put(to, b > 0 ? a / b : a - a / 2 + b * 0);
      case 4: return put(to, select(a < b, a, b));
      case 5: return put(to, kiln::max(kiln::abs(tamed(a)), b));
      case 6: return put(to, a >= b && (b != scalar || !a));
      default: break;
    }
    if constexpr (detail::IntegerOperand<A> && detail::IntegerOperand<B>) {
      if (choice == 7) return put(to, (a ^ b) | (~a & scalar));
      put(to, rotate(cast<unsigned>(a) << (b & 15), b) + popcount(a) + (b > 0 ? a % b : a & b));
    } else {
      put(to, choice == 7 ? kiln::floor(a * 0.5F + b) : kiln::sqrt(kiln::fabs(a * 1.0F - b)));
    }
  }

  Form<bool> condition(Choices& c) {
    switch (c.below(4)) {
      case 0: return now(flag_);
      case 1: return now(tiny_) > c.below(100) - 50;
      case 2: return now(float_) < now(double_);
      default: return (now(word_) >> c.below(60) & 3U) != 0;
    }
  }

  void compound(Choices& c) {
    const auto v = make<Vec<float, 3>>(now(float_), now(tiny_), c.below(9));
    switch (c.below(scalar_only_ ? 6 : 4)) {
      case 0: {
        Var<Particle> p(make<Particle>(now(short_), v));
        when(condition(c), [&] { p.position = cross(p.position, v + 1) + p.charge; });
        float_ = dot(p.position, v);
        return;
      }
      case 1: {
        const auto pair = kiln::make_pair(now(flag_), now(int_));
        const auto [low, high] = kiln::min(pair, kiln::make_pair(now(tiny_) > 0, c.below(99)));
        int_ = high ^ low;
        return;
      }
      case 2: {
        const auto z = make<std::complex<float>>(now(tiny_), now(short_));
        float_ = kiln::imag(z * kiln::conj(z + 2.0F));
        return;
      }
      case 3: int_ = now(int_) ^ table_[now(unsigned_) % RandomLambda::table_size]; return;
      case 4: float_ = cast<half>(now(float_)) + 1; return;
      default: {
        PrivateArray<unsigned> kept(4, now(unsigned_));
        kept[now(short_) & 3] = Rng(c.below(99), now(word_)).bits();
        unsigned_ = kept[now(tiny_) & 3] + 1U;
      }
    }
  }

  void statement(Choices c, int depth, bool in_loop) {
    const auto body = [&](bool loops) {
      return [this, depth, loops, own = c.fork()] { block(own, depth + 1, loops); };
    };
    switch (c.below(depth < 2 ? 12 : 7)) {
      case 0: return compound(c);
      case 1:
        if (in_loop && condition(c)) break_loop();
        return;
      case 7: {
        const auto yes = body(in_loop);
        const auto no = body(in_loop);
        return when(condition(c), yes).otherwise(no);
      }
      case 8: {
        const auto yes = body(in_loop);
        const auto first = condition(c);
        const auto second = condition(c);
        if (first && second) return;
        if (first) yes();
        ++short_;
        return;
      }
      case 9: return loop(0, c.below(4), body(true));
      case 10: {
        const auto each = body(true);
        return loop(now(tiny_) & 3, now(short_) & 7, 1 + c.below(2), [&](const auto& i) {
          unsigned_ += i;
          each();
        });
      }
      case 11: {
        const auto each = body(true);
        Var<int> left = now(int_) & 3;
        return loop_while([&] { return left-- > 0 && now(short_) > 999; }, each);
      }
      default:
        const int choice = c.below(9);
        const int scalar = c.below(200) - 100;
        with_pair(c, [&](auto& a, auto& b) { compute(a, now(a), now(b), choice, scalar); });
    }
  }

  const Table& table_;
  bool scalar_only_;
  Var<bool> flag_;
  Var<std::int8_t> tiny_;
  Var<std::uint16_t> short_;
  Var<int> int_;
  Var<unsigned> unsigned_;
  Var<std::int64_t> long_;
  Var<std::uint64_t> word_;
  Var<float> float_;
  Var<double> double_;
};

template <class Word, class Table>
Word run(const RandomLambda& lambda, const Word& x, const Table& table) {
  Machine<Word, Table> machine(x, table, lambda.scalar_only);
  machine.block(Choices(lambda.seed), 0, false);
  return machine.digest();
}

}  // namespace

std::uint64_t RandomLambda::operator()(std::uint64_t x, const std::vector<int>& table) const {
  return run(*this, x, table);
}

Value<std::uint64_t> RandomLambda::operator()(const Value<std::uint64_t>& x,
                                              const Buffer<int>& table) const {
  return run(*this, x, table);
}

}  // namespace kiln::test

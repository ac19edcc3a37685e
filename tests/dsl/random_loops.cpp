// Random programs of native loops give what plain C++ does. One template makes both forms, so the
// host's has real ints, real loops and a real switch.
#include <optional>

#include <kiln/dsl/trace.hpp>

#include "dsl/recording.hpp"
#include "runtime/exec/program.hpp"
#include "tests/dsl/random_choices.hpp"
#include "tests/dsl/support.hpp"

namespace kiln::test {
namespace {
namespace random_loops {

enum class Mood : std::uint8_t { calm, keen, wild = 3 };
KILN_ENUM(Mood, calm, keen, wild);

template <class T>
struct Pair {
  T low, high;

  Pair operator+(const Pair& o) const { return {low + o.high, high + o.low}; }
  [[nodiscard]] T mixed() const { return low * 31U ^ high; }
};
KILN_TEMPLATE_STRUCT(Pair, low, high);

constexpr std::array<unsigned, 5> primes = {2, 3, 5, 7, 11};

enum class Flow { on, skip, leave, finish };

// `Word` is `unsigned`, plain or traced.
template <class Word>
class Machine {
  static constexpr bool traced = detail::Traced<Word>;

 public:
  // An array of its own keeps a kernel from being widened.
  Machine(const Word& x, bool has_shelf)
      : has_shelf_(has_shelf), words_{x, x >> 7, x * 77U}, pair_{x >> 3, x >> 11} {}

  // A path that returns brings out a value from the middle of its loops.
  Word run(Choices c) {
    std::optional<Word> returned;
    block(c, 0, false, returned);
    const Word all =
        words_[0] + words_[1] * 3U + words_[2] * 5U + pair_.mixed() + cast<unsigned>(mood_);
    return returned ? Word(all ^ *returned) : all;
  }

 private:
  static auto counted(const Word& first, const Word& last, int step) {
    if constexpr (traced) {
      return step == 1 ? range(first, last) : range(first, last, step);
    } else {
      std::vector<unsigned> all;
      for (long k = first; step > 0 ? k < last : k > last; k += step) all.push_back(k);
      return all;
    }
  }

  static auto endless() {
    if constexpr (traced) {
      return forever();
    } else {
      return std::vector<int>(5);  // More than any fuel lasts.
    }
  }

  Word& any(Choices& c) { return words_[c.below(3)]; }

  bool holds(Choices& c) {
    const Word x = any(c);
    const int shift = c.below(20);
    return (x >> shift & 3U) == 0;
  }

  void compute(Choices& c) {
    const Word x = any(c);
    Word& to = any(c);
    const unsigned number = c.below(999);
    switch (c.below(has_shelf_ ? 9 : 6)) {
      case 0: to = to * 2654435761U + x + number; break;
      case 1: to ^= x >> 5; break;
      case 2: pair_ = pair_ + Pair<Word>{x, to}; break;
      case 3: mood_ = cast<Mood>(x >> 4 & 3U); break;
      case 4: to += host_table()[x % 5U] * pair_.mixed(); break;
      case 5: std::swap(to, pair_.low); break;
      case 6: to += shelf_[x >> 9 & 3U]; break;
      case 7: {
        auto& kept = shelf_[x >> 2 & 3U];
        if (holds(c)) kept += number;
        shelf_[to & 3U] ^= x;
        to ^= kept;
        break;
      }
      default: shelf_[x & 3U] = to;
    }
  }

  static decltype(auto) host_table() {
    if constexpr (traced) {
      return table(primes);
    } else {
      return (primes);
    }
  }

  Flow block(Choices c, int depth, bool in_loop, std::optional<Word>& returned) {
    for (int k = 2 + c.below(2); k > 0; --k) {
      const Flow flow = statement(c.fork(), depth, in_loop, returned);
      if (flow != Flow::on) return flow;
    }
    return Flow::on;
  }

  Flow statement(Choices c, int depth, bool in_loop, std::optional<Word>& returned) {
    const Choices inner = c.fork();
    switch (c.below(depth == 0 ? 6 : depth < 3 ? 14 : 10) + (depth == 0 ? 8 : 0)) {
      case 0:
      case 1: return in_loop && holds(c) ? Flow::leave : Flow::on;
      case 2: return in_loop && holds(c) && holds(c) ? Flow::skip : Flow::on;
      case 3:
        if (!holds(c)) return Flow::on;
        returned.emplace(any(c) + 1U);
        return Flow::finish;
      case 8:
        if (depth > 1) break;
        switch (mood_) {
          case Mood::calm: return Flow::on;
          case Mood::wild: compute(c); break;
          default: ++words_[1];
        }
        break;
      case 10: return holds(c) ? block(inner, depth + 1, in_loop, returned) : Flow::on;
      case 11:
      case 12: {
        const Word first = any(c) & 3U;
        const Word last = any(c) >> 8 & 7U;
        for (auto k : counted(first, last, std::array{1, 1, 2, -1}[c.below(4)])) {
          words_[0] += k;
          const Flow flow = block(inner, depth + 1, true, returned);
          if (flow == Flow::finish) return flow;
          if (flow == Flow::leave) break;
        }
        return Flow::on;
      }
      case 13: {
        Word fuel = any(c) & 3U;
        for ([[maybe_unused]] auto pass : endless()) {
          if (fuel-- == 0) break;
          const Flow flow = block(inner, depth + 1, true, returned);
          if (flow == Flow::finish) return flow;
          if (flow == Flow::leave) break;
        }
        words_[2] += fuel;
        return Flow::on;
      }
      default: break;
    }
    compute(c);
    return Flow::on;
  }

  static auto empty_shelf() {
    if constexpr (traced) {
      return PrivateArray<unsigned>(4, 0U);
    } else {
      return std::array<unsigned, 4>{};
    }
  }

  bool has_shelf_;
  std::conditional_t<traced, PrivateArray<unsigned>, std::array<unsigned, 4>> shelf_ =
      empty_shelf();
  std::array<Word, 3> words_;
  Pair<Word> pair_;
  Like<Word, Mood> mood_ = Mood::keen;
};

// Programs with too many paths or operations are refused, and left out.
bool can_trace(std::uint64_t seed, bool shelves) {
  try {
    detail::Trace trace;
    detail::trace_hook<unsigned(unsigned)>(
        trace, "f", [&](auto x) { return Machine<decltype(x)>(x, shelves).run(Choices(seed)); });
    return trace.recording().tape.size() < 4000;
  } catch (const UsageError& error) {
    CHECK_THAT(error.what(), says("more than"));
    return false;
  }
}

// Several share a kernel, since a driver spends much of a build on its fixed costs.
void check_batch(const Executor& e, std::uint64_t batch) {
  constexpr std::size_t count = 4;
  const bool shelves = batch % 2 == 1;
  std::vector<std::uint64_t> seeds;
  for (std::uint64_t seed = 1000 * batch; seeds.size() < count; ++seed) {
    if (can_trace(seed, shelves)) seeds.push_back(seed);
  }
  const auto inputs = random_vector<unsigned>(sized(203, 9), batch);
  const auto found = transform(Buffer<unsigned>(e, inputs), [&](auto x) {
                       Value<std::array<unsigned, count>> all;
                       unroll(count, [&](int k) {
                         all[k] = Machine<decltype(x)>(x, shelves).run(Choices(seeds[k]));
                       });
                       return all;
                     }).to_vector();
  for (std::size_t k = 0; k < count; ++k) {
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      wrong += found[i][k] != Machine<unsigned>(inputs[i], shelves).run(Choices(seeds[k]));
    INFO("seed " << seeds[k]);
    CHECK(wrong == 0);
  }
}

void check_widened(std::uint64_t first, std::uint64_t last) {
  detail::DeviceTraits traits = traits_for(Form::cpu_widened);
  traits.lanes = 4;
  const Executor narrow = detail::make_executor(default_device(), traits);
  for (std::uint64_t batch = first; batch < last; ++batch) {
    set_specialising(narrow, batch % 3 == 0 ? detail::Specialise::always : detail::Specialise::off);
    check_batch(narrow, batch);
  }
}

}  // namespace random_loops
}  // namespace

TEST_CASE("random programs of native loops agree with plain C++") {
  random_loops::check_widened(0, 4);
}

TEST_CASE("random programs of native loops agree in the GPU's form", "[races]") {
  for (const std::uint64_t batch : {4, 5}) random_loops::check_batch(executor(Form::gpu), batch);
}

TEST_CASE("more random programs of native loops agree", "[slow]") {
  random_loops::check_widened(6, 20);
}

TEST_CASE("many more random programs of native loops agree", "[.large]") {
  random_loops::check_widened(20, 150);
}

}  // namespace kiln::test

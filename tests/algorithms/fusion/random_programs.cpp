// Random programs leave the same behind with and without fuse.
//
// Each is a series of phrases from a pool that its seed draws, on buffers, sizes and numbers of its
// own. The pool bounds the kernels that have to be built.
#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/algorithms/fusion/support.hpp"

namespace kiln::test {
namespace {

struct Interrupted {};

// A statement, with its buffers as numbers into a permutation.
struct Line {
  int kind, a, b, c;
};

struct Phrase {
  std::vector<Line> lines;
  int repeats;
};

constexpr int kinds_of_line = 17;

Phrase random_phrase(std::mt19937& random) {
  const auto below = [&](int n) { return static_cast<int>(random() % n); };
  Phrase phrase = {{}, below(5) == 0 ? 9 : 1};
  for (int count = 2 + below(phrase.repeats == 1 ? 4 : 2); count > 0; --count)
    phrase.lines.push_back({below(kinds_of_line), below(3), below(3), below(3)});
  return phrase;
}

class Machine {
 public:
  Machine(const Executor& e, std::uint32_t seed)
      : random_(seed),
        rows_(2 + below(6)),
        width_(below(2) == 0 ? 36 : 70),
        per_row_(e, rows_, seed),
        scalars_(2, Scalar<Word>(e, seed)) {
    for (int k = 0; k < 3; ++k)
      buffers_.emplace_back(e, random_vector<Word>(rows_ * width_, random_()));
  }

  void run(const std::vector<Phrase>& pool) {
    for (std::size_t count = 1 + below(3); count > 0; --count) {
      const Phrase& phrase = pool[below(pool.size())];
      std::ranges::shuffle(order_, random_);
      for (int k = 0; k < phrase.repeats; ++k) {
        for (const Line& line : phrase.lines) run(line);
      }
      if (below(8) == 0) throw Interrupted{};
      if (below(8) == 0) buffers_[0] += buffers_[1].slice(0, 3);  // Throws.
      seen_.push_back(scalars_[0].get());
      for (Words& buffer : buffers_) seen_.push_back(buffer.get(below(buffer.size())));
      seen_.push_back(per_row_.get(0) + scalars_[1].get());
    }
  }

  std::vector<Word> state() {
    std::vector<Word> all = seen_;
    for (const Words& buffer : buffers_)
      std::ranges::copy(buffer.to_vector(), std::back_inserter(all));
    std::ranges::copy(per_row_.to_vector(), std::back_inserter(all));
    all.insert(all.end(), {scalars_[0].get(), scalars_[1].get()});
    return all;
  }

 private:
  std::size_t below(std::size_t n) { return random_() % n; }

  void run(const Line& line) {
    Words &a = buffers_[order_[line.a]], &b = buffers_[order_[line.b]],
          &c = buffers_[order_[line.c]];
    Scalar<Word>&s = scalars_[line.a % 2], &t = scalars_[line.b % 2];
    const auto k = static_cast<Word>(random_());
    const auto matrix = views::reshape(rows_, width_);
    const auto column = views::reshape(rows_, 1);
    const std::size_t n = a.size();
    switch (line.kind) {
      case 0: a = b * k + c; break;
      case 1: a += b ^ s; break;
      case 2: a.slice(line.b, n - 2) = b.slice(line.c, n - 2) + k; break;
      case 3: swap(a, b); break;
      case 4: {
        const Words temporary = b + c;
        a = temporary * temporary + k;
        break;
      }
      case 5: s = async::reduce(b ^ c, k); break;
      case 6: s = s * k + t; break;
      case 7:
        a = b | matrix |
            views::stencil(edge::constant(k), [](auto at) { return at(-1, 0) + 3 * at(0, 1); });
        break;
      case 8: a = (b | matrix) - (max_value(c | matrix, Axis{1}) | column); break;
      case 9: a = b; break;
      case 10: a = (b | views::reverse) + k; break;
      case 11:
        for_each(views::zip(a, b), [=](auto& x, auto y) {
          if (y % 3 == 0) x = y + k;
        });
        break;
      case 12:
        per_row_ = reduce(b | matrix, Axis{1}, k);
        per_row_ *= s;
        break;
      case 13: a = (b | matrix) + (per_row_ | column); break;
      case 14: a = Words(b + t); break;
      case 15: s = async::max_value(b); break;
      default: line.c == 0 ? inclusive_scan(b, a) : seen_.push_back(s.get());
    }
  }

  std::mt19937 random_;
  std::size_t rows_, width_;
  Words per_row_;
  std::vector<Scalar<Word>> scalars_;
  std::vector<Words> buffers_;
  std::array<int, 3> order_ = {0, 1, 2};
  std::vector<Word> seen_;
};

std::vector<Word> outcome_of(const Executor& e, const std::vector<Phrase>& pool, std::uint32_t seed,
                             bool fused) {
  Machine machine(e, seed);
  Word ending = 0;
  try {
    fused ? fuse([&] { machine.run(pool); }) : machine.run(pool);
  } catch (const Interrupted&) {
    ending = 1;
  } catch (const UsageError&) {
    ending = 2;
  }
  std::vector<Word> state = machine.state();
  state.push_back(ending);
  return state;
}

void check_programs(const Executor& e, std::uint32_t pool_seed, std::size_t phrases,
                    std::uint32_t programs) {
  // For a longer search by hand.
  if (const char* const given = std::getenv("KILN_TEST_SEED")) pool_seed += std::stoul(given);
  std::mt19937 random(pool_seed);
  std::vector<Phrase> pool;
  while (pool.size() < phrases) pool.push_back(random_phrase(random));
  const std::size_t failures = detail::fusion::failed_fusions();
  for (std::uint32_t seed = 0; seed < programs; ++seed) {
    CAPTURE(pool_seed, seed);
    const bool agree = outcome_of(e, pool, seed, true) == outcome_of(e, pool, seed, false);
    REQUIRE(agree);
  }
  CHECK(detail::fusion::failed_fusions() == failures);
}

TEST_CASE("thousands of random programs agree with and without fuse") {
  check_programs(default_executor(), 1, 24, 2000);
}

TEST_CASE("random programs agree in the GPU's form", "[slow][races]") {
  check_programs(with_grid_barrier(), 2, 16, static_cast<std::uint32_t>(sized(200, 20)));
}

}  // namespace
}  // namespace kiln::test

// The adjoints of random lambdas with branches and loops, run on the host, against forward mode and
// differences.
#include "dsl/marks.hpp"
#include "dsl/passes.hpp"
#include "dsl/reverse/reverse.hpp"
#include "tests/algorithms/gradients/support.hpp"
#include "tests/dsl/random_choices.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

using Real = Value<double>;
using Triple = std::array<double, 3>;

// Statements on three variables, whose values stay near 1.
class RandomLambda {
 public:
  RandomLambda(const Value<Triple>& start, bool with_array)
      : v_{Var<double>(start[0]), Var<double>(start[1]), Var<double>(start[2])},
        with_array_(with_array) {}

  Real result(Choices choices) {
    block(choices, 2, false);
    return v_[0] + 2 * v_[1] * v_[2];
  }

 private:
  Real pick(Choices& c) { return v_[c.below(3)]; }
  Value<bool> test(Choices& c) {
    const Real a = pick(c);
    return kiln::sin(7 * a) > 0.3 * (c.below(3) - 1);
  }

  Real term(Choices c) {
    const Real a = pick(c), b = pick(c);
    switch (c.below(7)) {
      case 0: return kiln::sin(a * b + 0.4);
      case 1: return 0.6 * a + 0.3 * b;
      case 2: return a / (1.2 + b * b);
      case 3: return kiln::select(a > 0.1, kiln::sqrt(a), kiln::tanh(b));
      case 4: return kiln::fmax(a, 0.7 * b + 0.01);
      case 5: return a * (0.99 + 0.02 * kiln::cos(b));
      default:
        return function([](auto x, auto y) { return x < y + 0.01 ? kiln::exp(x - y) * 0.5 : y; })(
            a, b);
    }
  }

  void statement(Choices c, int depth, bool in_loop) {
    const Choices inner = c.fork();
    const int target = c.below(3);
    const auto passes = [&] { return cast<int>(4 + 3.9 * kiln::sin(5 * pick(c))); };
    switch (c.below(depth == 0 ? 4 : 9)) {
      case 0: v_[target] += 0.1 * term(inner); break;
      case 1:
        if (in_loop) {
          when(test(c), [] { break_loop(); });
          break;
        }
        [[fallthrough]];
      case 2:
        if (with_array_) {
          const PrivateArray<double> kept(8, pick(c));
          kept[passes()] = term(inner);
          v_[target] = kept[passes()] * 0.9;
          break;
        }
        [[fallthrough]];
      case 3: v_[target] = term(inner); break;
      case 4:
        when(test(c), [&] { block(inner, depth - 1, in_loop); }).otherwise([&] {
          v_[target] = term(inner);
        });
        break;
      case 5: when(test(c), [&] { block(inner, depth - 1, in_loop); }); break;
      case 6:
      case 7:
        loop(1, passes(), [&](auto k) {
          v_[target] += 0.01 * cast<double>(k);
          block(inner, depth - 1, true);
        });
        break;
      default: {
        Var<int> left = passes();
        loop_while([&] { return left > 0; },
                   [&] {
                     left -= 1;
                     block(inner, depth - 1, true);
                   });
      }
    }
  }

  void block(Choices c, int depth, bool in_loop) {
    for (int left = 2 + c.below(2); left > 0; --left) statement(c.fork(), depth, in_loop);
  }

  std::array<Var<double>, 3> v_;
  bool with_array_;
};

struct Reversed {
  double value;
  Triple slopes;
};

// Traces `f` of an element in memory, and interprets it and its adjoint.
Reversed reverse_on_host(const std::function<Real(const Value<Triple>&)>& f, const Triple& at) {
  using namespace kiln::detail;
  const auto fetch = [](void* owner, std::size_t offset, void* target, std::size_t bytes) {
    std::memcpy(target, static_cast<const char*>(owner) + offset, bytes);
  };
  const Resource memory = {.type = &type_of<Triple>(),
                           .owner = std::make_shared<Triple>(at),
                           .count = 1,
                           .fetch = fetch};
  Trace trace;
  trace_hook<double(Index)>(trace, "f", [&](const IndexValue& i) {
    Terms<Triple> leaves;
    load(locate_in_range(use_resource(memory), term(i)), leaves);
    return f(from_terms<Value<Triple>>(leaves.data()));
  });
  Recording& recording = trace.recording();
  Code code = lower(recording, recording.hooks[0], {});
  Terms<Triple> outputs;
  interpret(code, recording, 0, outputs);
  Reversed found = {std::bit_cast<double>(outputs[0].bits), {}};

  const std::size_t resources = recording.resources.size();
  REQUIRE(keep_in_variables(code, recording.resources, std::vector<bool>(resources)));
  Adjoint adjoint =
      reverse(code, find_flows(code, std::vector(resources, Flow::slopes)), resources);
  for (const auto& [kind, count] : adjoint.arrays) {
    recording.resources.push_back(
        {.space = Resource::Space::private_array, .type = &scalar_type(kind), .count = count});
  }
  Code& back = adjoint.code;
  const Id one = back.constant(Kind::f64, std::bit_cast<std::uint64_t>(1.0));
  Sequence roots;
  for (const auto& [output, source] : adjoint.sources) back[source].in[0] = one;
  for (const auto& [loaded, sink] : adjoint.sinks) {
    back[sink.node] = {Op::output, Kind::f64, code[loaded].leaf, back[sink.node].in};
    roots.push_back(sink.node);
  }
  back.order = slice_of(back, back.order, roots, resources).order;
  verify(back, recording);
  outputs = {};
  interpret(back, recording, 0, outputs);
  for (std::size_t k = 0; k < 3; ++k) found.slopes[k] = std::bit_cast<double>(outputs[k].bits);
  return found;
}

void check_random_lambdas(int first_seed, int last_seed) {
  for (int seed = first_seed; seed < last_seed; ++seed) {
    INFO("seed " << seed);
    const bool with_array = seed % 4 == 0;  // Forward mode cannot pass one.
    const auto f = [&](const Value<Triple>& x) {
      return RandomLambda(x, with_array).result(Choices(seed));
    };
    const std::vector<double> numbers = random_vector<double>(3, seed);
    const Triple at = {numbers[0], numbers[1], numbers[2]};
    const Triple slopes = reverse_on_host(f, at).slopes;
    if (!with_array) {
      const Triple forward = grad(f)(at);
      for (std::size_t k = 0; k < 3; ++k)
        CHECK(slopes[k] == Approx(forward[k]).epsilon(1e-8).margin(1e-12));
    }
    const double h = 1e-7;
    Triple ahead = at, behind = at;
    ahead[seed % 3] += h;
    behind[seed % 3] -= h;
    const double difference =
        (reverse_on_host(f, ahead).value - reverse_on_host(f, behind).value) / (2 * h);
    CHECK(slopes[seed % 3] == Approx(difference).epsilon(1e-3).margin(1e-6));
  }
}

}  // namespace

TEST_CASE("the adjoints of random lambdas agree with forward mode and differences") {
  check_random_lambdas(0, 200);
}

TEST_CASE("so do those of many more lambdas", "[.sweep]") { check_random_lambdas(200, 5000); }

TEST_CASE("a loop that multiplies and overwrites is right on either side of its checkpoints") {
  for (const int passes : {0, 1, 2, 63, 64, 65, 129, 4096, 4097, 9001}) {
    INFO(passes << " passes");
    const auto f = [&](const Value<Triple>& x) {
      Real product = x[0], last = x[1];
      for (auto k : range(cast<int>(x[2]))) {
        product *= 1 + 1e-4 * kiln::sin(last + cast<double>(k));
        last = product * x[1];
      }
      return product + last;
    };
    const Triple at = {0.7, 1.3, passes + 0.5};
    const Triple slopes = reverse_on_host(f, at).slopes, forward = grad(f)(at);
    CHECK(slopes[0] == Approx(forward[0]).epsilon(1e-10));
    CHECK(slopes[1] == Approx(forward[1]).epsilon(1e-10));
    CHECK(slopes[2] == 0);
  }
}

TEST_CASE("an arm that is not taken adds no NaN, and a zero beats an infinite slope") {
  const auto f = [](const Value<Triple>& x) {
    return kiln::select(x[0] > 0, kiln::log(x[0]) * kiln::sqrt(x[0]), 3 * x[0]) +
           kiln::sqrt(x[1] * x[1] + x[2] * x[2]);
  };
  CHECK(reverse_on_host(f, {-1, 0, 0}).slopes == Triple{3, 0, 0});
  CHECK(reverse_on_host(f, {0, 0, 2}).slopes == Triple{3, 0, 1});
}

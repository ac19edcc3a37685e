// Random kernels with side effects leave memory as a plain loop does. Their native branches follow
// each other in one body and have arms of one shape, which is what the tracer merges.
#include <array>
#include <random>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

// A statement or an expression. `pick` chooses among the variables, places or operators of `kind`.
struct Node {
  enum Kind {
    // Expressions.
    local,
    variable,
    scalar,
    baked,
    load,
    binary,
    choice,
    call,
    // Statements.
    set_local,
    set_variable,
    store,
    count,
    branch,
    leave,
    explicit_branch,
    repeat,
    block
  } kind;
  unsigned pick;
  std::vector<Node> parts;
};

class Author {
 public:
  explicit Author(std::uint64_t seed) : engine_(seed) {}

  Node block(int depth) {
    Node all = node(Node::block);
    for (unsigned k = 1 + below(2) + (depth == 0 ? 4 : 0); k > 0; --k) {
      all.parts.push_back(statement(depth));
    }
    return all;
  }

 private:
  unsigned below(unsigned n) { return engine_() % n; }
  Node node(Node::Kind kind, std::vector<Node> parts = {}) {
    return {kind, below(840), std::move(parts)};
  }

  Node expression(int depth = 0) {
    const unsigned k = below(depth < 2 ? 40 : 20);
    if (k < 20)
      return node(
          std::array{Node::local, Node::variable, Node::scalar, Node::scalar, Node::baked}[k % 5]);
    if (k < 28) return node(Node::load, {expression(2)});
    if (k < 38) return node(Node::binary, {expression(depth + 1), expression(depth + 1)});
    if (k < 39) return node(Node::choice, {expression(2), expression(2), expression(2)});
    return node(Node::call, {statement(1), expression(1)});
  }

  // The same shape, with other choices here and there.
  Node variant_of(Node original) {
    if (below(4) == 0) original.pick = below(840);
    for (Node& part : original.parts) part = variant_of(part);
    return original;
  }

  Node statement(int depth) {
    const unsigned k = below(depth < 2 ? 14 : 9);
    if (k < 2) return node(Node::set_local, {expression()});
    if (k < 4) return node(Node::set_variable, {expression()});
    if (k < 7) return node(Node::store, {expression(2), expression()});
    if (k < 9 && depth > 0) return node(k == 7 ? Node::count : Node::leave, {expression(1)});
    const Node body = block(depth + 1);
    if (k == 13) return node(Node::repeat, {expression(2), body});
    return node(k == 12 ? Node::explicit_branch : Node::branch,
                {expression(1), body, below(3) == 0 ? block(2) : variant_of(body)});
  }

  std::mt19937_64 engine_;
};

// What all items share. Each owns four of `cells`, which `alias` names from the second on.
template <class Memory>
struct Shared {
  Memory cells, alias, counts;
  std::int64_t n;
  unsigned layout;
  bool scalar_only;
  std::array<unsigned, 4> scalars;
};

// Runs nodes for one item: as plain C++, or traced.
template <bool Traced, class Memory>
class Item {
  template <class T>
  using Form = std::conditional_t<Traced, Value<T>, T>;
  using Word = Form<unsigned>;
  using Locals = std::array<Word, 3>;
  enum class Flow { on, returned, broke };

 public:
  Item(const Shared<Memory>& shared, const Form<std::int64_t>& i)
      : shared_(shared), i_(i), variables_{cast<unsigned>(i), cast<unsigned>(i) * 77777U} {}

  void run(const Node& program) {
    const Word i = cast<unsigned>(i_);
    body(program, {i, i * 2654435761U >> 9, i >> 2}, false);
    cell(0, 3U) ^= variables_[0] * 3U + variables_[1];
  }

 private:
  template <class T>
  static Form<T> baked(T x) {
    if constexpr (Traced) return constant(x);
    return x;
  }

  // The items' cells are neighbours, far apart, in reverse, or neighbours up to a wrap.
  Form<std::int64_t> position(const Form<std::int64_t>& row) {
    const std::int64_t n = shared_.n;
    switch (shared_.layout) {
      case 0: return row * n + i_;
      case 1: return i_ * baked(std::int64_t{4}) + row;
      case 2: return (row + 1) * n - 1 - i_;
      default: return row * n + (cast<unsigned>(i_) + 21U) % static_cast<unsigned>(n);
    }
  }

  decltype(auto) cell(unsigned pick, const Word& row) {
    const Form<std::int64_t> at = position(cast<std::int64_t>(row));
    return pick % 7 == 1 ? shared_.alias[at] : shared_.cells[at + 1];
  }

  decltype(auto) place(const Node& node, const Locals& locals) {
    if (node.pick % 5 == 0) return cell(node.pick, value(node.parts[0], locals) & 3U);
    return cell(node.pick, node.pick % 4);
  }

  Form<bool> holds(const Node& node, const Locals& locals) {
    const Word x = value(node.parts[0], locals);
    return node.pick % 2 == 0 ? (x & 2U) != 0U : x % 5U < locals[node.pick % 3] % 7U;
  }

  Word value(const Node& node, const Locals& locals) {
    const auto part = [&](std::size_t k) { return value(node.parts[k], locals); };
    switch (node.kind) {
      case Node::local: return locals[node.pick % 3];
      case Node::variable: return variables_[node.pick % 2];
      case Node::scalar: return shared_.scalars[node.pick % 4];
      case Node::baked: return baked(node.pick % 3);
      case Node::load: return place(node, locals);
      case Node::choice: return holds(node, locals) ? part(1) : part(2);
      case Node::call: {
        const auto f = [&]() -> Word {
          Locals own = locals;
          return execute(node.parts[0], own, false) == Flow::on ? value(node.parts[1], own)
                                                                : own[0];
        };
        if constexpr (Traced) return function(f)();
        return f();
      }
      default: break;
    }
    const Word a = part(0);
    const Word b = part(1);
    return std::array<Word, 4>{a + b, a - b, a * b + 1U, a ^ b >> 1}[node.pick % 4];
  }

  // An explicit body changes only its own copy of the locals. Returns whether it broke its loop.
  bool body(const Node& node, Locals locals, bool in_loop) {
    return execute(node, locals, in_loop) == Flow::broke;
  }

  Flow execute(const Node& node, Locals& locals, bool in_loop) {
    const auto part = [&](std::size_t k) { return value(node.parts[k], locals); };
    switch (node.kind) {
      case Node::set_local: locals[node.pick % 3] = part(0); break;
      case Node::set_variable: variables_[node.pick % 2] = part(0); break;
      case Node::store:
        if (node.pick % 3 == 0) {
          place(node, locals) += part(1);
        } else {
          place(node, locals) = part(1);
        }
        break;
      case Node::count:
        if (const Word x = part(0); shared_.scalar_only) {
          if constexpr (Traced) {
            atomic_add(shared_.counts[x & 3U], x);
          } else {
            shared_.counts[x & 3U] += x;
          }
        }
        break;
      case Node::branch: return execute(node.parts[holds(node, locals) ? 1 : 2], locals, in_loop);
      case Node::leave:
        if (!holds(node, locals)) break;
        if (!in_loop || node.pick % 5 < 2) return Flow::returned;
        if constexpr (Traced) break_loop();
        return Flow::broke;
      case Node::explicit_branch:
        if constexpr (Traced) {
          when(holds(node, locals), [&] { body(node.parts[1], locals, in_loop); }).otherwise([&] {
            body(node.parts[2], locals, in_loop);
          });
        } else if (body(node.parts[holds(node, locals) ? 1 : 2], locals, in_loop)) {
          return Flow::broke;
        }
        break;
      case Node::repeat: {
        const Word times = part(0) & 3U;
        const auto turn = [&](const Word& k) {
          return body(node.parts[1], {locals[0] + k, locals[1], locals[2]}, true);
        };
        if constexpr (Traced) {
          loop(0U, times, [&](const auto& k) { turn(k); });
        } else {
          for (unsigned k = 0; k < times && !turn(k);) ++k;
        }
        break;
      }
      default:
        for (const Node& each : node.parts) {
          if (const Flow flow = execute(each, locals, in_loop); flow != Flow::on) return flow;
        }
    }
    return Flow::on;
  }

  const Shared<Memory>& shared_;
  Form<std::int64_t> i_;
  std::array<std::conditional_t<Traced, Var<unsigned>, unsigned>, 2> variables_;
};

// Returns false if the kernel has more paths than the tracer follows.
bool check_kernel(const Executor& e, std::uint64_t seed) {
  INFO("seed " << seed);
  const Node program = Author(seed).block(0);
  const auto n = static_cast<std::int64_t>(sized(70, 9) + seed % 7);
  const auto layout = static_cast<unsigned>(seed % 4);
  const bool scalar_only = seed % 5 == 4;
  // Scalars that are equal in one call must not stay tied in the next.
  for (const auto& scalars : {std::array{1U, 1U, 1U, 1U}, std::array{6U, 1U, 4000000001U, 3U}}) {
    auto cells = random_vector<unsigned>(4 * n + 1, seed);
    std::vector<unsigned> counts(4);
    Buffer<unsigned> device_cells(e, cells);
    Buffer<unsigned> device_counts(e, counts);

    const Shared<unsigned*> host{cells.data(), &cells[1],   counts.data(), n,
                                 layout,       scalar_only, scalars};
    for (std::int64_t i = 0; i < n; ++i) Item<false, unsigned*>(host, i).run(program);
    const Shared<View<unsigned>> device{device_cells.view(),
                                        device_cells.slice(1, 4 * n),
                                        device_counts.view(),
                                        n,
                                        layout,
                                        scalar_only,
                                        scalars};
    try {
      launch(Grid{n}, [&](auto item) {
        Item<true, View<unsigned>>(device, item.global_id(0)).run(program);
      });
    } catch (const UsageError& error) {
      CHECK_THAT(error.what(), says("256"));
      return false;
    }
    CHECK(std::ranges::equal(device_cells.to_vector(), cells));
    CHECK(device_counts.to_vector() == counts);
  }
  return true;
}

void check_kernels(const Executor& e, std::uint64_t first, std::uint64_t count) {
  std::uint64_t ran = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    ran += check_kernel(e, seed) ? 1 : 0;
  CHECK(ran >= count - count / 10);
}

}  // namespace

TEST_CASE("random kernels with side effects agree with a loop") {
  check_kernels(executor(Form::cpu_widened), 0, 12);
}

TEST_CASE("random kernels with side effects agree with a loop in the GPU's form", "[races]") {
  check_kernels(executor(Form::gpu), 12, 4);
}

TEST_CASE("many more random kernels with side effects agree with a loop", "[.large]") {
  check_kernels(default_executor(), 16, 100);
}

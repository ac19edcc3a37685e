// Functions, conditions and loops: recorded in a trace, run otherwise.
#include <kiln/dsl/control.hpp>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "dsl/passes.hpp"
#include "dsl/recording.hpp"

#include <kiln/dsl/trace.hpp>

namespace kiln::detail {
namespace {

// On the host, break_loop unwinds to its loop.
struct HostBreak {};

class Depth {
 public:
  explicit Depth(std::size_t& count) : count_(++count) {}
  Depth(const Depth&) = delete;
  ~Depth() { --count_; }

 private:
  std::size_t& count_;
};

void run_host_loop(Body loop) {
  const Depth depth(host_loops);
  try {
    loop();
  } catch (const HostBreak&) {
    return;
  }
}

void take_results(Recording& r, Id scope, std::span<Term> results) {
  for (std::size_t k = 0; k < results.size(); ++k) {
    // A replay skips the body, so the kinds come from the tape.
    const Kind kind = r.replaying() ? r.tape[r.cursor].kind : results[k].kind;
    results[k] = r.value(
        {.op = Op::result, .kind = kind, .leaf = static_cast<std::uint16_t>(k), .in = {scope}});
  }
}

void explore_under(Recording& r, Id opener, Body body, const BodyOrigin& origin) {
  const bool noted = origin.identity != nullptr && !r.replaying();
  explore_body(r, {}, body, origin, noted ? passes_under(r, opener) : Passes{});
}

// `test` and `body` are the scopes of a loop_while.
bool never_ends(const Recording& r, Id test, Id body) {
  const Node& first = r.tape[test + 1];
  const bool always = r.tape[test].imm == test + 3 && first.op == Op::constant && first.imm != 0;
  return always && r.probe == nullptr &&
         std::none_of(r.tape.begin() + body, r.tape.end(),
                      [](const Node& node) { return node.op == Op::break_loop; });
}

Term literal(std::uint64_t bits) { return {.bits = bits, .kind = Kind::u64, .baked = true}; }

}  // namespace

void run_function(std::span<Term> results, Body body, const BodyOrigin& origin) {
  if (Recording* r = active_recording) {
    take_results(*r, explore_body(*r, results, body, origin, {}), results);
    for (; !r->outdated.empty() && r->outdated.back().second == current_activation();
         r->outdated.pop_back()) {
      r->outdated.back().first->mark_stale();
    }
  } else {
    body();
  }
}

void run_when(const Term& condition, Body body, const BodyOrigin& origin) {
  if (Recording* r = active_recording) {
    const Id opener = r->record({.op = Op::begin_if, .in = {r->operand(condition, Kind::boolean)}});
    explore_under(*r, opener, body, origin);
    r->record({.op = Op::end});
  } else if (host_bits(condition, Kind::boolean) != 0) {
    body();
  }
}

void run_for(const Term& first, const Term& last, Kind type, FunctionRef<void(const Term&)> body,
             const BodyOrigin& origin) {
  if (Recording* r = active_recording) {
    const Id counter = r->record({.op = Op::begin_for,
                                  .kind = type,
                                  .in = {r->operand(first, type), r->operand(last, type)}});
    r->has_loops = true;
    const Depth depth(r->loops);
    const auto pass = [&] {
      body({.node = counter, .activation = current_activation(), .kind = type});
    };
    explore_under(*r, counter, pass, origin);
    r->record({.op = Op::end});
    return;
  }
  run_host_loop([&] {
    const Term end = convert(last, type);
    for (Term i = convert(first, type); decide(operate(Op::less, type, {i, end}));
         i = operate(Op::add, type, {i, literal(1)})) {
      body(i);
    }
  });
}

void run_loop(Body body, const BodyOrigin& origin) {
  if (Recording* r = active_recording) {
    r->record({.op = Op::begin_loop});
    r->has_loops = true;
    const Depth depth(r->loops);
    explore_body(*r, {}, body, origin, {.several = true});
    r->record({.op = Op::end});
    return;
  }
  run_host_loop([&] {
    while (true) body();
  });
}

void run_while(FunctionRef<Term()> condition, Body body, const BodyOrigin& origin) {
  const auto pass = [&] {
    Recording* r = active_recording;
    const Id test = r != nullptr ? r->cursor : 0;
    Term holds;
    run_function(
        {&holds, 1}, [&] { holds = condition(); }, origin);
    run_when(operate(Op::complement, Kind::boolean, {holds}), [] { run_break(); });
    if (r == nullptr) return body();
    const Id scope = explore_body(*r, {}, body, origin, {.none = true});
    if (never_ends(*r, test, scope)) {
      r->fail(
          "This kiln::loop_while would never end: its condition is a plain true, and its body does "
          "not call kiln::break_loop. Declare the variables that the body changes as "
          "kiln::Var<T>.");
    }
  };
  run_loop(pass, origin);
}

void run_break() {
  Recording* r = active_recording;
  if ((r != nullptr ? r->loops : host_loops) == 0) {
    refuse(
        "kiln::break_loop was called outside kiln::loop and kiln::loop_while. To leave a for over "
        "kiln::range, write break.");
  }
  if (r == nullptr) throw HostBreak{};
  r->record({.op = Op::break_loop});
}

Term count_steps(const Term& first, const Term& last, const Term& step, Kind type) {
  const Kind count = is_signed(type) ? static_cast<Kind>(static_cast<int>(type) + 1) : type;
  const Term from = convert(first, type);
  const Term to = convert(last, type);
  const Term by = convert(step, is_signed(step.kind) ? Kind::i64 : Kind::u64);
  const Term down = operate(Op::less, by.kind, {by, literal(0)});
  const Term low = operate(Op::select, type, {down, to, from});
  const Term high = operate(Op::select, type, {down, from, to});
  const Kind wide = size_of(step.kind) > size_of(type) ? Kind::u64 : count;
  Term stride = operate(Op::select, wide, {down, operate(Op::negate, wide, {by}), by});
  if (wide != count) stride = reinterpret(Op::saturate, stride, count);
  const Term moves = operate(Op::not_equal, count, {stride, literal(0)});
  const Term span =
      operate(Op::subtract, count, {operate(Op::subtract, count, {high, low}), literal(1)});
  const Term later =
      operate(Op::divide, count, {span, operate(Op::select, count, {moves, stride, literal(1)})});
  const Term any =
      operate(Op::bit_and, Kind::boolean, {moves, operate(Op::less, type, {low, high})});
  return operate(Op::select, count,
                 {any, operate(Op::add, count, {later, literal(1)}), literal(0)});
}

void run_host_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                       FunctionRef<Term(const Term*)> body) {
  const bool in_kernel = tracing();
  const auto refuse_plain_point = [] {
    refuse(
        "At a plain argument, kiln::grad gives a plain result, so its function cannot use a "
        "kernel's values or buffers. Pass a traced argument, as in grad(f)(kiln::constant(1.0f)).");
  };
  // Derivatives are a pass over the IR, so the host traces too, and interprets the outcome.
  Trace trace;
  try {
    record_hook(trace.recording(), {"gradient", 0, 0, nullptr, trace.recording().cursor}, slopes,
                [&] { run_gradient(arguments, slopes, body); });
  } catch (const UsageError&) {
    if (in_kernel && trace.recording().escaped) refuse_plain_point();
    throw;
  }
  const auto is_buffer = [](const Resource& r) { return r.space == Resource::Space::global; };
  if (in_kernel && std::ranges::any_of(trace.recording().resources, is_buffer)) {
    refuse_plain_point();
  }
  interpret(trace.recording(), slopes);
}

void run_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                  FunctionRef<Term(const Term*)> body) {
  Recording* r = active_recording;
  if (r == nullptr) return run_host_gradient(arguments, slopes, body);
  Term result;
  const auto seeded = [&] {
    std::vector<Term> seeds;
    for (const Term& x : arguments) {
      seeds.push_back(r->value({.op = Op::seed,
                                .kind = x.kind,
                                .leaf = static_cast<std::uint16_t>(seeds.size()),
                                .in = {r->operand(x, x.kind)}}));
    }
    result = body(seeds.data());
  };
  const Id scope = explore(*r, {&result, 1}, seeded, static_cast<std::uint16_t>(slopes.size()));
  for (Term& slope : slopes) slope.kind = result.kind;
  take_results(*r, scope, slopes);
}

}  // namespace kiln::detail

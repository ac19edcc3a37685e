// Functions, conditions and loops: recorded in a trace, run otherwise.
#include <kiln/dsl/control.hpp>

#include <kiln/core/error.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/passes.hpp"
#include "dsl/recording.hpp"

#include <kiln/dsl/trace.hpp>

namespace kiln::detail {
namespace {

// On the host, break_loop unwinds to its loop.
struct HostBreak {};
constinit thread_local std::size_t host_loops = 0;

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

Term literal(std::uint64_t bits) { return {.bits = bits, .kind = Kind::u64, .baked = true}; }

}  // namespace

void run_function(std::span<Term> results, Body body) {
  if (Recording* r = active_recording) {
    take_results(*r, explore(*r, results, body), results);
  } else {
    body();
  }
}

void run_when(const Term& condition, Body body) {
  if (Recording* r = active_recording) {
    r->record({.op = Op::begin_if, .in = {r->operand(condition, Kind::boolean)}});
    explore(*r, {}, body);
    r->record({.op = Op::end});
  } else if (host_bits(condition, Kind::boolean) != 0) {
    body();
  }
}

void run_for(const Term& first, const Term& last, Kind type, FunctionRef<void(const Term&)> body) {
  if (Recording* r = active_recording) {
    const Id counter = r->record({.op = Op::begin_for,
                                  .kind = type,
                                  .in = {r->operand(first, type), r->operand(last, type)}});
    r->has_loops = true;
    const Depth depth(r->loops);
    explore(*r, {}, [&] { body({.node = counter, .run = current_run, .kind = type}); });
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

void run_loop(Body body) {
  if (Recording* r = active_recording) {
    r->record({.op = Op::begin_loop});
    r->has_loops = true;
    const Depth depth(r->loops);
    explore(*r, {}, body);
    r->record({.op = Op::end});
    return;
  }
  run_host_loop([&] {
    while (true) body();
  });
}

void run_break() {
  Recording* r = active_recording;
  if ((r != nullptr ? r->loops : host_loops) == 0) {
    refuse("kiln::break_loop was called outside kiln::loop and kiln::loop_while.");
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
  const Term runs =
      operate(Op::bit_and, Kind::boolean, {moves, operate(Op::less, type, {low, high})});
  return operate(Op::select, count,
                 {runs, operate(Op::add, count, {later, literal(1)}), literal(0)});
}

void run_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                  FunctionRef<Term(const Term*)> body) {
  Recording* r = active_recording;
  if (r == nullptr) {
    // Derivatives are a pass over the IR, so the host traces too, and interprets the outcome.
    Trace trace;
    trace.record("gradient", {}, nullptr, slopes, [&] { run_gradient(arguments, slopes, body); });
    interpret(trace.recording(), slopes);
    return;
  }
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

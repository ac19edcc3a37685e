// Each pass of the optimiser alone: it does its job, and changes no result.
#include "codegen/tally.hpp"
#include "codegen/windows.hpp"
#include "dsl/optimise/cost.hpp"
#include "tests/dsl/optimise/lowered.hpp"

using namespace kiln;
using namespace kiln::test;
using detail::Fact;
using detail::Kind;
using detail::Op;

TEST_CASE("facts turn slots into literals, and equal slots into one") {
  Lowered f(100, [](auto i) { return (i + 5) * 7 + (i ^ 5) + 9; });
  // Compilers differ in the order of operands, and so in the slots' numbers.
  auto& slots = f.recording().slots;
  const auto five =
      static_cast<std::uint32_t>(std::ranges::find(slots, 5U, &detail::Slot::bits) - slots.begin());
  for (std::uint32_t k = 0; k < slots.size(); ++k) {
    f.facts.slots[k] =
        slots[k].bits == 5 ? Fact{.same_as = five} : Fact{Fact::Is::literal, slots[k].bits};
  }
  bind_facts(f.code, f.facts);
  f.tidy();
  CHECK(f.count(Op::slot) == 1);
  f.check_results();
}

TEST_CASE("ranges drop the tests, arms and loops that they decide, and only those") {
  Lowered f(100, [](auto i) {
    Var<std::int64_t> total = 0;
    when(i < 100, [&] { total += i; }).otherwise([&] { total -= 1; });
    when(i < 99, [&] { total += 3; });
    loop(100, i, [&](auto k) { total += k; });
    return total + select(i >= 0, 1, 2);
  });
  f.fold();
  CHECK(f.count(Op::begin_if) == 1);
  CHECK(f.count(Op::begin_for) + f.count(Op::select) == 0);
  f.check_results();
}

TEST_CASE("a remainder goes where its dividend spans at most two multiples") {
  const std::size_t n = 100;
  const int offset = GENERATE(-1, 0, 1);
  Lowered wrapped(n, [&](auto i) { return (i + offset + n) % n; });
  wrapped.fold();
  CHECK(wrapped.count(Op::remainder) == 0);
  CHECK(wrapped.count(Op::select) == (offset == 0 ? 0 : 1));
  wrapped.check_results();

  Lowered stays(n, [&](auto i) { return (i - 1) % n + (3 * i) % 100; });
  stays.fold();
  CHECK(stays.count(Op::remainder) == 2);
  stays.check_results();
}

TEST_CASE("margins decide the tests at an edge") {
  Lowered f(100, [](auto i) { return kiln::clamp(i + 2, 0, 99) + kiln::max(i - 2, 0); });
  const std::uint32_t margin = GENERATE(1, 2, 3);
  f.facts.margins[0] = margin;
  f.fold();
  CHECK((f.count(Op::select) == 0) == (margin >= 2));
  for (const std::int64_t i : {margin, 99 - margin}) CHECK(f.run(f.code, i) == f.run(f.general, i));
}

TEST_CASE("integers are narrowed exactly as far as they fit") {
  const std::uint64_t n = GENERATE(1ULL << 30, (1ULL << 30) + 1, 1ULL << 32);
  Lowered f(n, [](auto i) { return i * 2 / 7; });
  f.fold();
  narrow_integers(f.code, f.facts);
  f.tidy();
  const bool fits = n == 1ULL << 30;
  CHECK(f.count(Op::divide, fits ? Kind::u32 : Kind::i64) == 1);
  CHECK(f.count(Op::multiply, fits ? Kind::i32 : Kind::i64) == 1);
  f.check_results();
}

TEST_CASE("a sum that is cut to four bytes is made in four, where it wraps") {
  Lowered f(1ULL << 32, [](auto i) { return kiln::cast<std::int64_t>(kiln::cast<int>(i + 3)); });
  f.fold();
  narrow_integers(f.code, f.facts);
  f.tidy();
  CHECK(f.count(Op::add, Kind::u32) == 1);
  CHECK(f.count(Op::add, Kind::i64) == 0);
  f.check_results();
}

TEST_CASE("counters and variables are narrowed, unless a loop lets them grow") {
  Lowered f(1000, [](auto i) {
    Var<std::int64_t> last = 0;
    Var<std::int64_t> grown = 1;
    loop(std::size_t{0}, i % 9, [&](auto k) {
      last = k;
      grown *= 100;
    });
    return last + grown;
  });
  f.fold();
  narrow_integers(f.code, f.facts);
  f.tidy();
  CHECK(f.count(Op::begin_for, Kind::i32) == 1);
  CHECK(f.count(Op::variable, Kind::i32) == 1);
  CHECK(f.count(Op::variable, Kind::i64) == 1);
  f.check_results();
  CHECK(f.run(f.code, 8) == 10'000'000'000'000'007);
}

TEST_CASE("neighbouring accesses share one product") {
  const Ramp x;
  Lowered f(100, [&](auto i) { return x[(i + 1) * 64 + 3] + x[(i + 2) * 64] + x[64 * i + 7]; });
  f.fold();
  share_strides(f.code, f.facts);
  f.tidy();
  CHECK(f.count(Op::multiply) == 1);
  f.check_results();
}

TEST_CASE("what a loop does not change leaves it, unless it could fault where it would not run") {
  const Ramp x;
  const bool surely_runs = GENERATE(false, true);
  Lowered f(100, [&](auto i) {
    Var<std::int64_t> total = 0;
    loop(0, i % 3 + (surely_runs ? 1 : 0), [&](auto k) { total += (i ^ 5) + k + x[i]; });
    return total;
  });
  f.fold();
  hoist_invariants(f.code, f.recording(), f.facts, true);
  f.tidy();
  CHECK(f.place(Op::bit_xor) < f.place(Op::begin_for));
  CHECK((f.place(Op::load) < f.place(Op::begin_for)) == surely_runs);
  f.check_results();
}

TEST_CASE("only loops over neighbours are unrolled, and only up to a size") {
  const Ramp x;
  const auto unrolled_loads = [&](int stride, std::size_t most_size) {
    Lowered f(100, [&](auto i) {
      Var<std::int64_t> total = 0;
      loop(0, 5, [&](auto k) { total += x[i * stride + k]; });
      return total;
    });
    f.fold();
    unroll_over_neighbours(f.code, most_size);
    f.tidy();
    f.check_results();
    return f.count(Op::load);
  };
  CHECK(unrolled_loads(1, 1000) == 5);
  CHECK(unrolled_loads(1, 30) == 1);
  CHECK(unrolled_loads(5, 1000) == 1);
}

TEST_CASE("a long host loop is rolled up, and a short one is not") {
  const Ramp x;
  const auto filter = [&](int taps) {
    return [&x, taps](auto i) {
      Value<std::int64_t> total = 1;
      Value<std::int64_t> previous = i;
      for (int k = 0; k < taps; ++k) {
        const auto now = x[i + k];
        total = (k * k) * (now - previous) + total;
        previous = now;
      }
      return total + previous;
    };
  };
  Lowered plain(100, filter(200));
  Lowered rolled(100, filter(200), 200);
  CHECK(rolled.count(Op::begin_for) == 1);
  CHECK(rolled.count(Op::load) <= 3);
  CHECK(rolled.run(rolled.code, 7) == plain.run(plain.code, 7));
  // The offsets are evenly spaced, and the weights are not.
  rolled.fold();
  CHECK(rolled.count(Op::table) == 1);
  rolled.check_results();
  CHECK(Lowered(100, filter(9), 200).count(Op::begin_for) == 0);
}

TEST_CASE("host loops around a real one are rolled up") {
  const auto cells = [](auto i) {
    Var<std::int64_t> total = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -4; dx <= 4; ++dx) {
        loop(0, (i + dy * 5 + dx) & 3, [&](auto k) {
          if (k > dx) total += k * dy;
        });
      }
    }
    return total;
  };
  Lowered plain(100, cells);
  Lowered rolled(100, cells, 200);
  CHECK(rolled.count(Op::begin_for) == 2);
  for (int i = 0; i < 4; ++i) CHECK(rolled.run(rolled.code, i) == plain.run(plain.code, i));
}

TEST_CASE("passes whose values are used later, or that leave a loop, are not rolled") {
  const Ramp x;
  const auto kept = [&](auto i) {
    std::vector<Value<std::int64_t>> all;
    for (int k = 0; k < 60; ++k) all.push_back(x[i + k]);
    Value<std::int64_t> total = 0;
    for (int k = 0; k < 60; ++k) total = total * 3 % 1000 + all[k * 7 % 60];
    return total;
  };
  CHECK(Lowered(100, kept, 50).count(Op::load) == 60);
  const auto leaves = [&](auto i) {
    Var<std::int64_t> total = 0;
    loop(0, 2, [&] {
      for (int k = 0; k < 60; ++k) when((total += x[i + k]) > 500, [] { break_loop(); });
    });
    return total;
  };
  CHECK(Lowered(100, leaves, 50).count(Op::begin_for) == 1);
}

TEST_CASE("a math function's operand is hidden if specialising made it known") {
  const Ramp x;
  const auto hidden = [&](const auto& f) {
    Lowered lowered(100, [&](auto i) { return f(cast<float>(x[i])); });
    lowered.code = specialise(lowered.code, lowered.recording(), lowered.facts, {});
    lowered.check_results();
    return lowered.count(Op::opaque);
  };
  CHECK(hidden([](auto v) { return kiln::pow(v, 2.0F); }) == 1);
  CHECK(hidden([](auto v) { return kiln::pow(v, constant(2.0F)); }) == 0);
  CHECK(hidden([](auto v) { return kiln::exp(v * 0.001F + 1); }) == 0);
  CHECK(hidden([](auto v) { return kiln::tan(select(v > 3, 1.0F, 2.0F)); }) == 1);
}

TEST_CASE("a driver's liberties pin the slots that they could act on") {
  const Ramp x;
  const Lowered f(100, [&](auto i) {
    Var<float> total = 0.5F;
    loop(0, 4,
         [&](auto k) { total += cast<float>(x[i + 1] + 2) / 3.0F + cast<float>(x[k]) * 5.0F; });
    return total;
  });
  const auto pinned = [&](detail::Liberty liberty) {
    std::vector<bool> slots(f.recording().slots.size());
    mark_slots_behind_floats(f.code, liberty, slots);
    return std::ranges::count(slots, true);
  };
  CHECK(pinned(detail::Liberty::divide_roughly) == 2);
  CHECK(pinned(detail::Liberty::fuse) == 4);
  CHECK(pinned(detail::Liberty::reorder) == 6);
}

TEST_CASE("cost grows with the length of a loop, and falls with a known divisor") {
  const auto time = [](int passes, bool specialised) {
    Lowered f(100, [&](auto i) {
      Var<std::int64_t> total = 0;
      loop(0, passes, [&](auto k) { total += (i + k) / 7; });
      return total;
    });
    if (specialised) f.code = specialise(f.code, f.recording(), f.facts, {});
    return cost_of(f.code, f.facts).time;
  };
  CHECK(time(1000, false) > 9 * time(100, false));
  CHECK(time(100, true) < time(100, false) / 3);
}

TEST_CASE("neighbouring loads share a window, and load only the words that they need") {
  const Ramp x;
  Lowered f(100, [&](auto i) { return x[i - 1] + x[i] + x[i + 2] + x[i + 64]; });
  f.fold();
  const auto windows = [&](detail::Alignment alignment) {
    return find_windows(f.code, f.recording(), {alignment}, 2);
  };
  const detail::Windows aligned = windows(detail::Alignment::both_ends);
  REQUIRE(aligned.places.size() == 4);
  std::size_t words = 0;
  for (const detail::Window& window : aligned.list) words += window.loaded.size();
  CHECK(words == 4);
  CHECK(!aligned.leaves_strides);
  CHECK(windows(detail::Alignment::start).places.size() == 3);
  CHECK(windows(detail::Alignment::none).leaves_strides);
}

TEST_CASE("a window is stored last if it overwrites what it loads with something else") {
  const auto stored_last = [](const auto& body) {
    const auto a = std::make_shared<int>(), b = std::make_shared<int>();
    Lowered f(100, [&](const detail::IndexValue& i) {
      const auto place = [&](const auto& owner) {
        const detail::Resource resource = {
            .type = &detail::type_of<int>(), .owner = owner, .count = 100};
        return locate(detail::use_resource(resource), term(i), {});
      };
      const detail::Place first = place(a), second = place(b);
      detail::Term loaded;
      load(first, {&loaded, 1});
      const auto [to_first, to_second] = body(detail::from_term<Value<int>>(loaded));
      store(first, std::array{detail::term(to_first)});
      store(second, std::array{detail::term(to_second)});
      return i;
    });
    f.fold();
    const std::vector aligned(2, detail::Alignment::both_ends);
    std::vector<bool> last;
    for (const auto& window : find_windows(f.code, f.recording(), aligned, 4).list) {
      last.push_back(window.stored_last);
    }
    return last;
  };
  CHECK(stored_last([](auto v) { return std::pair(0, v); }) == std::vector{true, false});
  CHECK(stored_last([](auto v) { return std::pair(v + 1, 0); }) == std::vector{false, false});
}

TEST_CASE("atomics are combined only where nothing can tell") {
  const auto tallies = [](const auto& f) {
    detail::Trace trace;
    detail::trace_hook<void(detail::Index)>(trace, "f", [&](const detail::IndexValue& i) {
      const auto counts = detail::use_resource({.type = &detail::type_of<int>(), .count = 9});
      const detail::Place place = locate(counts, term(i), {});
      f(
          [&](detail::Atomic op) {
            return detail::from_term<Value<int>>(
                atomic(op, place, detail::term(1), detail::term(0)));
          },
          place);
    });
    return find_tallies(lower_program(trace.recording(), {}, {})).size();
  };
  using enum detail::Atomic;
  CHECK(tallies([](auto update, auto&) { update(add), update(sub); }) == 1);
  CHECK(tallies([](auto update, auto&) { update(add), update(max); }) == 0);
  CHECK(tallies([](auto update, auto&) { update(exchange); }) == 0);
  CHECK(tallies([](auto update, auto&) { when(update(add) > 3, [&] { update(add); }); }) == 0);
  CHECK(tallies([](auto update, auto& place) {
          update(add);
          store(place, std::array{detail::term(1)});
        }) == 0);
}

TEST_CASE("verify refuses code that breaks a rule") {
  Lowered f(100, [](auto i) { return i + 1; });
  SECTION("an operand of another kind") { f.code[f.code.order[0]].kind = Kind::i32; }
  SECTION("a value before its operand") { std::ranges::reverse(f.code.order); }
  SECTION("a break outside a loop") { f.code.append(f.code.order, {.op = Op::break_loop}); }
  CHECK_ERROR(verify(f.code, f.recording()), Error, says("Kiln's fault"));
}

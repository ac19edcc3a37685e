// The planner, with no device: a model runs random programs as they stand and as they are planned.
#include <random>

#include "algorithms/fusion/plan.hpp"
#include "tests/algorithms/fold_plans.hpp"

namespace planner_model {
namespace {

using namespace kiln::detail::fusion;
using kiln::detail::WalkShape;
using kiln::detail::Work;
using Cell = std::uint64_t;
using Memory = std::vector<std::vector<Cell>>;

constexpr std::size_t lines = 3, width = 4, volume = lines * width;
constexpr Cell poison = 0xdead;

Cell mixed(Cell a, Cell b) { return (a ^ a >> 29) * 0x9e3779b97f4a7c15 + b + 1; }

Touch touch_of(std::size_t buffer, std::size_t first, std::size_t count, Reach reach, bool writes) {
  const Piece piece = {static_cast<std::uint32_t>(buffer), first, count,
                       &kiln::detail::type_of<Cell>()};
  return {piece, reach, !writes, writes, writes && reach != Reach::any};
}

Statement statement_of(Work work, std::size_t rows, std::size_t columns, bool walks) {
  const WalkShape shape = {
      .rows = rows, .width = columns, .row = {0, rows}, .column = {0, columns}};
  return {{work, shape, walks, {}}, {}, {.size = 10, .time = 10}, nullptr};
}

struct Program {
  std::vector<Statement> statements;
  std::vector<BufferState> states;
  Memory memory;
};

class Author {
 public:
  explicit Author(std::uint64_t seed) : random_(seed) {
    for (int k = 0; k < 3; ++k) add_buffer(wide_, volume + 2, false);
    add_buffer(per_line_, lines, false);
    add_buffer(single_, 1, false);
    for (std::size_t count = 1 + below(24); count > 0; --count) add_statement();
  }

  Program program;

 private:
  std::size_t below(std::size_t n) { return random_() % n; }

  std::size_t add_buffer(std::vector<std::size_t>& kind, std::size_t size, bool fresh) {
    program.states.push_back({below(fresh ? 4 : 8) < (fresh ? 1 : 7), fresh});
    auto& cells = program.memory.emplace_back(size, poison);
    if (!fresh) std::ranges::generate(cells, std::ref(random_));
    return kind.emplace_back(program.memory.size() - 1);
  }

  // Mostly a recent one, so that chains form.
  std::size_t pick(const std::vector<std::size_t>& kind) {
    return kind[kind.size() - 1 -
                below(below(2) == 0 ? std::min<std::size_t>(kind.size(), 2) : kind.size())];
  }

  Touch elements(std::size_t buffer, Reach reach, bool writes) {
    const bool shifts = program.memory[buffer].size() > volume && below(5) == 0;
    return touch_of(buffer, shifts ? 1 + below(2) : 0, volume, reach, writes);
  }

  void add_inputs(Statement& s) {
    for (std::size_t count = 1 + below(2); count > 0; --count)
      s.touches.push_back(
          elements(pick(wide_), below(6) == 0 ? Reach::any : Reach::element, false));
    if (below(3) == 0) s.touches.push_back(touch_of(pick(single_), 0, 1, Reach::only, false));
    if (s.walks && below(3) != 0)
      s.touches.push_back(
          touch_of(pick(per_line_), 0, lines, below(8) == 0 ? Reach::any : Reach::line, false));
  }

  void add_output(Statement& s, std::vector<std::size_t>& kind, Reach reach) {
    const std::size_t count = s.volume();
    const bool fresh = below(3) == 0;
    const std::size_t buffer = fresh ? add_buffer(kind, count, true) : pick(kind);
    Touch out =
        count == volume ? elements(buffer, reach, true) : touch_of(buffer, 0, count, reach, true);
    out.whole = out.whole && (fresh || below(6) != 0);
    // A call whose output overlaps an input in any other way is not held.
    const auto clashes = [&](const Touch& t) {
      return t.overlaps(out) && !(t.in_step(out) && t.reach == out.reach);
    };
    s.touches.erase(std::remove_if(s.touches.begin(), s.touches.end(), clashes), s.touches.end());
    s.touches.push_back(out);
  }

  void add_statement() {
    const std::size_t kind = below(10);
    const bool walks = kind == 5 || kind == 6 || (kind < 4 && below(2) == 0);
    const Work work = kind == 4 ? Work::fold : kind == 5 || kind == 6 ? Work::line_fold : Work::map;
    Statement s = statement_of(work, walks ? lines : 1,
                               walks       ? width
                               : kind == 7 ? lines
                               : kind > 7  ? 1
                                           : volume,
                               walks);
    s.code.low = below(3);
    s.slots = {random_()};
    if (kind < 7) add_inputs(s);
    if (kind < 4) {
      add_output(s, wide_, Reach::element);
    } else if (kind == 4) {
      s.commutative = below(5) != 0;
      s.touches.push_back(touch_of(add_buffer(single_, 1, true), 0, 1, Reach::only, true));
      s.touches.back().resource = Touch::result;
    } else if (kind < 7) {
      s.touches.push_back(
          touch_of(add_buffer(per_line_, lines, true), 0, lines, Reach::line, true));
    } else {
      auto& buffers = kind == 7 ? per_line_ : single_;
      const Reach reach = kind == 7 ? Reach::element : Reach::only;
      for (int k = 0; k < 2; ++k)
        s.touches.push_back(touch_of(pick(buffers), 0, s.volume(), reach, false));
      add_output(s, buffers, reach);
    }
    program.statements.push_back(s);
  }

  std::mt19937_64 random_;
  std::vector<std::size_t> wide_, per_line_, single_;
};

Cell& cell_of(Memory& memory, const Touch& t, std::size_t i) {
  const std::size_t at = t.reach == Reach::element ? i
                         : t.reach == Reach::line  ? i / width
                                                   : (5 * i + 3) % t.count;
  return memory[t.buffer][t.first + at];
}

// Does a statement's work on one element, and returns what it gives to a fold.
Cell work_on(Memory& memory, const Statement& s, std::size_t i) {
  Cell value = mixed(s.slots[0], i);
  for (const Touch& t : s.touches) value = t.reads ? mixed(value, cell_of(memory, t, i)) : value;
  const Touch& out = s.touches.back();
  if (!s.folds() && (out.whole || value % 2 == 0)) cell_of(memory, out, i) = value;
  return value;
}

void run_plainly(Memory& memory, const Statement& s) {
  Cell total = 0;
  for (std::size_t i = 0; i < s.volume(); ++i) {
    total += work_on(memory, s, i);
    if (s.folds() && (i + 1) % s.shape.width == 0)
      cell_of(memory, s.touches.back(), i) = std::exchange(total, 0);
  }
}

// As a device may: element after element, and from the last. Only what the plan stores survives.
class Kernel {
 public:
  Kernel(Memory& memory, const Program& program, const Group& group)
      : memory_(memory), statements_(program.statements), group_(group) {}

  void run() {
    const bool rows = group_.form == Group::Form::rows;
    const std::size_t length = rows ? width : group_.shape.volume();
    for (std::size_t line = rows ? lines : 1; line-- > 0;) {
      for (std::size_t time = 0; time < 2 * group_.passes(); time += 2) pass(line, length, time);
    }
    for (const Operand& o : group_.operands) {
      if (o.written && !o.stored) std::fill_n(&memory_[o.buffer][o.first], o.count, poison);
    }
  }

 private:
  Cell work(const Member& member, std::size_t i) {
    for (const Member& m : group_.members) {
      if (m.role == Role::inlined && m.statement < member.statement)
        work_on(memory_, statements_[m.statement], 0);
    }
    return work_on(memory_, statements_[member.statement], i);
  }

  void pass(std::size_t line, std::size_t length, std::size_t time) {
    std::vector<Cell> totals(statements_.size());
    for (std::size_t i = (line + 1) * length; i-- > line * length;) {
      for (const Member& m : group_.members) {
        if (m.role == Role::element && m.time == time) totals[m.statement] += work(m, i);
      }
    }
    for (const Member& m : group_.members) {
      const Statement& s = statements_[m.statement];
      if (s.folds() && m.time == time)
        cell_of(memory_, s.touches.back(), line * length) = totals[m.statement];
      if (m.role == Role::epilogue || (m.role == Role::line && m.time == time + 1)) work(m, line);
    }
  }

  Memory& memory_;
  const std::vector<Statement>& statements_;
  const Group& group_;
};

TEST_CASE("planned programs leave what plain ones do, in a model") {
  std::size_t statements = 0, groups = 0;
  std::array<std::size_t, 4> roles = {};
  for (std::uint64_t seed = 0; seed < 6000; ++seed) {
    CAPTURE(seed);
    Program program = Author(seed).program;
    // Every other program is not small, so that statements move to save traffic.
    for (Statement& s : program.statements)
      s.weight.time = seed % 2 == 0 || s.volume() == 1 ? 10 : 1e9;
    const auto device = seed % 4 < 2 ? fold_plans::made_up_gpu(true) : fold_plans::made_up_cpu();
    Memory plain = program.memory, planned = program.memory;
    for (const Statement& s : program.statements) run_plainly(plain, s);
    const Plan plan = plan_groups(program.statements, program.states, device);
    for (const Group& group : plan.groups) {
      Kernel(planned, program, group).run();
      for (const Member& member : group.members) ++roles[static_cast<int>(member.role)];
    }
    for (std::size_t b = 0; b < plain.size(); ++b) {
      if (!program.states[b].alive) plain[b] = planned[b];
    }
    REQUIRE(plain == planned);
    statements += program.statements.size();
    groups += plan.groups.size();
  }
  CHECK(2 * groups < statements);
  CHECK(std::ranges::min(roles) > 200);
}

// `steps` statements, each of which reads all over what the one before wrote.
Program relay(std::size_t steps, std::size_t n, std::size_t buffers, BufferState state = {}) {
  Program program = {{}, std::vector(buffers, state), {}};
  for (std::size_t k = 0; k < steps; ++k) {
    Statement& s = program.statements.emplace_back(statement_of(Work::map, 1, n, false));
    s.touches = {touch_of(k % buffers, 0, n, Reach::any, false),
                 touch_of((k + 1) % buffers, 0, n, Reach::element, true)};
  }
  program.states[0] = program.states[steps % buffers] = {};
  return program;
}

std::vector<Run> runs_of(const Program& program, const kiln::detail::DeviceTraits& device) {
  const Plan plan = plan_groups(program.statements, program.states, device);
  return plan_runs(plan, plan.groups.size(), program.states, device);
}

TEST_CASE("only small steps that repeat share a launch") {
  const auto gpu = fold_plans::made_up_gpu(true);
  CHECK(runs_of(relay(100, 1 << 16, 2), gpu).size() == 1);
  CHECK(runs_of(relay(100, 1 << 16, 2), fold_plans::made_up_cpu()).size() == 1);
  CHECK(runs_of(relay(100, 1 << 24, 2), gpu).size() == 100);
  CHECK(runs_of(relay(3, 1 << 16, 2), gpu).size() == 3);
  // Where groups cannot wait for each other, one must do.
  CHECK(runs_of(relay(100, 1 << 16, 2), fold_plans::made_up_gpu(false)).size() == 100);
  CHECK(runs_of(relay(100, 1 << 10, 2), fold_plans::made_up_gpu(false)).size() == 1);

  // Buffers are arguments, but temporaries are not.
  for (const Run& run : runs_of(relay(100, 1 << 10, 101), gpu))
    CHECK(run.memories.size() <= most_memories);
  const std::vector<Run> runs = runs_of(relay(100, 1 << 10, 101, {false, true}), gpu);
  REQUIRE(runs.size() == 1);
  CHECK(runs[0].memories == std::vector<std::uint32_t>{0, 100});
}

TEST_CASE("a kernel's statements and buffers are bounded") {
  for (const std::size_t buffers : {2, 101}) {
    Program program = relay(100, 1 << 24, buffers);
    for (Statement& s : program.statements) s.touches[0].reach = Reach::element;
    const Plan plan =
        plan_groups(program.statements, program.states, fold_plans::made_up_gpu(true));
    CHECK(plan.groups.size() <= 5);
    for (const Group& group : plan.groups) {
      CHECK(group.members.size() <= most_members);
      CHECK(group.operands.size() <= most_operands);
    }
  }
}

}  // namespace
}  // namespace planner_model

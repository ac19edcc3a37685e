// Reductions and scans on a tape. Each leaves its totals in a buffer of their own, and what the
// call then does with them is element-wise work.
#include <algorithm>

#include "algorithms/gradient/joins.hpp"
#include "algorithms/gradient/recorder.hpp"
#include "algorithms/gradient/watched.hpp"
#include "engine/overlap.hpp"

namespace kiln::detail::gradient {
namespace {

struct FoldKind {
  std::optional<std::size_t> axis;  // Nothing for the whole range.
  std::optional<ScanForm> scan;
  std::vector<std::byte> initial = {};
};

// Its last touch is that of the totals.
class Folding final : public Operation {
 public:
  Folding(Elements elements, FoldKind kind, std::vector<ScalarFold> joins)
      : elements_(std::move(elements)),
        plan_(*elements_.plan),
        type_(*plan_.program->result),
        kind_(std::move(kind)),
        joins_(std::move(joins)) {}

  [[nodiscard]] std::string_view obstacle() const override { return elements_.obstacle(); }

  void run_again(std::span<const StorageHandle> before, std::span<StorageHandle> after,
                 CallSite site) const override {
    const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
      element(before, i, leaves);
    };
    const auto join = [&](Leaves both, std::span<Term> result) {
      join_leaves(joins_, both, result);
    };
    const void* const initial = kind_.initial.empty() ? nullptr : kind_.initial.data();
    after.back() = fold(executor_of(*after.back()), type_, load, join, initial, site).storage;
  }

  void pull_back(std::span<const StorageHandle> before, std::span<GradientBuffer* const> gradients,
                 CallSite site) const override {
    const Executor& executor = gradients.back()->executor();
    Span given = gradients.back()->reset();
    if (kind_.scan) given = sums_from_end(executor, given, site);
    std::vector<Span> winners(joins_.size());
    for (std::size_t k = 0; k < joins_.size(); ++k) {
      if (joins_[k] != ScalarFold::sum && is_float(type_.leaves[k].kind))
        winners[k] = find_winners(executor, before, k, site);
    }
    const auto of_element = [&](const IndexValue& i, std::size_t leaf) {
      const Term total = kind_.scan ? term(mirrored(i)) : line_of(i);
      const Term part = load_scalar(place_in(given, total, leaf));
      if (joins_[leaf] == ScalarFold::sum) return part;
      const IndexValue winner = arg_extreme_for(leaf).winner(
          leaves_at(AnyRange(winners[leaf]), from_term<IndexValue>(total)));
      return operate(Op::select, part.kind, {term(winner == i), part, zero_term});
    };
    elements_.pull_back(before, gradients.first(gradients.size() - 1), of_element, site);
  }

 private:
  using Joining = FunctionRef<void(Leaves both, std::span<Term> result)>;

  void element(std::span<const StorageHandle> values, const IndexValue& i,
               std::span<Term> leaves) const {
    const Bound call = elements_.reading(values);
    Replay replay(call, plan_.program->code);
    replay.run(plan_.program->effects, i,
               [&](const Node& output) { return leaves[output.leaf] = replay[output.in[0]]; });
  }

  [[nodiscard]] IndexValue mirrored(const IndexValue& i) const {
    return index_value(plan_.volume() - 1) - i;
  }

  [[nodiscard]] Term line_of(const IndexValue& i) const {
    const Shape& extents = plan_.extents();
    if (!kind_.axis || extents.size() == 1) return convert(zero_term, Kind::i64);
    std::vector<Term> coordinates(extents.size());
    coordinates_of(term(i), extents, coordinates);
    std::optional<IndexValue> line;
    for (std::size_t d = 0; d < extents.size(); ++d) {
      const auto own = from_term<IndexValue>(coordinates[d]);
      if (d != *kind_.axis) line = line ? *line * index_value(extents[d]) + own : own;
    }
    return term(line.value_or(i));
  }

  // The same kind of fold, of other elements.
  Span fold(const Executor& executor, const Type& type, Values load, Joining join,
            const void* initial, CallSite site) const {
    const std::array operands = {&type, &type};
    const AnyRange in = AnyRange::source(type, plan_.volume(), load);
    const AnyFunction combine = AnyFunction::on_leaves(&type, operands, join);
    if (!kind_.axis && !kind_.scan) return total_of(in, combine, true, site);
    const Lines lines(plan_.extents(), Axis(kind_.axis.value_or(0)));
    Span totals = allocate_span(executor, type, kind_.scan ? in.size() : lines.count());
    const Fold job = {in, AnyRange(totals), combine, FoldOrder::any, initial, site};
    if (!kind_.scan) {
      run_axis_reduce(executor, lines, job);
    } else if (kind_.axis) {
      run_axis_scan(lines, job);
    } else {
      run_scan(job, *kind_.scan);
    }
    return totals;
  }

  // In the reverse order, which turns every axis round.
  [[nodiscard]] Span sums_from_end(const Executor& executor, const Span& given,
                                   CallSite site) const {
    const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
      load_from(given, read_write, term(mirrored(i)), leaves);
    };
    const auto add = [](Leaves both, std::span<Term> sum) { add_leaves(both, sum); };
    const std::vector<std::byte> zero(given.type->size);
    return fold(executor, *given.type, load, add, kind_.initial.empty() ? nullptr : zero.data(),
                site);
  }

  // For each line, the first element that has the extreme, and its index. Comparing elements with
  // the total instead would fail where two kernels round a math function differently.
  [[nodiscard]] Span find_winners(const Executor& executor, std::span<const StorageHandle> values,
                                  std::size_t leaf, CallSite site) const {
    const ArgExtreme search = arg_extreme_for(leaf);
    const auto load = [&](const IndexValue& i, std::span<Term> entry) {
      LeafList leaves(type_);
      element(values, i, leaves);
      search.enter(leaves[leaf], i, entry);
    };
    const auto join = [&](Leaves both, std::span<Term> best) { search.join(both, best); };
    return fold(executor, search.type(), load, join, nullptr, site);
  }

  [[nodiscard]] ArgExtreme arg_extreme_for(std::size_t leaf) const {
    return {joins_[leaf], type_.leaves[leaf].kind, plan_.volume()};
  }

  Elements elements_;
  const Plan& plan_;
  const Type& type_;
  FoldKind kind_;
  std::vector<ScalarFold> joins_;
};

// `run` folds `in`, and returns the new buffer of its totals.
Span record_fold(const AnyRange& in, const AnyFunction& combine, const Lines* lines, FoldKind kind,
                 CallSite site, FunctionRef<Span()> run) {
  Recorder& recorder = Recorder::present();
  const SharedWholes for_both_traces;
  const ExtentList own = extents_of(in);
  const AnyExtents extents = lines != nullptr ? lines->extents : AnyExtents(own.data(), own.size());
  const auto load = [&](Leaves i, std::span<Term> leaves) {
    in.load(from_term<IndexValue>(i[0]), leaves);
  };
  const Type* const index[] = {nullptr};
  Captured call =
      recorder.capture(AnyFunction::on_leaves(&in.type(), index, load), extents, lines != nullptr);
  std::vector<Watcher::Use> uses = call.uses();
  std::vector<ScalarFold> joins = joins_of(combine);
  const bool all_sums = std::ranges::count(joins, ScalarFold::sum) == std::ssize(joins);
  if (std::ranges::any_of(uses, &Watcher::Use::written)) {
    call.obstacle = "a fold whose lambda also stores";
    recorder.add_unknown(std::string(call.obstacle), site, uses, false);
  } else if (joins.empty() || (kind.scan && !all_sums)) {
    call.obstacle = kind.scan ? "a scan whose operator is not +"
                              : "a reduction whose operator is not +, minimum or maximum";
  }

  Span totals;
  recorder.run_noted([&] { totals = run(); });
  if (!call.obstacle.empty()) {
    // The operator may read buffers too.
    trace_hook(call.trace, "combine", combine);
    uses = call.uses();
    uses.push_back({totals.storage.get(), true, totals.type});
    recorder.add_unknown(std::string(call.obstacle), site, uses, false);
    return totals;
  }
  const Program& program = *call.elements.plan->program;
  Flow given = Flow::none;
  for (const Id id : program.effects) {
    if (program.code[id].op == Op::output) given = given | program.flow_given(id);
  }
  // Which element has an extreme is found from the elements themselves.
  for (Touch& touch : call.touches)
    touch.needed = touch.needed || (touch.read && !all_sums && has_slopes(given));
  call.touches.push_back(
      {totals.storage.get(), totals.type, false, false, Touch::Writes::all, given});
  const Unrecorded unrecorded;
  recorder.tape.add(std::make_unique<Folding>(call.elements, std::move(kind), std::move(joins)),
                    call.touches, site);
  return totals;
}

// Runs `run` on a fold like `fold`, whose `count` totals then go to the output.
void record_into(const Executor& executor, const Fold& fold, std::size_t count, const Lines* lines,
                 FoldKind kind, FunctionRef<void(const Fold&)> run) {
  if (const auto* const bytes = static_cast<const std::byte*>(fold.initial))
    kind.initial.assign(bytes, bytes + fold.accumulator().size);
  const std::optional<Span> direct = plain_output(fold.out);
  const Span totals = record_fold(fold.in, fold.combine, lines, std::move(kind), fold.site, [&] {
    Span own = direct ? *direct : allocate_span(executor, fold.accumulator(), count);
    run({fold.in, direct ? fold.out : AnyRange(own), fold.combine, fold.order, fold.initial,
         fold.site});
    return own;
  });
  if (!direct) copy_range(AnyRange(totals), fold.out, fold.site);
}

// Whether a fold takes the extremes of long lines, whose elements have slopes and are computed from
// far fewer, as in a table of distances.
bool picks_among_pairs(const Lines& lines, const Fold& fold) {
  constexpr std::size_t least_length = 32, least_reuse = 16;
  const Type& type = fold.accumulator();
  if (lines.length < least_length || (&type != &type_of<float>() && &type != &type_of<double>()))
    return false;
  const std::vector<ScalarFold> joins = joins_of(fold.combine);
  if (joins.empty() || joins[0] == ScalarFold::sum || has_wholes(fold.in)) return false;
  Trace trace;
  trace_load(trace, "load", fold.in);
  std::size_t elements = 0;
  Flow flow = Flow::none;
  for (const Resource& r : trace.recording().resources) {
    if (r.space != Resource::Space::global || !r.owner) continue;
    if (r.written) return false;
    elements += r.count;
    flow = flow | Recorder::present().flow_of(*storage_of(r));
  }
  return has_slopes(flow) && elements <= fold.in.size() / least_reuse;
}

// Finds the first extreme of each line unwatched, and then computes only those elements. So going
// back takes one element for each line.
void gather_extremes(const Executor& executor, const Lines& lines, const Fold& fold) {
  const Kind kind = fold.accumulator().leaves[0].kind;
  const Type& entry = type_of_scalars(std::array{kind, Kind::i64});
  const auto enter = [&](const IndexValue& i, std::span<Term> leaves) {
    fold.in.load(i, leaves.first(1));
    leaves[1] = term(lines.coordinate(i));
  };
  const auto choose = [&](Leaves two, std::span<Term> best) {
    const Term extreme = result_of(fold.combine, two.first(1), two.subspan(2, 1))[0];
    const auto later = from_term<IndexValue>(two[3]) > from_term<IndexValue>(two[1]);
    const Term first =
        operate(Op::select, Kind::boolean,
                {term(is_same_number(kind, extreme, two[2])),
                 term(both(is_same_number(kind, extreme, two[0]), later)), term(constant(true))});
    for (std::size_t k = 0; k < best.size(); ++k)
      best[k] = operate(Op::select, two[k].kind, {first, two[k], two[2 + k]});
  };
  const Span winners = allocate_span(executor, type_of<std::int64_t>(), lines.count());
  const auto keep = [&](const IndexValue& line, Leaves best) {
    store_to(winners, term(line), best.last(1));
  };
  {
    const Unrecorded unrecorded;
    const std::array operands = {&entry, &entry};
    run_axis_reduce(
        executor, lines,
        {AnyRange::source(entry, fold.in.size(), enter), AnyRange::sink(entry, winners.count, keep),
         AnyFunction::on_leaves(&entry, operands, choose), fold.order, nullptr, fold.site});
  }
  Shape others(lines.extents.begin(), lines.extents.end());
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(lines.axis));
  const auto load = [&](const IndexValue& line, std::span<Term> leaves) {
    std::vector<Term> at(others.size(), term(line));
    if (others.size() > 1) coordinates_of(term(line), others, at);
    at.insert(at.begin() + static_cast<std::ptrdiff_t>(lines.axis),
              leaves_at(AnyRange(winners), line)[0]);
    fold.in.load(from_term<IndexValue>(flat_index(at, lines.extents)), leaves);
  };
  copy_range(AnyRange::source(fold.accumulator(), winners.count, load), fold.out, fold.site);
}

}  // namespace

Span watch_reduce(const AnyRange& in, const AnyFunction& combine, const AnyFunction& finish,
                  bool commutative, CallSite site) {
  const Span total = record_fold(in, combine, nullptr, {}, site,
                                 [&] { return total_of(in, combine, commutative, site); });
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    copy_terms(result_of(finish, leaves_at(AnyRange(total), i)), leaves);
  };
  return copy_of(AnyRange::source(*finish.result(), 1, load), executor_of(total), site);
}

void watch_axis_reduce(const Executor& executor, const Lines& lines, const Fold& fold) {
  if (picks_among_pairs(lines, fold)) return gather_extremes(executor, lines, fold);
  record_into(executor, fold, lines.count(), &lines, {lines.axis, std::nullopt},
              [&](const Fold& own) { run_axis_reduce(executor, lines, own); });
}

void watch_scan(const Lines* lines, const Fold& fold, ScanForm form) {
  FoldKind kind = {std::nullopt, form};
  if (lines != nullptr) kind.axis = lines->axis;
  record_into(executor_of(fold.in, fold.out), fold, fold.in.size(), lines, std::move(kind),
              [&](const Fold& own) {
                lines != nullptr ? run_axis_scan(*lines, own) : run_scan(own, form);
              });
}

}  // namespace kiln::detail::gradient

// Chooses the form of a contraction, records its hooks and submits it. Where it is cut into parts,
// a reduction along an axis joins those.
#include "algorithms/contraction/contraction.hpp"

#include <kiln/engine/holding.hpp>

#include "algorithms/contraction/operand.hpp"
#include "algorithms/contraction/pipeline.hpp"
#include "algorithms/fold/operator.hpp"
#include "dsl/literals.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/matrix.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"
#include "ranges/shapes/walk.hpp"

namespace kiln::detail::contraction {
namespace {

// A contraction, with its sides in the roles that its kernel gives them.
class Launcher {
 public:
  Launcher(const Executor& executor, const DeviceTraits& device, const Contraction& job,
           bool swapped = false)
      : executor_(executor),
        device_(device),
        job_(job),
        swapped_(swapped),
        left_(job, swapped ? Role::right : Role::left),
        right_(job, swapped ? Role::left : Role::right),
        problem_{job.geometry(), &left_.type(), &right_.type(), &job.total()} {
    if (swapped) std::swap(problem_.shape.rows, problem_.shape.columns);
    trace_arithmetic();
    problem_.operations = operations_of(trace_, "add_pair");
    problem_.product = job.product;
    problem_.sums_floats = sums_floats(trace_);
    problem_.right_fixed = job.right_fixed;
    problem_.both_deep = left_.reading().deep && right_.reading().deep;
  }

  // Whether the pipeline can read both sides, once it has copied those that are worth it.
  bool prepare_pipeline() {
    const Geometry& shape = problem_.shape;
    const TuningTable::Contractions& tuned = tuning_for(device_).contractions;
    if (shape.pairs() < static_cast<double>(tuned.least_piped) ||
        std::min({shape.rows, shape.columns, shape.depth}) < tuned.least_piped_side ||
        !(left_.is_aligned() || is_worth_a_copy(shape.columns)) ||
        !(right_.is_aligned() || is_worth_a_copy(shape.rows)) || !pipeline_works(executor_)) {
      return false;
    }
    // Lines that straddle those of the cache cost less than hooks would, so they need more uses.
    const auto prepare = [&](Operand& side, std::size_t uses) {
      if (!side.is_aligned() || (side.straddles() && is_worth_a_copy(uses / 8)))
        side.align(executor_);
      return side.is_aligned();
    };
    return prepare(left_, shape.columns) && prepare(right_, shape.rows);
  }

  // Has the other GPU forms read whole pieces of a side that lies in memory, but out of step.
  void prepare_pieces() {
    const Geometry& shape = problem_.shape;
    if (left_.is_out_of_step() && is_worth_a_copy(shape.columns / 2)) left_.align(executor_);
    if (right_.is_out_of_step() && is_worth_a_copy(shape.rows / 2)) right_.align(executor_);
  }

  void store_totals(Form form, const AnyRange& out) {
    const Tiling tiling = choose_tiling(problem_, form, device_);
    if (tiling.parts == 1) {
      Walk(job_.extents, job_.first_row, job_.first_column, job_.first_column)
          .trace_store(trace_, out);
      return launch(tiling);
    }
    const Fold fold = {out, out, job_.combine, job_.order, nullptr, job_.site};
    launch_for(fold, tiling, problem_.shape.rows);
  }

  void fold_rows(Form form, const FusedReduction& reduction) {
    const Type& best = reduction.fold.accumulator();
    problem_.best = &best;
    const std::array<const Type*, 4> parameters = {nullptr, nullptr, nullptr, &job_.total()};
    const auto candidate = [&](Leaves arguments, std::span<Term> result) {
      SmallVector<Term, 6> room(job_.extents.size(), zero_index);
      const std::span coordinates(room.data(), room.size());
      right_.place(arguments[0], coordinates);
      split_into(arguments[1], job_.extents.first(job_.first_row), coordinates);
      left_.place(arguments[2], coordinates);
      reduction.candidate(index_in_lines(reduction.lines, coordinates, arguments),
                          arguments.subspan(3), result);
    };
    trace_hook(trace_, "candidate", AnyFunction::on_leaves(&best, parameters, candidate));
    trace_hook(trace_, "choose", reduction.fold.combine);
    launch_for(reduction.fold, choose_tiling(problem_, form, device_), 1);
  }

 private:
  [[nodiscard]] bool is_worth_a_copy(std::size_t uses) const {
    const TuningTable::Contractions& tuned = tuning_for(device_).contractions;
    return problem_.shape.pairs() >= static_cast<double>(tuned.least_prepared) &&
           uses >= tuned.least_prepared_uses;
  }

  void trace_arithmetic() {
    const Type& total = job_.total();
    const std::array parameters = {&total, &left_.type(), &right_.type()};
    const auto add = [&](Leaves before, Leaves both, std::span<Term> result) {
      const Leaves left = both.first(left_.type().leaves.size());
      const Leaves right = both.subspan(left.size());
      job_.add_pair(before, swapped_ ? right : left, swapped_ ? left : right, result);
    };
    const auto first = [&](Leaves both, std::span<Term> result) { add({}, both, result); };
    const auto next = [&](Leaves all, std::span<Term> result) {
      add(all.first(result.size()), all.subspan(result.size()), result);
    };
    trace_hook(trace_, "pair",
               AnyFunction::on_leaves(&total, std::span(parameters).subspan(1), first));
    trace_hook(trace_, "add_pair", AnyFunction::on_leaves(&total, parameters, next));
    trace_hook(trace_, "combine", job_.combine);
  }

  // The lines may have other extents than the result, and get their coordinates without a division.
  // `place` is a column, a batch and a row.
  [[nodiscard]] IndexValue index_in_lines(const Lines& lines, Leaves coordinates,
                                          Leaves place) const {
    if (std::ranges::equal(lines.extents, job_.extents))
      return from_term<IndexValue>(flat_index(coordinates, job_.extents));
    const IndexValue line = from_term<IndexValue>(place[1]) * index_value(problem_.shape.columns) +
                            from_term<IndexValue>(place[0]);
    SmallVector<Term, 6> room(lines.extents.size(), zero_index);
    const std::span own(room.data(), room.size());
    split_into(swapped_ ? term(line) : place[1], lines.extents.first(lines.axis), own);
    own[lines.axis] = place[2];
    if (!swapped_)
      split_into(place[0], lines.extents.subspan(lines.axis + 1), own.subspan(lines.axis + 1));
    return from_term<IndexValue>(flat_index(own, lines.extents));
  }

  // Each part has so many rows of results, which `fold` joins if there are several.
  void launch_for(Fold fold, const Tiling& tiling, std::size_t rows) {
    const Geometry& shape = problem_.shape;
    const Extents<3> stored = {tiling.parts * shape.batches, rows, shape.columns};
    Walk walk(stored, 1, 2, 2);
    if (tiling.parts == 1) {
      walk.trace_store(trace_, fold.out);
      return launch(tiling);
    }
    const Span parts = allocate_span(executor_, fold.accumulator(), volume_of(stored));
    fold.in = AnyRange(parts);
    walk.trace_store(trace_, fold.in);
    launch(tiling);
    const Extents<2> by_part = {tiling.parts, parts.count / tiling.parts};
    run_axis_reduce(executor_, Lines(by_part, Axis(0)), fold);
  }

  void launch(const Tiling& tiling) {
    left_.trace(trace_, Role::left, tiling);
    right_.trace(trace_, Role::right, tiling);
    submit(executor_,
           plan(trace_, problem_, tiling, left_.reading(), right_.reading(), device_, job_.site));
  }

  const Executor& executor_;
  const DeviceTraits& device_;
  const Contraction& job_;
  bool swapped_;
  Operand left_, right_;
  Problem problem_;
  Trace trace_;
};

Form form_for(const Executor& executor, const Contraction& job) {
  const bool on_units = job.product && has_matrix_units_for(executor, *job.left.type);
  return on_units ? Form::warps : traits_of(executor).gpu ? Form::items : Form::cpu;
}

// Whether the lines run along the columns. A kernel then takes the sides the other way round.
bool runs_along_columns(const Lines& lines, const Geometry& shape) {
  return lines.inner == 1 && lines.length == shape.columns;
}

}  // namespace

bool has_matrix_units_for(const Executor& executor, const Type& operand) {
  constexpr std::size_t warp = MatrixBlock::down * MatrixBlock::across;
  const DeviceTraits& device = traits_of(executor);
  if (device.matrix_units == DeviceTraits::MatrixUnits::none || !device.gpu ||
      operand.shape != Type::Shape::scalar || group_for(device, warp) < warp) {
    return false;
  }
  const Kind kind = operand.leaves[0].kind;
  return kind == Kind::f32 ? executor.math() == Executor::Math::fast : is_float(kind);
}

void run_in(Form form, const Executor& executor, const Contraction& job, const AnyRange& out) {
  const NotHolding at_once;
  Launcher(executor, traits_of(executor), job).store_totals(form, out);
}

void run(const Executor& executor, const Contraction& job, const AnyRange& out) {
  const NotHolding at_once;
  const Form form = form_for(executor, job);
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    Launcher launcher(executor, device, job);
    const bool piped =
        form == Form::warps && job.left.type->size == sizeof(half) && launcher.prepare_pipeline();
    if (!piped && form != Form::cpu && job.product) launcher.prepare_pieces();
    launcher.store_totals(piped ? Form::pipeline : form, out);
  });
}

bool joins(const Executor& executor, const Contraction& job, const Lines& lines, const Fold& fold) {
  const Geometry shape = job.geometry();
  const bool along_rows = lines.inner == shape.columns && lines.length == shape.rows;
  // A table that is far smaller than its operands costs little, and its depth may need cutting.
  const bool is_deep = shape.depth > tuning_for(traits_of(executor)).contractions.least_span &&
                       shape.depth > std::max(shape.rows, shape.columns);
  return fold.order == FoldOrder::any && fold.accumulator().size <= most_value_bytes &&
         !job.right_fixed && !is_deep && (along_rows || runs_along_columns(lines, shape)) &&
         lines.count() * lines.length == shape.totals() && form_for(executor, job) != Form::warps;
}

void run(const Executor& executor, const Contraction& job, const FusedReduction& reduction) {
  const NotHolding at_once;
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    Launcher(executor, device, job, runs_along_columns(reduction.lines, job.geometry()))
        .fold_rows(form_for(executor, job), reduction);
  });
}

}  // namespace kiln::detail::contraction

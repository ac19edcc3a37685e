// Runs a transform as one pass along each axis. Passes work on whole buffers, so any other range is
// copied. All are planned before anything is written.
#include <kiln/fft.hpp>

#include <fmt/core.h>

#include <kiln/core/error.hpp>
#include <kiln/engine/holding.hpp>

#include "algorithms/gradient/linear.hpp"
#include "algorithms/gradient/watched.hpp"
#include "engine/overlap.hpp"
#include "fft/plan.hpp"
#include "fft/shapes.hpp"
#include "ranges/shapes/strides.hpp"

namespace kiln::detail::fourier {
namespace {

using Plans = SmallVector<std::shared_ptr<const Plan>, 3>;

// Whether VkFFT has a radix for each of its factors.
bool is_smooth(std::size_t n) {
  for (const std::size_t prime : {2, 3, 5, 7, 11, 13}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

// The elements of a range, where they lie at the start of a storage or of a part of one.
struct InMemory {
  InMemory(const AnyRange& range, AnyExtents extents) : span(contiguous_span(range, extents)) {
    if (!span) return;
    start = span->first == 0 ? span->storage
                             : sub_storage(*span->storage, span->byte_offset(), span->bytes());
    if (start && !is_aligned(*start)) start = nullptr;
  }

  std::optional<Span> span;
  StorageHandle start;
};

class Transform {
 public:
  Transform(Fourier kind, const Type& complex, const Shapes& shapes, const Executor& executor,
            CallSite site)
      : name_(name_of(kind)),
        inverse_(kind == Fourier::inverse || kind == Fourier::to_real),
        complex_(complex),
        real_(scalar_type(complex.leaves[0].kind)),
        shapes_(shapes),
        executor_(executor),
        site_(site) {}

  void between_complex(const AnyRange& in, const AnyRange& out) const {
    const Plans plans = plan_axes(shapes_.signal(), shapes_.last + 1);
    write(out, shapes_.signal(), [&](const Span& target, Storage& start) {
      run_all(plans, in, shapes_.signal(), target, start);
    });
  }

  void from_real(const AnyRange& in, const AnyRange& out) const {
    const Plans others = plan_axes(shapes_.spectrum(), shapes_.last);
    const auto rows = plan_real_rows();
    const Plans whole = rows ? Plans{} : plan_last_axis();
    write(out, shapes_.spectrum(), [&](const Span& target, Storage& start) {
      if (rows) {
        const InMemory given(in, shapes_.signal());
        const bool serves = given.start && !share_bytes(*given.span, target);
        const StorageHandle source = serves ? given.start : copy_of(in, executor_, site_).storage;
        rows->run(*source, start, name_, site_);
      } else {
        const Span all = allocate_span(executor_, complex_, in.size());
        run_all(whole, in.as(complex_), shapes_.signal(), all, *all.storage);
        keep_first_half(all, target);
      }
      for (const auto& plan : others) plan->run(start, start, name_, site_);
    });
  }

  void to_real(const AnyRange& in, const AnyRange& out) const {
    const Plans others = plan_axes(shapes_.spectrum(), shapes_.last);
    const auto rows = plan_real_rows();
    const Plans whole = rows ? Plans{} : plan_last_axis();
    const Span halves = allocate_span(executor_, complex_, in.size());
    run_all(others, in, shapes_.spectrum(), halves, *halves.storage);
    if (rows) {
      make_ends_real(halves);
      return write(out, shapes_.signal(), [&](const Span&, Storage& start) {
        rows->run(*halves.storage, start, name_, site_);
      });
    }
    const Span all = mirrored(halves);
    for (const auto& plan : whole) plan->run(*all.storage, *all.storage, name_, site_);
    const auto real_part = [&](const IndexValue& i, std::span<Term> leaves) {
      leaves[0] = *leaves_at(AnyRange(all), i).begin();
    };
    copy_range(AnyRange::source(real_, all.count, real_part), out, site_);
  }

 private:
  [[nodiscard]] std::shared_ptr<const Plan> plan(AnyExtents extents, std::size_t axis,
                                                 bool real) const {
    const Lines lines(extents, Axis(axis));
    const bool doubles = real_.size == sizeof(double);
    return Plan::find(executor_, {lines.outer, lines.length, lines.inner, inverse_, real, doubles},
                      name_, site_);
  }

  // From the first axis that is transformed up to `end`. A length of 1 changes nothing.
  [[nodiscard]] Plans plan_axes(AnyExtents extents, std::size_t end) const {
    Plans plans;
    for (std::size_t axis = end; axis-- > shapes_.first;) {
      if (extents[axis] != 1) plans.push_back(plan(extents, axis, false));
    }
    return plans;
  }

  [[nodiscard]] Plans plan_last_axis() const {
    if (shapes_.signal()[shapes_.last] == 1) return {};
    return {plan(shapes_.signal(), shapes_.last, false)};
  }

  // Null where the numbers have to be taken as complex ones.
  [[nodiscard]] std::shared_ptr<const Plan> plan_real_rows() const {
    const Lines lines(shapes_.signal(), Axis(shapes_.last));
    if (lines.inner != 1 || lines.length % 2 != 0 || lines.length == 2 || !is_smooth(lines.length))
      return nullptr;
    return plan(shapes_.signal(), shapes_.last, true);
  }

  // Has `fill` write the elements of `out`, there or in a buffer that is then copied.
  void write(const AnyRange& out, AnyExtents extents,
             FunctionRef<void(const Span&, Storage&)> fill) const {
    if (const InMemory own(out, extents); own.start) return fill(*own.span, *own.start);
    const Span copy = allocate_span(executor_, out.type(), out.size());
    fill(copy, *copy.storage);
    copy_range(AnyRange(copy), out, site_);
  }

  // Leaves the result of all `plans` on `in` in `target`, which begins at `start`.
  void run_all(const Plans& plans, const AnyRange& in, AnyExtents extents, const Span& target,
               Storage& start) const {
    const InMemory given(in, extents);
    const bool apart = given.start && !share_bytes(*given.span, target) && !plans.empty();
    const bool in_place =
        given.span && given.span->storage == target.storage && given.span->first == target.first;
    if (!apart && !in_place) copy_range(in, AnyRange(target), site_);
    Storage* source = apart ? given.start.get() : &start;
    for (const auto& plan : plans) plan->run(*std::exchange(source, &start), start, name_, site_);
  }

  void keep_first_half(const Span& all, const Span& halves) const {
    const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
      SmallVector<Term, 4> room(shapes_.spectrum().size());
      const std::span at(room.data(), room.size());
      coordinates_of(term(i), shapes_.spectrum(), at);
      AnyRange(all).load(from_term<IndexValue>(flat_index(at, shapes_.signal())), leaves);
    };
    run_shaped(shapes_.spectrum(), AnyRange::source(complex_, halves.count, load), AnyRange(halves),
               site_);
  }

  // The whole spectrum of a real signal, whose second half is the first one's conjugate.
  [[nodiscard]] Span mirrored(const Span& halves) const {
    const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
      SmallVector<Term, 4> room(shapes_.signal().size());
      const std::span at(room.data(), room.size());
      coordinates_of(term(i), shapes_.signal(), at);
      const auto k = from_term<IndexValue>(at[shapes_.last]);
      const IndexValue opposite = index_value(shapes_.signal()[shapes_.last]) - k;
      at[shapes_.last] = term(kiln::min(k, opposite));
      AnyRange(halves).load(from_term<IndexValue>(flat_index(at, shapes_.spectrum())), leaves);
      const Kind kind = leaves[1].kind;
      const Term conjugate = operate(Op::negate, kind, {leaves[1]});
      const Term imaginary = operate(Op::select, kind, {term(opposite < k), conjugate, leaves[1]});
      leaves[1] =
          operate(Op::select, kind, {term(either(k == 0, k == opposite)), zero_term, imaginary});
    };
    Span all = allocate_span(executor_, complex_, volume_of(shapes_.signal()));
    run_shaped(shapes_.signal(), AnyRange::source(complex_, all.count, load), AnyRange(all), site_);
    return all;
  }

  // No real signal gives the first and last frequency an imaginary part, so any is ignored.
  void make_ends_real(const Span& halves) const {
    const std::size_t width = shapes_.spectrum()[shapes_.last];
    const auto clear = [&](const IndexValue& end) {
      const IndexValue i = (end >> 1) * index_value(width) + (end & 1) * index_value(width - 1);
      Place imaginary = locate_in_range(use_span(halves, true), term(i));
      imaginary.leaf = 1;
      store(imaginary, {&zero_term, 1});
    };
    for_each_index(2 * (halves.count / width), clear, site_);
  }

  const char* name_;
  bool inverse_;
  const Type &complex_, &real_;
  const Shapes& shapes_;
  const Executor& executor_;
  CallSite site_;
};

void transform_range(Fourier kind, const Type& complex, const Shapes& shapes, const AnyRange& in,
                     const AnyRange& out, const Executor& executor, CallSite site) {
  const NotHolding at_once;
  const Transform transform(kind, complex, shapes, executor, site);
  if (kind == Fourier::from_real) return transform.from_real(in, out);
  if (kind == Fourier::to_real) return transform.to_real(in, out);
  transform.between_complex(in, out);
}

Fourier inverse_of(Fourier kind) {
  using enum Fourier;
  return std::array{inverse, forward, to_real, from_real}[static_cast<std::size_t>(kind)];
}

// The transpose of a transform is its inverse, but for a factor on the side of the spectrum: the
// number of points, and 2 for a frequency that also stands for its opposite.
gradient::LinearRule rule_of(Fourier kind, const Type& complex, const Shapes& shapes,
                             CallSite site) {
  const auto compute = [=, &complex](const Span& in, const Span& out) {
    transform_range(kind, complex, shapes, AnyRange(in), AnyRange(out), executor_of(in), site);
  };
  const auto transpose = [=, &complex](const Span& given, std::size_t, gradient::AddGradient add) {
    const bool forward = kind == Fourier::forward || kind == Fourier::from_real;
    const bool real = kind == Fourier::from_real || kind == Fourier::to_real;
    const Kind precision = complex.leaves[0].kind;
    const auto scaled = [&](const Span& spectrum) {
      return [&](const IndexValue& i, std::span<Term> leaves) {
        const AnyExtents axes = shapes.signal().first(shapes.last + 1).subspan(shapes.first);
        IndexValue factor = index_value(2 * volume_of(axes));
        if (real) {
          SmallVector<Term, 4> at(shapes.spectrum().size());
          coordinates_of(term(i), shapes.spectrum(), {at.data(), at.size()});
          const auto k = from_term<IndexValue>(at[shapes.last]);
          const auto alone = either(k == 0, k + k == index_value(axes.back()));
          factor = kiln::select(alone, factor, factor / 2);
        }
        const Term by = operate(Op::multiply, precision, {term(factor), term(constant(0.5F))});
        AnyRange(spectrum).load(i, leaves);
        for (Term& part : leaves)
          part = operate(forward ? Op::multiply : Op::divide, precision, {part, by});
      };
    };
    const Executor executor = executor_of(given);
    const Span back =
        allocate_span(executor, kind == Fourier::from_real ? scalar_type(precision) : complex,
                      volume_of(forward ? shapes.signal() : shapes.spectrum()));
    const auto scaled_given = scaled(given);
    transform_range(
        inverse_of(kind), complex, shapes,
        forward ? AnyRange::source(complex, given.count, scaled_given) : AnyRange(given),
        AnyRange(back), executor, site);
    if (!forward) return add(scaled(back));
    add([&](const IndexValue& i, std::span<Term> leaves) { AnyRange(back).load(i, leaves); });
  };
  return {transpose, compute};
}

}  // namespace
}  // namespace kiln::detail::fourier

namespace kiln::detail {

void run_fourier(Fourier kind, const Type& complex, const AnyRange& in, const AnyRange& out,
                 std::optional<Axis> axis, CallSite site) {
  const fourier::Shapes shapes(kind, in, out, axis);
  if (in.size() == 0) return;
  const Executor executor = executor_of(in, out);
  if (complex.leaves[0].kind == Kind::f64 && !traits_of(executor).fp64) {
    throw UnsupportedError(fmt::format("{} in double needs cl_khr_fp64, and {} has only float.",
                                       fourier::name_of(kind), traits_of(executor).name));
  }
  if (gradient::is_followed())
    return gradient::watch_linear(in, out, fourier::rule_of(kind, complex, shapes, site), site);
  fourier::transform_range(kind, complex, shapes, in, out, executor, site);
}

}  // namespace kiln::detail

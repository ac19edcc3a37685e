// A kernel that is traced once and called many times.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <kiln/kernels/launch.hpp>

namespace kiln {
namespace detail {

/// A grid, and the line of the call that it was passed to.
struct SitedGrid {
  SitedGrid(const Grid& shape, CallSite where = {}) : grid(shape), site(where) {}

  const Grid& grid;
  CallSite site;
};

/// The traces of one lambda, one for each list of argument types. Any thread may run them.
class TraceCache {
 public:
  TraceCache();

  /// Runs the trace that `signature` names on these arguments. If there is none yet, `record` makes
  /// it, and finds the scalars and the spans as the trace's first slots and resources.
  void run(const void* signature, std::span<const Term> scalars, std::span<const Span* const> spans,
           FunctionRef<void(Trace&)> record, const SitedGrid& where) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Fills `leaves` with the slots from `first` on, in the trace that `TraceCache` is recording.
void argument_leaves(std::size_t first, std::span<Term> leaves);

/// A buffer that was passed to a compiled kernel, as the lambda sees it.
template <class T, Access A>
struct BufferParameter : Indexed<T, A> {
  using Indexed<T, A>::Indexed;

  [[nodiscard]] Value<std::int64_t> size() const {
    return from_term<Value<std::int64_t>>(count_of(this->memory_.resource()));
  }
};

template <class X>
constexpr std::size_t slots_of() {
  static_assert(Spanned<X> || Element<std::remove_cvref_t<X>>,
                "A compiled kernel takes buffers, their slices and element values. Evaluate an "
                "expression into a buffer first, or capture it.");
  if constexpr (Spanned<X>) {
    return 0;
  } else {
    return leaf_count<std::remove_cvref_t<X>>;
  }
}

/// Calls `then` with what stands for each argument in a trace.
template <class X = void, class... Rest, class Then, class... Made>
void with_parameters(std::size_t slot, std::uint32_t resource, const Then& then, Made&&... made) {
  if constexpr (std::is_void_v<X>) {
    then(made...);
  } else if constexpr (Spanned<X>) {
    BufferParameter<RangeValue<X>, access_of<X>> buffer(
        ArrayMemory({resource, current_activation()}));
    with_parameters<Rest...>(slot, resource + 1, then, made..., buffer);
  } else {
    Terms<ElementOf<X>> leaves;
    argument_leaves(slot, leaves);
    auto value = from_terms<Value<ElementOf<X>>>(leaves.data());
    with_parameters<Rest...>(slot + leaves.size(), resource, then, made..., value);
  }
}

/// Its address stands for the types.
template <class... X>
inline constexpr char signature_of = 0;

}  // namespace detail

/// What `kiln::compile` returns. Copies share their traces.
template <class F>
class CompiledKernel {
 public:
  explicit CompiledKernel(F f) : function_(std::move(f)) {}

  /// As `kiln::launch`, with `arguments` after the item.
  template <class... X>
  void operator()(const detail::SitedGrid& grid, X&&... arguments) const {
    std::array<detail::Term, (detail::slots_of<X>() + ... + 0)> scalars;
    std::array<const detail::Span*, (int{detail::Spanned<X>} + ... + 0)> spans;
    auto* next_span = spans.data();
    std::span<detail::Term> unfilled = scalars;
    [[maybe_unused]] const auto pack = [&]<class Y>(const Y& x) {
      if constexpr (detail::Spanned<Y>) {
        *next_span++ = &x.detail_span();
      } else {
        detail::read_leaves(unfilled.first(detail::leaf_count<Y>), detail::type_of<Y>(), &x);
        unfilled = unfilled.subspan(detail::leaf_count<Y>);
      }
    };
    (pack(arguments), ...);
    const auto body = [&](const detail::IndexValue& i) {
      detail::with_parameters<X...>(
          0, 0, [&](auto&... x) { detail::run_kernel_body(function_, i, x...); });
    };
    const auto record = [&](detail::Trace& trace) {
      detail::trace_hook<void(detail::Index)>(trace, "body", body);
    };
    traces_.run(
        &detail::signature_of<std::conditional_t<detail::Spanned<X>, X, std::decay_t<X>>...>,
        scalars, spans, record, grid);
  }

 private:
  F function_;
  detail::TraceCache traces_;
};

/// A kernel `f(item, arguments...)` that is traced on its first call only. What changes between
/// calls must be an argument: what `f` captures is read once.
template <std::copy_constructible F>
[[nodiscard]] CompiledKernel<F> compile(F f) {
  return CompiledKernel<F>(std::move(f));
}

}  // namespace kiln

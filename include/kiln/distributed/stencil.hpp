// Shapes and stencils of distributed ranges. A stencil computes the interior of each part while the
// rows around its ends travel.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>

#include <kiln/distributed/range.hpp>
#include <kiln/ranges/shapes/stencil.hpp>

namespace kiln::detail {

/// A distributed range with extents. Its parts are flat, and need not end with a row.
template <class F, std::size_t N>
class ShapedSpread : public Spread<F> {
 public:
  ShapedSpread(const Spread<F>& flat, const Extents<N>& extents)
      : Spread<F>(flat), extents_(extents) {}
  KILN_DETAIL_HANDLE(ShapedSpread)

  using Spread<F>::operator=;
  const ShapedSpread& operator=(const ShapedSpread& in) const {
    require_same_shape(extents_, in.extents_);
    Spread<F>::operator=(in);
    return *this;
  }

  [[nodiscard]] Extents<N> extents() const { return extents_; }
  [[nodiscard]] std::size_t extent(std::integral auto axis) const {
    return extents_[axis_of(axis, extents_)];
  }

 private:
  Extents<N> extents_;
};

/// A row is all the elements with one coordinate on the first axis.
struct StencilRows {
  std::size_t count;
  std::size_t length;
  std::size_t reach;  ///< How many rows away the furthest neighbour is.
  bool wraps;
};

/// Of a stencil over `rows` alone, the `count` results from `skip` on go to `first` in the part.
struct StencilPiece {
  Span rows;
  std::size_t skip;
  std::size_t first;
  std::size_t count;
};

using StencilStep = FunctionRef<void(std::size_t member, const StencilPiece&)>;

/// Collective. `interior` gets whole rows of a part, and `border` what lies before and after them.
void run_stencil(const Partition& partition, const StencilRows& rows, PartSpans source,
                 StencilStep interior, StencilStep border, CallSite site);

/// The size of an offset on the first axis. Throws unless the host knows it.
std::size_t reach_of(const Term& offset);

/// Stands in for a stencil's `at`, to see how far it reaches.
template <class T>
struct ReachProbe {
  template <IntegerOperand First, IntegerOperand... Rest>
  Value<T> operator()(const First& offset, const Rest&...) const {
    const std::size_t distance = reach_of(term(offset));
    if (distance > reach) reach = distance;
    // A new load each time, so that no comparison of neighbours is taken as decided.
    return load_element(samples, IndexValue());
  }

  std::size_t& reach;
  const View<T>& samples;
};

/// A stencil over a distributed range. It can only be assigned, or copied, as a whole.
template <class R, std::size_t N, class Edge, class F>
class SpreadStencil;

template <class R, std::size_t N, EdgeRule Rule, class X, class F>
class SpreadStencil<R, N, Edge<Rule, X>, F> {
  using T = RangeValue<R>;
  using Core = Stencil<View<T>, N, Rule, X, F>;

 public:
  using value_type = RangeValue<Core>;

  SpreadStencil(R base, const Extents<N>& extents, const Edge<Rule, X>& edge, F function)
      : base_(std::move(base)), extents_(extents), edge_(edge), function_(std::move(function)) {}

  [[nodiscard]] std::size_t size() const { return base_.size(); }
  [[nodiscard]] const Partition& detail_layout() const { return base_.detail_partition(); }

  template <DistributedOutput Out>
  void detail_write(Out& out, const char* what, CallSite site) const {
    const Partition& partition = common_partition(what, base_, out);
    if constexpr (requires { out.extents(); }) require_same_shape(out.extents(), extents_);
    if (size() == 0) return;
    const StencilRows rows = {extents_[0], size() / extents_[0], reach(), Rule == EdgeRule::wrap};
    const auto over = [&](const Span& elements) {
      Extents<N> shape = extents_;
      shape[0] = elements.count / rows.length;
      return Lazy(Core{View<T>(elements), shape, edge_, function_});
    };
    const auto write = [&](std::size_t member, const StencilPiece& piece, const auto& results) {
      assign(window<FromOffset>(out.detail_part(member), piece.first, piece.count), results, what,
             site);
    };
    const auto interior = [&](std::size_t member, const StencilPiece& piece) {
      const auto all = over(piece.rows);
      InBlock<N> block = {all.extents(), all.extents(), {piece.skip / rows.length}};
      block.extents[0] = piece.count / rows.length;
      write(member, piece, remapped(all, block.extents, block));
    };
    const auto border = [&](std::size_t member, const StencilPiece& piece) {
      write(member, piece, window<FromOffset>(over(piece.rows), piece.skip, piece.count));
    };
    const auto source = [&](std::size_t m) { return stored_as<T>(base_.detail_part(m), site); };
    run_stencil(partition, rows, source, interior, border, site);
  }

 private:
  [[nodiscard]] std::size_t reach() const {
    std::size_t furthest = 0;
    const View<T> samples({nullptr, 0, 1, &type_of<T>()});
    const ReachProbe<T> at = {furthest, samples};
    Trace trace;
    trace_hook<void()>(trace, "reach", [&] { detail::invoke(function_, at); });
    return furthest;
  }

  R base_;
  Extents<N> extents_;
  Edge<Rule, X> edge_;
  F function_;
};

/// An adaptor hides what it does, so it is tried on a device range of the same size.
template <class T>
struct StandIn {
  using value_type = T;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] Value<T> detail_load(const IndexValue&) const { return {}; }

  std::size_t count;
};

template <DistributedRange R>
auto stand_in_for(const R& range) {
  const StandIn<RangeValue<R>> flat = {range.size()};
  if constexpr (requires { range.extents(); }) {
    return remapped(flat, range.extents(), FromStart{});
  } else {
    return flat;
  }
}

template <class V>
inline constexpr bool only_reshapes = false;
template <class T>
inline constexpr bool only_reshapes<StandIn<T>> = true;
template <class V, std::size_t N>
inline constexpr bool only_reshapes<Lazy<WithShape<Selected<V, Tabulated<FromStart>>, N>>> =
    only_reshapes<V>;

// Each of these does to `range` what has been done to its stand-in.

template <class F, class V>
requires only_reshapes<V>
auto follow(const Spread<F>& range, const V& view) {
  return ShapedSpread<F, rank_of<V>>(range, view.extents());
}

template <class R, class V, std::size_t N, EdgeRule Rule, class X, class F>
requires only_reshapes<V>
auto follow(const R& range, const Lazy<Stencil<V, N, Rule, X, F>>& view) {
  return SpreadStencil<R, N, Edge<Rule, X>, F>(range, view.extents(), view.edge, view.function);
}

}  // namespace kiln::detail

/// \cond
template <class F, std::size_t N>
KILN_DETAIL_VECTOR_OF(kiln::detail::ShapedSpread<F, N>);
/// \endcond

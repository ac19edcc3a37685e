// The stencil view: each element is a function of its neighbours.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

#include <kiln/ranges/shapes/reshape.hpp>

namespace kiln {
namespace detail {

enum class EdgeRule { clamp, wrap, constant };

template <EdgeRule Rule, class X = bool>
struct Edge {
  X value = {};
};

struct Neighbour {
  Term index;   ///< Always within the shape.
  Term inside;  ///< Under a constant edge, whether the offsets stayed within it.
};

/// The element at `offsets` from `index`. Where a launch keeps the interior apart from the edges,
/// offsets that the host knows take no test there.
Neighbour neighbour_of(const Term& index, AnyExtents extents, std::span<const Term> offsets,
                       EdgeRule rule);

/// What a stencil's lambda receives: `at(-1, 0)` is the element one row up.
template <class R, std::size_t N, EdgeRule Rule, class X>
class Neighbourhood {
 public:
  Neighbourhood(const R& base, const Extents<N>& extents, const Edge<Rule, X>& edge,
                const IndexValue& centre)
      : base_(base), extents_(extents), edge_(edge), centre_(centre) {}

  template <IntegerOperand... I>
  Value<RangeValue<R>> operator()(const I&... offsets) const {
    static_assert(sizeof...(I) == N,
                  "A stencil takes one offset for each axis. Give a flat range its shape with "
                  "views::reshape first.");
    const Neighbour found =
        neighbour_of(term(centre_), extents_, std::array{term(offsets)...}, Rule);
    const auto element = load_element(base_, from_term<IndexValue>(found.index));
    if constexpr (Rule == EdgeRule::constant) {
      return kiln::select(from_term<Value<bool>>(found.inside), element,
                          kiln::cast<RangeValue<R>>(broadcast_value(edge_.value)));
    } else {
      return element;
    }
  }

 private:
  const R& base_;
  const Extents<N>& extents_;
  const Edge<Rule, X>& edge_;
  const IndexValue& centre_;
};

template <class R, std::size_t N, EdgeRule Rule, class X, class F>
struct Stencil {
  using At = Neighbourhood<R, N, Rule, X>;
  using value_type = ElementOf<Invoked<F, At>>;

  [[nodiscard]] std::size_t size() const { return base.size(); }
  [[nodiscard]] const Extents<N>& detail_extents() const { return detail_shape; }

  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    const auto around = [&](const IndexValue& centre) {
      const At at(base, detail_shape, edge, centre);
      return detail::invoke(function, at);
    };
    return call(around, i);
  }

  R base;
  Extents<N> detail_shape;
  Edge<Rule, X> edge;
  F function;
};

}  // namespace detail

/// What a stencil sees beyond the edge of its range.
namespace edge {

/// The nearest element.
inline constexpr detail::Edge<detail::EdgeRule::clamp> clamp;
/// The element from the other side, as on a torus.
inline constexpr detail::Edge<detail::EdgeRule::wrap> wrap;

/// `value`, converted to the element type.
template <detail::Broadcast X>
detail::Edge<detail::EdgeRule::constant, X> constant(const X& value) {
  return {value};
}

}  // namespace edge

namespace views {

/// `f(at)` for each element, where `at(offsets...)` is a neighbour. A flat range has one axis.
template <detail::EdgeRule Rule, class X, std::copy_constructible F>
[[nodiscard]] auto stencil(const detail::Edge<Rule, X>& edge, F f) {
  return detail::adaptor([edge, f = std::move(f)]<class R>(R&& range) {
    detail::check_sized<R>();
    const auto shape = detail::extents_or_size(range);
    using Core = detail::Stencil<detail::Held<R>, shape.size(), Rule, X, F>;
    return detail::Lazy(Core{detail::hold(std::forward<R>(range)), shape, edge, f});
  });
}

}  // namespace views
}  // namespace kiln

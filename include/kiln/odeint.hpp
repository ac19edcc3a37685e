// Makes a Buffer a state of Boost.odeint's steppers, adaptive ones included. Each operation of a
// stepper is one kernel on the state's executor. Steppers inside a lambda need nothing from here.
#pragma once

#include <boost/numeric/odeint/algebra/algebra_dispatcher.hpp>
#include <boost/numeric/odeint/util/copy.hpp>
#include <boost/numeric/odeint/util/is_resizeable.hpp>
#include <boost/numeric/odeint/util/resize.hpp>
#include <boost/numeric/odeint/util/same_size.hpp>
#include <boost/numeric/odeint/util/state_wrapper.hpp>

#include <boost/preprocessor/repetition/repeat_from_to.hpp>

#include <tuple>
#include <utility>

#include <kiln/algorithms/extrema.hpp>
#include <kiln/algorithms/transform.hpp>

/// \cond
namespace kiln::detail {

struct OdeintAlgebra {
  // The operation comes last, after the states.
  template <class... X>
  static void for_each(X&... x) {
    const std::tuple<X&...> all(x...);
    const auto run = [&](auto... k) {
      const auto body = [&](const IndexValue& i) {
        auto operation = std::get<sizeof...(X) - 1>(all);
        [&](auto&&... element) { operation(element...); }(std::get<k()>(all)[i]...);
      };
      for_each_index(common_size("A step of odeint", std::get<k()>(all)...), body,
                     CallSite::unknown(), Overlap::allowed);
    };
    with_positions(run, std::make_index_sequence<sizeof...(X) - 1>{});
  }

#define KILN_DETAIL_X(z, n, unused)   \
  template <class... X>               \
  static void for_each##n(X&&... x) { \
    for_each(x...);                   \
  }
  BOOST_PP_REPEAT_FROM_TO(1, 16, KILN_DETAIL_X, ~)
#undef KILN_DETAIL_X

  template <class T, Access A>
  static auto norm_inf(const Buffer<T, A>& state) {
    using Scalar = typename FirstLeafTag<T>::type;
    const auto largest = [](const auto& element) {
      Value<Scalar> most;
      for_each_leaf(element, [&](const auto& leaf) { most = maximum{}(most, kiln::abs(leaf)); });
      return most;
    };
    return state.empty() ? Scalar{} : kiln::max_value(mapped(state, largest));
  }
};

}  // namespace kiln::detail

namespace boost::numeric::odeint {

template <class T>
struct algebra_dispatcher<kiln::Buffer<T>> {
  using algebra_type = kiln::detail::OdeintAlgebra;
};

template <class T>
struct is_resizeable<kiln::Buffer<T>> : boost::true_type {};

template <class T>
struct same_size_impl<kiln::Buffer<T>, kiln::Buffer<T>> {
  static bool same_size(const kiln::Buffer<T>& a, const kiln::Buffer<T>& b) {
    return a.size() == b.size() && a.executor() == b.executor();
  }
};

template <class T>
struct resize_impl<kiln::Buffer<T>, kiln::Buffer<T>> {
  static void resize(kiln::Buffer<T>& buffer, const kiln::Buffer<T>& model) {
    buffer = kiln::Buffer<T>(model.executor(), model.size(), T{});
  }
};

template <class T>
struct copy_impl<kiln::Buffer<T>, kiln::Buffer<T>> {
  static void copy(const kiln::Buffer<T>& from, kiln::Buffer<T>& to) {
    if (!odeint::same_size(to, from)) to = kiln::Buffer<T>(from.executor(), from.size());
    kiln::copy(from, to);
  }
};

// Steppers are passed by value, with the buffers that they keep.
template <class T>
struct state_wrapper<kiln::Buffer<T>> {
  using state_wrapper_type = state_wrapper;

  state_wrapper() = default;
  state_wrapper(const state_wrapper& other) : m_v(other.m_v.clone()) {}
  state_wrapper& operator=(const state_wrapper& other) {
    m_v = other.m_v.clone();
    return *this;
  }

  kiln::Buffer<T> m_v;
};

}  // namespace boost::numeric::odeint
/// \endcond

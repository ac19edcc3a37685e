// The members of a traced vector, array, complex number, pair, tuple or struct.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include <kiln/dsl/memory.hpp>
#include <kiln/dsl/traits.hpp>

namespace kiln::detail {

/// Hands scalars, depth first, to the values being made of them.
struct LeafSource {
  const Term* next;
  const Place* place = nullptr;  ///< Where references point.
  std::size_t leaf = 0;
};

/// The types that members have in a value of role `R`.
template <Role R>
struct Forms {
  using Source = LeafSource;
  template <class M>
  using Of = Value<typename WithoutCArrays<M>::type, R>;
};

template <>
struct Forms<Role::variable> {
  using Source = LeafSource;
  template <class M>
  using Of = Var<typename WithoutCArrays<M>::type>;
};

template <class M, Role R>
using Form = typename Forms<R>::template Of<M>;

template <std::size_t I, class X>
struct Positional {
  explicit Positional(LeafSource& source) : detail_held(source) {}
  X detail_held;
};

template <class T, Role R, class = std::make_index_sequence<Layout<T>::count>>
struct PositionalMembers;

template <class T, Role R, std::size_t... I>
struct PositionalMembers<T, R, std::index_sequence<I...>>
    : Positional<I, Form<MemberType<T, I>, R>>... {
  explicit PositionalMembers(LeafSource& source)
      : Positional<I, Form<MemberType<T, I>, R>>(source)... {}

  template <std::size_t J>
  static auto& detail_member(auto& self) {
    return self.Positional<J, Form<MemberType<T, J>, R>>::detail_held;
  }
};

template <std::size_t I>
auto& pick(auto& first, auto&... rest) {
  if constexpr (I == 0) {
    return first;
  } else {
    return pick<I - 1>(rest...);
  }
}

template <class T, Role R>
struct Members : PositionalMembers<T, R> {
  using PositionalMembers<T, R>::PositionalMembers;
};

template <KilnStruct T, Role R>
requires(!Rebindable<T>) struct Members<T, R>
    : decltype(kiln_detail_traced_struct(Tag<T>{}, Forms<R>{}))::type {
  using detail_traced_struct =
      typename decltype(kiln_detail_traced_struct(Tag<T>{}, Forms<R>{}))::type;
  explicit Members(LeafSource& source) : detail_traced_struct(source) {}

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return self.*boost::hana::at_c<I>(detail_traced_struct::detail_pointers());
  }
};

template <class A>
struct TracedArgument : Tag<A> {};
template <class A>
using AsTracedArgument = typename TracedArgument<A>::type;

/// The instance of a class template that holds traced values: `Ray<Value<float>>` for `Ray<float>`.
template <class T>
using Native = typename Instance<T>::template With<AsTracedArgument>;

template <Element A>
struct TracedArgument<A> : Tag<Value<A>> {};
template <Element A>
requires Rebindable<A>
struct TracedArgument<A> : Tag<Native<A>> {
};

/// Its scalars have one type in all roles, so that templates can take them together. Each cell
/// knows whether it is an element or a variable.
template <Rebindable T, Role R>
struct Members<T, R> : Native<T> {
  explicit Members(LeafSource& source) : Native<T>() { detail_bind(source); }
  Members(const Members&) = default;
  Members(const Members& other) requires(R == Role::variable) : Native<T>() {
    const Terms<T> all = terms<T>(static_cast<const Native<T>&>(other));
    LeafSource source{all.data()};
    detail_bind(source);
  }

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    constexpr bool is_const = std::is_const_v<std::remove_reference_t<decltype(self)>>;
    return member<I>(static_cast<std::conditional_t<is_const, const Native<T>, Native<T>>&>(self));
  }

 private:
  void detail_bind(LeafSource& source) {
    for_each_leaf(static_cast<Native<T>&>(*this), [&]<class X>(X& leaf) {
      static_assert(Traced<X>,
                    "Each member of a KILN_TEMPLATE_STRUCT must get its type from the template's "
                    "arguments. For an int beside a T, write kiln::Like<T, int>.");
      if constexpr (Traced<X> && R == Role::variable) {
        std::construct_at(&leaf.detail_cell(), Cell::AsVariable{}, *source.next++,
                          kind_of<ElementOf<X>>);
      } else if constexpr (Traced<X>) {
        std::construct_at(&leaf, source);
      }
    });
  }
};

template <class T, std::size_t N, Role R>
struct Members<std::array<T, N>, R> : std::array<Form<T, R>, N> {
  explicit Members(LeafSource& source) : Members(source, std::make_index_sequence<N>{}) {}

  /// A variable's present values.
  operator std::array<Form<T, Role::value>, N>() const requires(R == Role::variable) {
    return with_members<std::array<T, N>>([&](auto... i) {
      return std::array<Form<T, Role::value>, N>{Form<T, Role::value>(this->data()[i])...};
    });
  }

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return self.data()[I];
  }

 private:
  template <std::size_t... I>
  Members(LeafSource& source, std::index_sequence<I...>)
      : std::array<Form<T, R>, N>{{(void(I), Form<T, R>(source))...}} {}
};

template <class A, class B, Role R>
struct Members<std::pair<A, B>, R> {
  explicit Members(LeafSource& source) : first(source), second(source) {}
  Form<A, R> first;
  Form<B, R> second;

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return pick<I>(self.first, self.second);
  }
};

template <std::floating_point T, Role R>
struct Members<std::complex<T>, R> : PositionalMembers<std::complex<T>, R> {
  using PositionalMembers<std::complex<T>, R>::PositionalMembers;

  [[nodiscard]] Result<T, Form<T, R>> real() const {
    return this->template detail_member<0>(*this);
  }
  [[nodiscard]] Result<T, Form<T, R>> imag() const {
    return this->template detail_member<1>(*this);
  }
};

template <class T, Role R>
struct Members<Vec<T, 2>, R> {
  explicit Members(LeafSource& source) : x(source), y(source) {}
  Form<T, R> x, y;

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return pick<I>(self.x, self.y);
  }
};

template <class T, Role R>
struct Members<Vec<T, 3>, R> : Members<Vec<T, 2>, R> {
  explicit Members(LeafSource& source) : Members<Vec<T, 2>, R>(source), z(source) {}
  Form<T, R> z;

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return pick<I>(self.x, self.y, self.z);
  }
};

template <class T, Role R>
struct Members<Vec<T, 4>, R> : Members<Vec<T, 3>, R> {
  explicit Members(LeafSource& source) : Members<Vec<T, 3>, R>(source), w(source) {}
  Form<T, R> w;

  template <std::size_t I>
  static auto& detail_member(auto& self) {
    return pick<I>(self.x, self.y, self.z, self.w);
  }
};

}  // namespace kiln::detail

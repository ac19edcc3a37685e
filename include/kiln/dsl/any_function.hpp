// AnyFunction: a reference to a lambda, an operator or a comparator, for compiled code to trace.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include <kiln/dsl/function.hpp>

namespace kiln::detail {

/// In a signature, the position of an element. The function receives a `Value<int64_t>`. Past a
/// hook's first parameter, it is a position that all lanes of a pack share.
struct Index {};
using IndexValue = Value<std::int64_t>;

/// The scalars of one element, depth first.
using Leaves = std::span<const Term>;

void copy_terms(Leaves from, std::span<Term> to);

/// Refuses what a lambda returns or a range holds, if the algorithm cannot take it as a `T`.
template <class X, class T>
constexpr void check_converts() {
  static_assert(ConvertsTo<X, T>,
                "The lambda returns a type that does not convert to the one the algorithm needs.");
}

/// A function of traced values, with its type erased. It owns nothing, so the callable must outlive
/// it. It takes the leaves of all its arguments in one list.
class AnyFunction {
 public:
  /// `f`, called as the function type `Signature` says. Its result is converted to that type's.
  template <class Signature, class F>
  static AnyFunction of(const F& f) {
    return typed(f, static_cast<Signature*>(nullptr));
  }

  /// The function that `body(arguments, result)` computes on leaves. A null parameter is an
  /// `Index`, and a null result is void. It refers to `parameters` too.
  template <class F>
  static AnyFunction on_leaves(const Type* result, std::span<const Type* const> parameters,
                               const F& body) {
    const auto invoke = [](const void* f, Leaves arguments, std::span<Term> leaves) {
      (*static_cast<const F*>(f))(arguments, leaves);
    };
    return {result, parameters, &body, invoke};
  }

  [[nodiscard]] const Type* result() const { return result_; }
  [[nodiscard]] std::span<const Type* const> parameters() const { return parameters_; }

  /// Calls the function in the caller's body, so its native branches become the caller's.
  void operator()(Leaves arguments, std::span<Term> result) const {
    invoke_(callable_, arguments, result);
  }

 private:
  using Invoke = void (*)(const void*, Leaves, std::span<Term>);

  template <class P>
  using Held = std::conditional_t<std::same_as<P, Index>, std::int64_t, P>;

  AnyFunction(const Type* result, std::span<const Type* const> parameters, const void* callable,
              Invoke invoke)
      : result_(result), parameters_(parameters), callable_(callable), invoke_(invoke) {}

  template <class P>
  static const Type* type_or_null() {
    if constexpr (Element<P>) {
      return &type_of<P>();
    } else {
      return nullptr;
    }
  }

  template <class... P>
  static std::span<const Type* const> types() {
    static const std::array<const Type*, sizeof...(P)> all = {type_or_null<P>()...};
    return all;
  }

  template <class... T, class F, std::size_t... K>
  static auto call_on(const F& f, [[maybe_unused]] const Term* leaves, std::index_sequence<K...>) {
    return invoke_on_copies(f, from_terms<Value<T>>(leaves + leaves_before<T...>(K))...);
  }

  // `F` may be the type of a plain function, whose address only a reinterpret_cast can carry.
  template <class F, class R, class... P>
  static AnyFunction typed(const F& f, R (*)(P...)) {
    const auto invoke = [](const void* callable, Leaves arguments,
                           [[maybe_unused]] std::span<Term> result) {
      const auto run = [&] {
        return call_on<Held<P>...>(*reinterpret_cast<F*>(const_cast<void*>(callable)),
                                   arguments.data(), std::index_sequence_for<P...>{});
      };
      if constexpr (std::is_void_v<R>) {
        run();
      } else {
        check_converts<decltype(run()), R>();
        copy_terms(result_terms<R>(run()), result);
      }
    };
    return {type_or_null<R>(), types<P...>(), reinterpret_cast<const void*>(std::addressof(f)),
            invoke};
  }

  const Type* result_;
  std::span<const Type* const> parameters_;
  const void* callable_;
  Invoke invoke_;
};

}  // namespace kiln::detail

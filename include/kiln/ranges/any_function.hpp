// AnyFunction: a reference to an operator, a comparator or a predicate, for compiled code to trace.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

/// A function of up to two traced values, with its type erased. It owns nothing, so the callable
/// must outlive it.
class AnyFunction {
 public:
  /// A parameter is null if it is the index of an element.
  struct Signature {
    const Type* result;
    std::array<const Type*, 2> parameters;
    std::size_t arity;
  };

  /// `f`, called as the function type `S` says, in which `Index` stands for an element's index.
  /// The result is converted to that of `S`.
  template <class S, class F>
  static AnyFunction of(const F& f) {
    constexpr S* signature = nullptr;
    return typed(f, signature, decltype(positions_of(signature)){});
  }

  /// The function that `body(first, second, result)` computes on leaves. It refers to `body`.
  template <class F>
  static AnyFunction on_leaves(const Signature& signature, const F& body) {
    const auto invoke = [](const void* f, const Arguments& x, std::span<Term> result) {
      (*static_cast<const F*>(f))(x[0], x[1], result);
    };
    return {signature, &body, invoke};
  }

  /// Converts scalar by scalar, between two types of one shape.
  static AnyFunction conversion(const Type& from, const Type& to);

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const Type& result() const { return *signature_.result; }

  /// Calls the function in the caller's body, so its native branches become the caller's.
  void operator()(Leaves first, Leaves second, std::span<Term> result) const;

 private:
  using Arguments = std::array<Leaves, 2>;
  using Invoke = void (*)(const void*, const Arguments&, std::span<Term>);

  AnyFunction(const Signature& signature, const void* callable, Invoke invoke)
      : signature_(signature), callable_(callable), invoke_(invoke) {}

  // `F` may be the type of a plain function, whose address only a reinterpret_cast can carry.
  template <class F, class R, class... P, std::size_t... I>
  static AnyFunction typed(const F& f, R (*)(P...), std::index_sequence<I...>) {
    static_assert(sizeof...(P) <= std::tuple_size_v<Arguments>);
    const auto invoke = [](const void* callable, const Arguments& x, std::span<Term> result) {
      const F& own = *reinterpret_cast<F*>(const_cast<void*>(callable));
      check_converts<Invoked<F, Value<HookElement<P>>...>, R>();
      copy_terms(
          result_terms<R>(invoke_on_copies(own, from_terms<Value<HookElement<P>>>(x[I].data())...)),
          result);
    };
    return {{&type_of<R>(), {hook_type<P>()...}, sizeof...(P)},
            reinterpret_cast<const void*>(std::addressof(f)),
            invoke};
  }

  Signature signature_;
  const void* callable_;
  Invoke invoke_;
};

}  // namespace kiln::detail

// Value<T>, what a lambda sees in place of an element, and Var<T>, a variable that bodies change.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/dsl/members.hpp>
#include <kiln/dsl/memory.hpp>
#include <kiln/dsl/traits.hpp>

namespace kiln {
namespace detail {

constexpr bool is_hybrid(Role r) { return r == Role::hybrid || r == Role::hybrid_reference; }

template <class X, class T>
concept Lossless = std::same_as<Common<AsNumber<ElementOf<X>>, T>, T>;

/// Two names for one integer, as `unsigned long` and `unsigned long long` can be.
template <class A, class B>
concept Twins = std::integral<A> && std::integral<B> && sizeof(A) == 8 && kind_of<A> == kind_of<B>;

/// Whether `X` becomes a `Value<T, R>` with no cast.
template <class X, class T, Role R>
constexpr bool is_implicit() {
  if constexpr (!Traced<X>) {
    return R == Role::variable || !std::same_as<T, bool>;
  } else if constexpr (std::same_as<ElementOf<X>, T>) {
    return role_of<X> <= R || (role_of<X> == Role::variable && R == Role::value);
  } else if constexpr (Twins<ElementOf<X>, T> &&
                       (R == Role::variable) != (role_of<X> == Role::variable)) {
    return R == Role::variable;
  } else if constexpr (ScalarElement<T>) {
    return Lossless<X, T>;
  } else {
    return false;
  }
}

template <class T, class X>
Term implicit_term(const X& x) {
  static_assert(Traced<X> || Lossless<X, T>,
                "This host value would lose part of itself in becoming a kiln::Value of another "
                "type. Give both the same type: write 0.5f for a float, or use kiln::cast<T>.");
  return term(x);
}

/// A constructor that takes this is chosen over the implicit one in `Value<T>(x)`.
template <class X, class T>
concept Narrowing = ConvertsTo<X, T> && PlainScalar<X> && !Lossless<X, T>;

/// Stands in an exception specification, which compilers read as soon as they choose a function.
template <class U>
constexpr bool refuse_standard_math() {
  static_assert(never<U>,
                "The standard's math functions cannot take a traced value. Write kiln::sqrt(v) for "
                "std::sqrt(v), and likewise for the others.");
  return true;
}

/// The state of a traced scalar.
class ScalarState {
 public:
  [[nodiscard]] Term detail_term() const { return cell_.term(); }
  [[nodiscard]] Cell& detail_cell() { return cell_; }
  [[nodiscard]] const Cell& detail_cell() const { return cell_; }
  void detail_assign(const Term& value) { cell_.assign(value); }

 protected:
  ScalarState(const Term& value, Kind kind) : cell_(value, kind) {}
  ScalarState(Cell::AsVariable as, const Term& value, Kind kind) : cell_(as, value, kind) {}
  ScalarState(LeafSource& source, Kind kind)
      : cell_(source.place == nullptr ? Cell(*source.next++, kind)
                                      : Cell(*source.next++, kind, source.place, source.leaf++)) {}

 private:
  Cell cell_;
};

/// Makes a plain or traced `X` of its scalars.
template <class X>
X from_terms(const Term* first) {
  if constexpr (Traced<X>) {
    LeafSource source{first};
    return X(source);
  } else {
    X object{};
    write_leaves({first, leaf_count<X>}, type_of<X>(), &object);
    return object;
  }
}

template <class X>
X from_term(const Term& term) {
  return from_terms<X>(&term);
}

/// Reads all of `from` before it writes any of `to`.
template <class To, class From>
void assign_leaves(To& to, const From& from) {
  const auto all = terms<ElementOf<To>>(from);
  const Term* next = all.data();
  for_each_leaf(to, [&](auto& leaf) { leaf.detail_assign(*next++); });
}

template <class To, class From>
void store_leaves(const To& to, const From& from) {
  const auto all = terms<ElementOf<To>>(from);
  const Term* next = all.data();
  for_each_leaf(to, [&](const auto& leaf) { leaf.detail_cell().store(*next++); });
}

/// The scalars of a `T` of these members, each converted to its member's type.
template <CompoundElement T, class... X>
Terms<T> terms_of_members(const X&... members) {
  Terms<T> all;
  Term* next = all.data();
  const auto append = [&](const auto& leaves) {
    for (const Term& leaf : leaves) *next++ = leaf;
  };
  with_members<T>([&](auto... i) { (append(terms<MemberType<T, i()>>(members)), ...); });
  return all;
}

/// `x[i]` for an array or a vector.
template <class X, class I>
decltype(auto) subscript(X&& x, const I& i);

inline constexpr Term zero_term = {.baked = true};

}  // namespace detail

/// A traced scalar. Its operations are recorded for the device; outside a trace they are computed.
template <detail::ScalarElement T, detail::Role R>
class Value<T, R> : public detail::ScalarState {
  using State = detail::ScalarState;
  static constexpr detail::Kind kind = detail::kind_of<T>;

 public:
  using value_type = T;  ///< The plain type.
  using detail_element = T;
  static constexpr detail::Role detail_role = R;

  /// Zero.
  Value() : State(detail::zero_term, kind) {}
  Value(const Value&) = default;
  explicit Value(detail::LeafSource& source) : State(source, kind) {}

  template <detail::ConvertsTo<T> X>
  explicit(!detail::is_implicit<X, T, R>()) Value(const X& x)
      : State(detail::implicit_term<T>(x), kind) {}
  template <detail::Narrowing<T> X>
  explicit Value(const X& x) : State(detail::term(x), kind) {}

  Value& operator=(const Value&) & = default;
  template <detail::ConvertsTo<T> X>
  Value& operator=(const X& x) & {
    this->detail_assign(detail::term(x));
    return *this;
  }

  /// Stores to the element that a function returned by value.
  template <detail::ConvertsTo<T> X>
      void operator=(const X& x) && requires(R != detail::Role::hybrid) {
    detail::store_leaves(*this, x);
  }

  /// A native branch: the lambda is run once for each outcome.
  explicit(!std::same_as<T, bool>) operator bool() const {
    return detail::decide(this->detail_term());
  }

  template <std::same_as<T> U>
      operator U() && requires(detail::is_hybrid(R) && !std::same_as<T, bool>) {
    return detail::from_bits<T>(detail::host_bits(this->detail_term(), kind));
  }

  template <detail::ScalarElement U>
  explicit operator U() const& requires(!std::same_as<U, bool>) {  // Declare the target as auto.
    static_assert(!detail::Strict<Value>,
                  "A traced value has no host value to cast. Write kiln::cast<T>(v).");
    return detail::from_bits<U>(detail::host_bits(this->detail_term(), detail::kind_of<U>));
  }

  /// No element is a `long double`, so only an overload of `<cmath>` asks for one.
  template <std::same_as<long double> U>
  operator U() const noexcept(detail::refuse_standard_math<U>()) requires(!std::same_as<T, bool>);

  /// The present value. When a lambda runs on the host, it converts to a plain `T`.
  [[nodiscard]] detail::Hybrid<T> get() const {
    return detail::from_term<detail::Hybrid<T>>(this->detail_term());
  }

 protected:
  Value(detail::Cell::AsVariable as, const detail::Term& value) : State(as, value, kind) {}
};

/// A traced value with members, which have the same names as on the host.
template <detail::CompoundElement T, detail::Role R>
class Value<T, R> : public detail::Members<T, R> {
  struct Staged {
    explicit Staged(const detail::Terms<T>& leaves) : all(leaves) {}
    Staged() { all.fill(detail::zero_term); }
    detail::Terms<T> all;
    detail::LeafSource source{all.data()};
  };
  explicit Value(Staged&& staged) : Value(staged.source) {}

  static constexpr bool detail_indexed = detail::OfFamily<T, detail::Family::vec> ||
                                         detail::OfFamily<T, detail::Family::array> ||
                                         detail::OfFamily<T, detail::Family::foreign>;

 public:
  using detail_element = T;
  static constexpr detail::Role detail_role = R;

  /// All zeros.
  Value() : Value(Staged()) {}
  Value(const Value&) = default;
  explicit Value(detail::LeafSource& source) : detail::Members<T, R>(source) {}

  template <detail::ConvertsTo<T> X>
  explicit(!detail::is_implicit<X, T, R>()) Value(const X& x)
      : Value(Staged(detail::terms<T>(x))) {}

  /// Of its members, in order: `Value<Vec<float, 3>>{u, v, 1}`.
  template <detail::Operand... X>
  requires(sizeof...(X) > 1 && sizeof...(X) == detail::Layout<T>::count &&
           !detail::TemplateStruct<T>) Value(const X&... members)
      : Value(Staged(detail::terms_of_members<T>(members...))) {}

  /// Of what the class's own constructors or braces take.
  template <class... X>
  requires(sizeof...(X) > 1 && detail::TemplateStruct<T>) Value(const X&... x)
      : Value(detail::Native<T>{x...}) {}

  Value& operator=(const Value& x) & {
    if (this != &x) detail::assign_leaves(*this, x);
    return *this;
  }
  template <detail::ConvertsTo<T> X = T>
  Value& operator=(const X& x) & {
    detail::assign_leaves(*this, x);
    return *this;
  }

  /// Stores to the element that a function returned by value.
  template <detail::ConvertsTo<T> X = T>
      void operator=(const X& x) && requires(R != detail::Role::hybrid) {
    detail::store_leaves(*this, x);
  }

  template <std::same_as<T> U>
      operator U() && requires(!detail::Strict<Value>) {
    return detail::from_terms<T>(detail::terms<T>(*this).data());
  }

  /// A lane or an array element. With a traced index it can only be read.
  template <detail::IntegerOperand I>
      decltype(auto) operator[](const I& i) & requires detail_indexed {
    return detail::subscript(*this, i);
  }
  template <detail::IntegerOperand I>
      decltype(auto) operator[](const I& i) && requires detail_indexed {
    return detail::subscript(std::move(*this), i);
  }
  template <detail::IntegerOperand I>
  decltype(auto) operator[](const I& i) const& requires detail_indexed {
    return detail::subscript(*this, i);
  }
  template <detail::IntegerOperand I>
  decltype(auto) operator[](const I& i) const&& requires detail_indexed {
    return detail::subscript(std::move(*this), i);  // NOLINT(performance-move-const-arg)
  }

  /// That of a class template.
  template <class I>
      decltype(auto) operator[](const I& i) & requires detail::TemplateStruct<T> {
    return static_cast<detail::Native<T>&>(*this)[i];
  }
  template <class I>
  decltype(auto) operator[](const I& i) const& requires detail::TemplateStruct<T> {
    return static_cast<const detail::Native<T>&>(*this)[i];
  }
};

/// A variable that the bodies of `loop`, `loop_while` and `when` may change. A copy is a new one.
template <Element T>
class Var : public Value<T, detail::Role::variable> {
  using Base = Value<T, detail::Role::variable>;

 public:
  using Base::Base;
  using Base::operator=;
};

template <Element T>
requires detail::ScalarElement<T>
class Var<T> : public Value<T> {
  using As = detail::Cell::AsVariable;

 public:
  static constexpr detail::Role detail_role = detail::Role::variable;

  /// Zero.
  Var() : Value<T>(As{}, detail::zero_term) {}
  Var(const Var& other) : Value<T>(As{}, other.detail_term()) {}
  explicit Var(detail::LeafSource& source) : Value<T>(As{}, *source.next++) {}

  template <detail::ConvertsTo<T> X>
  explicit(!detail::is_implicit<X, T, detail_role>()) Var(const X& x)
      : Value<T>(As{}, detail::implicit_term<T>(x)) {}
  template <detail::Narrowing<T> X>
  explicit Var(const X& x) : Value<T>(As{}, detail::term(x)) {}

  Var& operator=(const Var&) & = default;
  using Value<T>::operator=;

  template <std::same_as<T> U>
      operator U() && requires(!std::same_as<T, bool>) {
    return this->get();
  }
  template <detail::ScalarElement U>
  explicit operator U() const& requires(!std::same_as<U, bool>) {
    return static_cast<U>(this->get());
  }
};

template <detail::Operand X>
Var(const X&) -> Var<detail::ElementOf<X>>;

template <detail::Operand X>
Value(const X&) -> Value<detail::ElementOf<X>>;

/// Exchanges two values or elements of one type.
template <detail::Traced A, detail::Traced B>
requires std::same_as<detail::ElementOf<A>, detail::ElementOf<B>>
void swap(A& a, B& b) {
  const auto old = detail::terms<detail::ElementOf<A>>(a);
  a = b;
  b = detail::from_terms<Value<detail::ElementOf<A>>>(old.data());
}

}  // namespace kiln

// Last, since it builds on the above.
#include <kiln/dsl/enum.hpp>

// Scalar<T>: one value that stays on the device, so that the host need not wait for it.
#pragma once

#include <utility>

#include <kiln/ranges/assign.hpp>

namespace kiln {

/// An immutable value on the device; assigning to a `Scalar` makes it name another. In an
/// expression it stands for every element. Arithmetic on scalars alone queues a small kernel and
/// gives a new one.
template <Element T>
class Scalar {
 public:
  using value_type = T;

  explicit Scalar(const T& value) : Scalar(default_executor(), value) {}
  Scalar(const Executor& executor, const T& value)
      : span_(detail::allocate_span(executor, detail::type_of<T>(), 1)) {
    detail::write_span(span_, &value);
  }

  // There is no move, so that no scalar is ever empty.
  Scalar(const Scalar&) = default;
  Scalar& operator=(const Scalar&) = default;

  /// Waits for the value, and brings it to the host.
  [[nodiscard]] T get(detail::CallSite site = {}) const {
    T value{};
    detail::read_span(span_, &value, site);
    return value;
  }

  /// The value inside a lambda.
  [[nodiscard]] detail::Loaded<T, false> operator*() const {
    return detail::from_terms<detail::Loaded<T, false>>(leaves().data());
  }

  [[nodiscard]] Executor& executor() const { return detail::executor_of(span_); }

  /// Not public: the entries for Kiln's own algorithms.
  explicit Scalar(detail::Span span) : span_(std::move(span)) {}
  [[nodiscard]] const detail::Span& detail_element() const { return span_; }
  [[nodiscard]] Value<T> detail_value() const {
    return detail::from_terms<Value<T>>(leaves().data());
  }

 private:
  [[nodiscard]] detail::Terms<T> leaves() const {
    detail::Terms<T> all;
    detail::load_from(span_, read_write, detail::zero_term, all);
    return all;
  }

  detail::Span span_;
};

namespace detail {

/// Room for one value. Throws inside a lambda, which cannot queue the work that would fill it.
Span allocate_scalar(const Executor& executor, const Type& type);

/// Runs `f(0)` on one item, and leaves its result on the device.
template <class F>
auto computed_scalar(const Executor& executor, const F& f, CallSite site) {
  using T = ElementOf<std::invoke_result_t<const F&, const IndexValue&>>;
  const Span result = allocate_scalar(executor, type_of<T>());
  const auto body = [&](const IndexValue& i) { store_to(result, term(i), terms<T>(f(i))); };
  for_each_index(1, body, site);
  return Scalar<T>(result);
}

}  // namespace detail
}  // namespace kiln

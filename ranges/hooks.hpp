// Records the hooks of erased ranges, and works on their elements in a trace.
#pragma once

#include <string_view>

#include <boost/container/small_vector.hpp>

#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

/// Room for the scalars of some elements. It converts to `Leaves`, and to a span to be filled.
class LeafList {
 public:
  explicit LeafList(const Type& type) : terms_(type.leaves.size()) {}
  explicit LeafList(Leaves first, Leaves second = {}) : terms_(first.begin(), first.end()) {
    terms_.insert(terms_.end(), second.begin(), second.end());
  }

  Term& operator[](std::size_t k) { return terms_[k]; }
  const Term& operator[](std::size_t k) const { return terms_[k]; }

  Term* begin() { return terms_.data(); }
  Term* end() { return begin() + terms_.size(); }
  [[nodiscard]] const Term* begin() const { return terms_.data(); }
  [[nodiscard]] const Term* end() const { return begin() + terms_.size(); }

 private:
  boost::container::small_vector<Term, 16> terms_;
};

using ExtentList = boost::container::small_vector<std::size_t, 6>;

/// A flat range has one axis.
ExtentList extents_of(const AnyRange& range);

/// The element at `i`.
LeafList leaves_at(const AnyRange& range, const IndexValue& i);
/// The host object of that type, whose scalars become arguments of the kernel.
LeafList host_leaves(const Type& type, const void* object);

/// What `f` returns. It runs in a body of its own, so that its native branches rejoin.
LeafList result_of(const AnyFunction& f, Leaves first, Leaves second = {});
/// The same, for a function that returns a bool.
Value<bool> passes(const AnyFunction& test, Leaves first, Leaves second = {});

// In each of these, `name` must be a literal, and `T` is the range's `type()`.

/// Records `T name(long i)`.
void trace_load(Trace& trace, std::string_view name, const AnyRange& range);
/// Records `void name(long i, T value)`.
void trace_store(Trace& trace, std::string_view name, const AnyRange& range);
/// Records `type name()`, which returns the host object at `value`.
void trace_value(Trace& trace, std::string_view name, const Type& type, const void* value);

}  // namespace kiln::detail

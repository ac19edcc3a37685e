// Where the elements of an output lie, for algorithms that write twice or to several outputs.
#pragma once

#include <cstddef>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln::detail {

/// Calls the visitor for each buffer that holds a part of the element at an index, in a trace.
using Places = FunctionRef<void(const IndexValue&, PlaceVisitor)>;

/// The first `count` elements of an output.
struct Written {
  Places places;
  std::size_t count;
};

/// When two outputs may name one element, since both would write the same to it.
enum class Sharing {
  never,
  at_one_index,  ///< Their elements move together.
  in_pairs,      ///< They exchange their elements.
};

/// Throws if two outputs name one element. This is known without the device where both go through
/// memory in even steps. Others are tested only if `ask_device`, which waits.
void require_apart(const char* algorithm, const Written& first, const Written& second,
                   Sharing sharing, bool ask_device, CallSite site);

/// Whether finding the places reads a buffer in which one of them lies.
bool reads_own_elements(Places places);

/// Whether any hook reads an element of `span`.
bool reads_from(const Trace& trace, const Span& span);

template <class... R>
auto places_of(const R&... ranges) {
  return [&](const IndexValue& i, PlaceVisitor visit) { (visit_places(ranges, i, visit), ...); };
}

/// Throws if the first `a_count` elements of `a` and the first `b_count` of `b` overlap.
template <class A, class B>
void require_apart(const char* algorithm, const A& a, std::size_t a_count, const B& b,
                   std::size_t b_count, Sharing sharing = Sharing::never) {
  if constexpr (Spanned<A> && Spanned<B>) {
    if (a.detail_span().storage != b.detail_span().storage) return;
  }
  require_apart(algorithm, Written{places_of(a), a_count}, Written{places_of(b), b_count}, sharing,
                false, CallSite::unknown());
}

/// Whether writing these ranges may change where their elements lie, as in `a | gather(a)`.
template <class... R>
bool moves_when_written(const R&... ranges) {
  if constexpr ((Spanned<R> && ...)) {
    return false;
  } else {
    return reads_own_elements(places_of(ranges...));
  }
}

/// Calls `change` on a copy of `range`, as a `View`, and writes that back in one step.
template <class R, class F>
void change_copy(R& range, const char* algorithm, CallSite site, const F& change) {
  Buffer<RangeValue<R>> copy(executor_for(range), range, site);
  change(copy.view());
  assign(range, copy, algorithm, site);
}

}  // namespace kiln::detail

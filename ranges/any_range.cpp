// The compiled part of erased ranges.
#include <kiln/ranges/any_range.hpp>

#include <kiln/engine/elementwise.hpp>
#include <kiln/engine/holding.hpp>
#include <kiln/ranges/shape.hpp>

#include "engine/hold.hpp"
#include "engine/work_watcher.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail {
namespace {

// Makes each buffer of `range` a resource of `trace`.
void note_buffers(Trace& trace, const AnyRange& range) {
  const DryRun dry(trace);
  trace_hook<void(Index)>(trace, "buffers", [&](const IndexValue& i) {
    LeafList leaves(range.type());
    if (range.filtered()) {
      range.load_candidate(i, leaves);
    } else if (range.readable()) {
      range.load(i, leaves);
    } else {
      range.places(i, [](const Span& span, const IndexValue&) { use_span(span); });
    }
  });
}

void copy_contiguous(const Span& in, const Span& out, CallSite site) {
  if (holding_calls && out.count != 0 && in.count == out.count &&
      executor_of(in) == executor_of(out)) {
    Trace trace;
    trace_hook<void(Index)>(trace, "body", [&](const IndexValue& i) {
      AnyRange(out).store(i, leaves_at(AnyRange(in), i));
    });
    if (try_to_hold(executor_of(out), trace, Offer::flat(Work::copy, out.count, site))) return;
  }
  copy_span(in, out, site);
}

// Each element of `whole` goes through `in` to `out` as soon as it is computed.
void copy_from_whole(const Whole& whole, const AnyRange& in, const AnyRange& out) {
  const SharedWholes others;
  const NotHolding at_once;
  const auto store = [&](const IndexValue& i, Leaves element) {
    out.store(i, leaves_given(in, i, whole, element));
  };
  whole.store_to(executor_of(in, out), AnyRange::sink(whole.type(), whole.size(), store));
}

// The room for an element's `own` scalars. A real number that becomes a complex one has fewer.
std::span<Term> room_for(const Type& own, std::span<Term> leaves) {
  std::ranges::fill(leaves.subspan(own.leaves.size()), zero_term);
  return leaves.first(own.leaves.size());
}

}  // namespace

void AnyRange::load(const IndexValue& i, std::span<Term> leaves) const {
  if (span_ != nullptr) {
    load_from(*span_, read_write, term(i), room_for(*own_type_, leaves));
  } else {
    load_(range_, i, room_for(*own_type_, leaves));
  }
  convert_leaves(leaves, *type_);
}

Term AnyRange::load_candidate(const IndexValue& i, std::span<Term> leaves) const {
  const Term kept = candidate_(range_, i, room_for(*own_type_, leaves));
  convert_leaves(leaves, *type_);
  return kept;
}

void AnyRange::store(const IndexValue& i, Leaves leaves) const {
  LeafList own(*own_type_);
  copy_terms(leaves, room_for(*type_, own));
  convert_leaves(own, *own_type_);
  if (span_ != nullptr) {
    store_to(*span_, term(i), own);
  } else {
    store_(range_, i, own);
  }
}

void AnyRange::places(const IndexValue& i, PlaceVisitor visit) const {
  if (span_ != nullptr) {
    visit(*span_, i);
  } else if (places_ != nullptr) {
    places_(range_, i, visit);
  }
}

Executor executor_of(const AnyRange& range) {
  if (range.span() != nullptr) return executor_of(*range.span());
  Trace trace;
  note_buffers(trace, range);
  return executor_of(trace);
}

Executor executor_of(const AnyRange& first, const AnyRange& second) {
  Trace trace;
  note_buffers(trace, first);
  note_buffers(trace, second);
  return executor_of(trace);
}

void copy_range(const AnyRange& in, const AnyRange& out, CallSite site) {
  WorkWatcher* const told = work_watcher();
  if (in.span() != nullptr && out.span() != nullptr && in.span()->type == out.span()->type) {
    if (told == nullptr || in.size() != out.size() ||
        executor_of(*in.span()) != executor_of(*out.span())) {
      return copy_contiguous(*in.span(), *out.span(), site);
    }
  }
  const auto body = [&](const IndexValue& i) { out.store(i, leaves_at(in, i)); };
  if (const Whole* const whole = told == nullptr ? find_whole(in) : nullptr)
    return copy_from_whole(*whole, in, out);
  if (const AnyRange& shaped = in.rank() != 0 ? in : out; shaped.rank() != 0) {
    const ExtentList extents = extents_of(shaped);
    return run_shaped({extents.data(), extents.size()}, in, out, site);
  }
  if (told == nullptr) return for_each_index(out.size(), body, site);
  told->map(std::array{out.size()}, body, site, [&] { copy_range(in, out, site); });
}

Span copy_of(const AnyRange& in, const Executor& executor, CallSite site) {
  Span copy = allocate_span(executor, in.type(), in.size());
  copy_range(in, AnyRange(copy), site);
  return copy;
}

}  // namespace kiln::detail

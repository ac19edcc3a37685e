// The compiled part of erased ranges and functions.
#include <kiln/ranges/any_range.hpp>

#include <algorithm>

#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

// Makes each buffer of `range` a resource of `trace`.
void note_buffers(Trace& trace, const AnyRange& range) {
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

}  // namespace

void copy_terms(Leaves from, std::span<Term> to) { std::ranges::copy(from, to.begin()); }

void AnyRange::load(const IndexValue& i, std::span<Term> leaves) const {
  if (span_ != nullptr) {
    load_from(*span_, read_write, term(i), leaves);
  } else {
    load_(range_, i, leaves);
  }
  convert_leaves(leaves, *type_);
}

Term AnyRange::load_candidate(const IndexValue& i, std::span<Term> leaves) const {
  const Term kept = candidate_(range_, i, leaves);
  convert_leaves(leaves, *type_);
  return kept;
}

void AnyRange::store(const IndexValue& i, Leaves leaves) const {
  if (span_ != nullptr) {
    store_to(*span_, term(i), leaves);
  } else {
    store_(range_, i, leaves);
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

AnyFunction AnyFunction::conversion(const Type& from, const Type& to) {
  const auto invoke = [](const void* type, const Arguments& x, std::span<Term> result) {
    copy_terms(x[0], result);
    convert_leaves(result, *static_cast<const Type*>(type));
  };
  return {{&to, {&from}, 1}, &to, invoke};
}

void AnyFunction::operator()(Leaves first, Leaves second, std::span<Term> result) const {
  invoke_(callable_, {first, second}, result);
}

}  // namespace kiln::detail

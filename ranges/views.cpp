// The compiled part of ranges and views: element access, and the errors of bad arguments.
#include <kiln/ranges/views/compute.hpp>
#include <kiln/ranges/views/filter.hpp>
#include <kiln/ranges/views/select.hpp>
#include <kiln/ranges/views/zip.hpp>

#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {

void load_from(const Span& span, Access access, const Term& index, std::span<Term> leaves) {
  if (tracing()) {
    load(locate_in_range(use_span(span), index), leaves);
  } else {
    host_place(span, access, index, leaves);
  }
}

void store_to(const Span& span, const Term& index, std::span<const Term> leaves) {
  store(locate_in_range(use_span(span, true), index), leaves);
}

IndexValue output_position(FunctionRef<IndexValue()> find) {
  Recording* const r = active_recording;
  if (r == nullptr) return find();
  const Id first = r->cursor;
  IndexValue position = find();
  for (Id id = first; id < r->cursor; ++id) {
    if (r->tape[id].op == Op::load) r->resources[resource_of(r->tape[id])].locates = true;
  }
  return position;
}

bool same_terms(std::span<const Term> a, std::span<const Term> b) {
  return std::ranges::equal(a, b, {}, &Term::node, &Term::node);
}

Span allocate_scalar(const Executor& executor, const Type& type) {
  if (tracing()) refuse("Inside a lambda, read a kiln::Scalar with *, as in v * *scale.");
  return allocate_span(executor, type, 1);
}

void refuse_moved_from() {
  throw UsageError(
      "A view that was moved from, as by std::exchange, can only be given another view of its own "
      "type, such as buffer.view(). To keep its old elements and write new ones, clone() it "
      "first.");
}

void refuse_iota(std::int64_t first, std::int64_t last) {
  throw UsageError(fmt::format(
      "views::iota cannot count up from {} to {} in their common type. Give both bounds one type, "
      "and count down with views::reverse.",
      first, last));
}

void refuse_zero_stride() {
  throw UsageError(
      "views::stride needs a step of at least 1. For one element many times, use views::repeat.");
}

}  // namespace kiln::detail

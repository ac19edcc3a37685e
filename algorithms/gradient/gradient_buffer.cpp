// Adds to gradients. The first sum that reaches all of one is only stored.
#include "algorithms/gradient/gradient_buffer.hpp"

#include <algorithm>

#include <kiln/engine/elementwise.hpp>

#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::gradient {
namespace {

void add_floats(const Span& span, const Term& index, std::span<Term> leaves) {
  LeafList old(*span.type);
  load_from(span, read_write, index, old);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    const Kind kind = span.type->leaves[k].kind;
    if (is_float(kind)) leaves[k] = operate(Op::add, kind, {old[k], leaves[k]});
  }
}

}  // namespace

bool Lattice::lies_within(std::size_t count) const {
  Interval all = {offset, offset};
  for (std::size_t d = 0; d < extents.size(); ++d)
    (factors[d] < 0 ? all.low : all.high) += factors[d] * static_cast<std::int64_t>(extents[d] - 1);
  return all.within({0, static_cast<std::int64_t>(count) - 1});
}

IndexValue Lattice::at(const IndexValue& i) const {
  if (is_dense()) return i + offset;
  std::vector<Term> coordinates(extents.size());
  coordinates_of(term(i), extents, coordinates);
  IndexValue index(offset);
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto coordinate = from_term<IndexValue>(coordinates[d]);
    if (factors[d] != 0) index += factors[d] == 1 ? coordinate : coordinate * factors[d];
  }
  return index;
}

void copy_over(const Shape& extents, bool shaped, const AnyRange& in, const AnyRange& out,
               CallSite site) {
  shaped ? run_shaped(extents, in, out, site) : copy_range(in, out, site);
}

void visit_over(const Shape& extents, bool shaped, FunctionRef<void(const IndexValue&)> body,
                CallSite site) {
  shaped ? visit_shaped(extents, body, site)
         : for_each_index(volume_of(extents), body, site, Overlap::allowed);
}

void fill_with_zeros(const Span& span, CallSite site) {
  const auto zero = [](const IndexValue&, std::span<Term> leaves) {
    std::ranges::fill(leaves, zero_term);
  };
  copy_range(AnyRange::source(*span.type, span.count, zero), AnyRange(span), site);
}

bool GradientBuffer::open(const Lattice* lattice, CallSite site) {
  if (!is_zero()) return false;
  const bool fits =
      *spare_ && (*spare_)->reach == sum.bytes() && (*spare_)->executor() == executor_;
  sum.storage = fits ? std::move(*spare_) : allocate(executor_, sum.bytes());
  if (lattice != nullptr && volume_of(lattice->extents) == sum.count &&
      lattice->lies_within(sum.count)) {
    return true;
  }
  fill_with_zeros(sum, site);
  return false;
}

Span GradientBuffer::dense_part(const Lattice& lattice) const {
  return subspan(sum, static_cast<std::size_t>(lattice.offset), volume_of(lattice.extents));
}

void GradientBuffer::add_at(const Lattice& lattice, bool fresh, const IndexValue& i,
                            Leaves leaves) const {
  const auto update = [&](const Span& span, const IndexValue& index) {
    LeafList values(leaves);
    if (!fresh) add_floats(span, term(index), values);
    store_to(span, term(index), values);
  };
  if (lattice.lies_within(sum.count))
    return lattice.is_dense() ? update(dense_part(lattice), i) : update(sum, lattice.at(i));
  const IndexValue index = lattice.at(i);
  run_when(term(both(index >= kiln::constant(0), index < index_value(sum.count))),
           [&] { update(sum, index); });
}

void GradientBuffer::add(const Lattice& lattice, Values values, bool shaped, CallSite site) {
  const bool fresh = open(&lattice, site);
  if (lattice.is_dense() && lattice.lies_within(sum.count)) {
    const Span part = dense_part(lattice);
    const auto total = [&](const IndexValue& i, std::span<Term> leaves) {
      values(i, leaves);
      if (!fresh) add_floats(part, term(i), leaves);
    };
    return copy_over(lattice.extents, shaped, AnyRange::source(*sum.type, part.count, total),
                     AnyRange(part), site);
  }
  const auto body = [&](const IndexValue& i) {
    LeafList leaves(*sum.type);
    values(i, leaves);
    add_at(lattice, fresh, i, leaves);
  };
  visit_over(lattice.extents, shaped || lattice.extents.size() > 1, body, site);
}

}  // namespace kiln::detail::gradient

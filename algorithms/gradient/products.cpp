// Matrix products on a tape. Each operand lies in memory, where it is put first if need be, and
// its gradient is another product.
#include <algorithm>

#include <kiln/ranges/shapes/broadcast.hpp>

#include "algorithms/contraction/product.hpp"
#include "algorithms/gradient/recorder.hpp"
#include "algorithms/gradient/watched.hpp"

namespace kiln::detail::gradient {
namespace {

// Batches, rows and columns in one storage.
struct Matrices {
  [[nodiscard]] Matrices turned() const {
    Matrices other = *this;
    std::swap(other.lattice.extents[1], other.lattice.extents[2]);
    std::swap(other.lattice.factors[1], other.lattice.factors[2]);
    return other;
  }
  [[nodiscard]] Matrices in(const StorageHandle& storage) const {
    Matrices other = *this;
    other.all.storage = storage;
    return other;
  }
  /// What a gradient is multiplied by.
  [[nodiscard]] Matrices adjoint() const {
    Matrices other = turned();
    other.conjugate = true;
    return other;
  }

  void operator()(const IndexValue& i, std::span<Term> leaves) const {
    if (lattice.is_dense()) {
      const auto first = static_cast<std::size_t>(lattice.offset);
      load_from(subspan(all, first, volume_of(lattice.extents)), read_write, term(i), leaves);
    } else {
      load_from(all, read_write, term(lattice.at(i)), leaves);
    }
    if (conjugate && leaves.size() == 2)
      leaves[1] = operate(Op::negate, leaves[1].kind, {leaves[1]});
  }

  Span all;  // From the start of the storage.
  Lattice lattice;
  bool conjugate = false;
};

Matrices dense_matrices(const Span& span, const Shape& extents) {
  return {{span.storage, 0, span.first + span.count, span.type},
          {extents, row_major(extents), static_cast<std::int64_t>(span.first)}};
}

void multiply(const Matrices& a, const Matrices& b, const Span& out, CallSite site) {
  const Shape &left = a.lattice.extents, &right = b.lattice.extents;
  const contraction::Product product(
      {{left.begin(), left.end()}, ExtentList(right.begin(), right.end())}, nullptr,
      AnyRange::source(*a.all.type, volume_of(left), a),
      AnyRange::source(*b.all.type, volume_of(right), b), *out.type, site);
  product.store_to(executor_of(out), AnyRange(out));
}

// Adds `a` times `b`, whose elements have `type`, to the elements `lattice` of a gradient.
void add_product(GradientBuffer& target, const Lattice& lattice, const Matrices& a,
                 const Matrices& b, const Type& type, CallSite site) {
  if (lattice.factors[1] != 0 && std::abs(lattice.factors[1]) < std::abs(lattice.factors[2]))
    return add_product(target, Matrices{{}, lattice}.turned().lattice, b.turned(), a.turned(), type,
                       site);
  const std::size_t count = volume_of(lattice.extents);
  if (target.is_zero() && lattice.is_dense() && count == target.sum.count &&
      target.sum.type == &type) {
    target.open(&lattice, site);
    return multiply(a, b, target.sum, site);
  }
  const Span product = allocate_span(target.executor(), type, count);
  multiply(a, b, product, site);
  // A real operand of a complex product takes the real part.
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    load_from(product, read_write, term(i), leaves);
  };
  target.add(lattice, load, false, site);
}

// It touches its operands, which may be one storage, and then its result.
class Multiplying final : public Operation {
 public:
  Multiplying(const std::array<Matrices, 2>& operands, std::array<bool, 2> active, const Type& type)
      : operands_{operands[0].in(nullptr), operands[1].in(nullptr)}, active_(active), type_(type) {}

  void run_again(std::span<const StorageHandle> before, std::span<StorageHandle> after,
                 CallSite site) const override {
    multiply(operands_[0].in(before[0]), operands_[1].in(before[1]),
             {after[2], 0, volume_of(result_shape()), &type_}, site);
  }

  void pull_back(std::span<const StorageHandle> before, std::span<GradientBuffer* const> gradients,
                 CallSite site) const override {
    const Matrices given = dense_matrices(gradients[2]->reset(), result_shape());
    const auto& [a, b] = operands_;
    if (active_[0])
      add_product(*gradients[0], a.lattice, given, b.in(before[1]).adjoint(), type_, site);
    if (active_[1])
      add_product(*gradients[1], b.lattice, a.in(before[0]).adjoint(), given, type_, site);
  }

 private:
  [[nodiscard]] Shape result_shape() const {
    const Shape& left = operands_[0].lattice.extents;
    return {left[0], left[1], operands_[1].lattice.extents[2]};
  }

  std::array<Matrices, 2> operands_;
  std::array<bool, 2> active_;
  const Type& type_;
};

// The same elements in `folded`, whose axes each join some neighbouring ones of `extents`.
std::optional<Lattice> fold_axes(const Strided& memory, const Shape& extents, const Shape& folded) {
  Lattice lattice = {
      folded, {0, 0, 0}, memory.offset + static_cast<std::int64_t>(memory.span.first)};
  std::vector<Progression> all;
  for (std::size_t axis = folded.size(), d = extents.size(); axis-- > 0;) {
    std::int64_t& factor = lattice.factors[axis];
    for (std::size_t volume = 1; volume != folded[axis]; volume *= extents[d]) {
      if (extents[--d] == 1) continue;
      if (volume == 1) factor = memory.strides[d];
      if (memory.strides[d] != factor * static_cast<std::int64_t>(volume)) return std::nullopt;
    }
    all.push_back({folded[axis], factor});
  }
  return never_meet(std::move(all)) ? std::optional(lattice) : std::nullopt;
}

// `range` has the shape `own`, which is broadcast to `extents`.
Matrices in_memory(const AnyRange& range, const Shape& own, const Shape& extents,
                   const Shape& folded, const Executor& executor, CallSite site) {
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    range.load(from_term<IndexValue>(broadcast_index(term(i), own, extents)), leaves);
  };
  const auto load_at = [&](Leaves coordinates, std::span<Term> leaves) {
    load(from_term<IndexValue>(flat_index(coordinates, extents)), leaves);
  };
  if (const std::optional<Strided> memory = strides_of(extents, range.type(), load_at).memory) {
    if (const std::optional<Lattice> lattice = fold_axes(*memory, extents, folded))
      return {dense_matrices(memory->span, folded).all, *lattice};
  }
  const Span copy = allocate_span(executor, range.type(), volume_of(extents));
  run_shaped(extents, AnyRange::source(range.type(), copy.count, load), AnyRange(copy), site);
  return dense_matrices(copy, folded);
}

}  // namespace

void watch_product(const contraction::Product& product, const Executor& executor,
                   const Span& result) {
  Recorder& recorder = Recorder::present();
  const ShapeMarks unmarked(nullptr);
  const contraction::ProductShape& shape = product.shape();
  const CallSite site = product.site();
  const Shape batches(shape.result.begin(), shape.result.end() - 2);
  const std::size_t columns = shape.result.back();
  // Batches that share their right matrix are further rows.
  const bool shared = product.right().size() == shape.depth * columns;
  const std::size_t count = shared ? 1 : volume_of(batches);
  const auto operand = [&](bool left) {
    const ExtentList& given = left ? shape.left : shape.right;
    Shape own(given.begin(), given.end());
    if (!left && own.size() == 1) own.push_back(1);
    if (left && own.size() == 1) own.insert(own.begin(), 1);
    Shape extents = shared ? Shape(own.begin(), own.end() - 2) : batches;
    extents.insert(extents.end(), own.end() - 2, own.end());
    const Shape folded = {count, volume_of(extents) / count / own.back(), own.back()};
    return in_memory(left ? product.left() : product.right(), own, extents, folded, executor, site);
  };
  const std::array operands = {operand(true), operand(false)};

  std::array<bool, 2> active = {};
  std::vector<Touch> touches;
  for (std::size_t k = 0; k < 2; ++k) {
    const Span& all = operands[k].all;
    active[k] = has_slopes(recorder.flow_of(*all.storage)) && is_float(all.type->leaves[0].kind);
    touches.push_back({all.storage.get(), all.type, true});
  }
  touches[0].needed = active[1];
  touches[1].needed = active[0];
  touches.push_back({result.storage.get(), result.type, false, false, Touch::Writes::all,
                     active[0] || active[1] ? Flow::slopes : Flow::none});
  recorder.run_noted([&] {
    recorder.tape.add(std::make_unique<Multiplying>(operands, active, product.type()), touches,
                      site);
    multiply(operands[0], operands[1], result, site);
  });
}

}  // namespace kiln::detail::gradient

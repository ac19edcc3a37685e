// The shapes and the arithmetic of matrix products. Those with a vector are reductions along an
// axis, since memory alone bounds them.
#include "algorithms/contraction/product.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kiln/algorithms/matmul.hpp>
#include <kiln/core/error.hpp>

#include "algorithms/contraction/operand.hpp"
#include "algorithms/gradient/watched.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail::contraction {
namespace {

// Smaller matrices fill no tile, however many of them there are.
constexpr std::size_t least_tiled_totals = 64;

AnyExtents all_of(const ExtentList& list) { return {list.data(), list.size()}; }

AnyExtents batches_of(const ExtentList& matrices) {
  return all_of(matrices).first(matrices.size() - std::min<std::size_t>(matrices.size(), 2));
}

// `total` plus the product, or the product alone if `total` is empty.
void add_product(Kind kind, Leaves total, Leaves a, Leaves b, std::span<Term> result) {
  const auto add = [&](const Term* sum, const Term& x, const Term& y) {
    if (sum != nullptr && is_float(kind)) return operate(Builtin::fma, kind, {x, y, *sum});
    const Term product = operate(Op::multiply, kind, {x, y});
    return sum != nullptr ? operate(Op::add, kind, {*sum, product}) : product;
  };
  for (std::size_t k = 0; k < result.size(); ++k)
    result[k] = add(total.empty() ? nullptr : &total[k], a[0], b[k]);
  if (result.size() == 1) return;
  result[0] = add(result.data(), operate(Op::negate, kind, {a[1]}), b[1]);
  result[1] = add(&result[1], a[1], b[0]);
}

}  // namespace

ProductShape::ProductShape(const AnyRange& a, const AnyRange& b)
    : ProductShape(extents_of(a), extents_of(b)) {}

ProductShape::ProductShape(ExtentList a, ExtentList b)
    : left(std::move(a)), right(std::move(b)), depth(left.back()) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("matmul cannot multiply the shapes ({}) and ({}): {}",
                                 fmt::join(left, ", "), fmt::join(right, ", "), why));
  };
  if (const std::size_t other = right[batches_of(right).size()]; other != depth) {
    refuse(
        fmt::format("the first has rows of {} elements, and the second has columns of {}. Give a "
                    "flat range its "
                    "shape with views::reshape, and turn a matrix with views::transpose.",
                    depth, other));
  }
  result.assign(std::max(batches_of(left).size(), batches_of(right).size()), 1);
  for (const AnyExtents batches : {batches_of(left), batches_of(right)}) {
    std::size_t* joined = result.data() + (result.size() - batches.size());
    for (const std::size_t extent : batches) {
      if (*joined != 1 && extent != 1 && extent != *joined)
        refuse("before the last two axes, extents must be equal or 1.");
      if (*joined == 1) *joined = extent;
      ++joined;
    }
  }
  result.push_back(left.size() == 1 ? 1 : left.end()[-2]);
  result.push_back(right.size() == 1 ? 1 : right.back());
}

Product::Product(ProductShape shape, std::shared_ptr<const void> owner, const AnyRange& left,
                 const AnyRange& right, const Type& type, CallSite site)
    : Whole(type, volume_of(all_of(shape.result)), site),
      shape_(std::move(shape)),
      owner_(std::move(owner)),
      left_(left),
      right_(right) {}

// Batches that share their right matrix are further rows.
std::size_t Product::first_row() const {
  const AnyExtents batches = batches_of(shape_.right);
  const auto last_own = std::ranges::find_if(batches.rbegin(), batches.rend(),
                                             [](std::size_t extent) { return extent != 1; });
  if (last_own == batches.rend()) return 0;
  return extents().size() - 2 - static_cast<std::size_t>(last_own - batches.rbegin());
}

bool Product::has_tiles() const {
  const std::size_t columns = extents().back();
  if (size() == 0 || shape_.depth == 0) return false;
  const std::size_t totals = volume_of(extents().subspan(first_row()));
  return columns != 1 && totals != columns && totals >= least_tiled_totals;
}

IndexValue Product::index_in(bool left, Leaves coordinates) const {
  const ExtentList& own = left ? shape_.left : shape_.right;
  const AnyExtents batches = batches_of(own);
  const Leaves last = coordinates.last(3);
  SmallVector<Term, 6> place;
  for (const Term& c : coordinates.last(batches.size() + 3).first(batches.size()))
    place.push_back(batches[place.size()] == 1 ? zero_index : c);
  if (left && own.size() > 1) place.push_back(last[0]);
  place.push_back(last[2]);
  if (!left && own.size() > 1) place.push_back(last[1]);
  return from_term<IndexValue>(flat_index({place.data(), place.size()}, all_of(own)));
}

void Product::as_contraction(const Executor& executor,
                             FunctionRef<void(const Contraction&)> use) const {
  const Type& half_type = type_of<half>();
  const bool keeps_halves = left_.type().id == half_type.id && right_.type().id == half_type.id &&
                            has_tiles() && has_matrix_units_for(executor, half_type);
  const Type& operand = keeps_halves ? half_type : type();
  const Kind kind = type().leaves[0].kind;
  const Type& left_type =
      operand.leaves.size() == 1 ? operand : type_of_values(std::array{kind, kind}, Role::left);
  const auto left = [&](Leaves at, std::span<Term> value) {
    left_.as(operand).load(index_in(true, at), value);
  };
  const auto right = [&](Leaves at, std::span<Term> value) {
    right_.as(operand).load(index_in(false, at), value);
  };
  const auto add_pair = [&](Leaves total, Leaves a, Leaves b, std::span<Term> result) {
    add_product(kind, total, a, b, result);
  };
  const auto add = [&](Leaves both, std::span<Term> sum) {
    for (std::size_t k = 0; k < sum.size(); ++k)
      sum[k] = operate(Op::add, kind, {both[k], both[sum.size() + k]});
  };
  const std::array totals = {&type(), &type()};
  use({extents(),
       first_row(),
       extents().size() - 1,
       shape_.depth,
       {&left_type, left},
       {&operand, right},
       false,
       add_pair,
       AnyFunction::on_leaves(&type(), totals, add),
       FoldOrder::any,
       true,
       site()});
}

// The depth becomes an axis where the larger operand has it in memory.
void Product::reduce_lines(const Executor& executor, const Contraction& job,
                           const AnyRange& out) const {
  const std::size_t rank = extents().size();
  const bool is_column = extents().back() == 1;
  const bool deep = Operand(job, is_column ? Role::left : Role::right).reading().deep;
  const std::size_t before = deep ? rank : is_column ? rank - 2 : rank - 1;
  ExtentList walked;
  SmallVector<std::size_t, 6> axes;  // Of the result, where its rank stands for the depth.
  for (std::size_t d = 0; d <= rank; ++d) {
    const std::size_t axis = d < before ? d : d == before ? rank : d - 1;
    const std::size_t extent = axis == rank ? shape_.depth : extents()[axis];
    if (extent == 1 && axis != rank) continue;
    walked.push_back(extent);
    axes.push_back(axis);
  }
  // Neighbours in memory are read in packs only if their index is plainly the hook's own, or a
  // coordinate of it.
  const AnyRange &larger = is_column ? left_ : right_, &smaller = is_column ? right_ : left_;
  std::optional<Span> in_order, vector;
  if (deep == is_column && larger.size() == volume_of(all_of(walked)) &&
      (is_column || volume_of(extents().last(2)) == extents().back())) {
    in_order = contiguous_span(larger, all_of(is_column ? shape_.left : shape_.right));
  }
  if (smaller.size() == shape_.depth)
    vector = contiguous_span(smaller, all_of(is_column ? shape_.right : shape_.left));
  const auto load = [&](const IndexValue& i, std::span<Term> product) {
    SmallVector<Term, 6> room(rank + 1, zero_index);
    const CoordinateList split = split_index(term(i), all_of(walked));
    for (std::size_t d = 0; d < axes.size(); ++d) room[axes[d]] = split[d].value;
    const Leaves at(room.data(), room.size());
    const auto value_of = [&](bool left) {
      if (in_order && left == is_column) return leaves_at(AnyRange(*in_order).as(type()), i);
      if (vector && left != is_column)
        return leaves_at(AnyRange(*vector).as(type()), from_term<IndexValue>(at.back()));
      return leaves_at((left ? left_ : right_).as(type()), index_in(left, at));
    };
    const LeafList left = value_of(true);
    add_product(type().leaves[0].kind, {}, left, value_of(false), product);
  };
  const Lines lines(all_of(walked), Axis(std::ranges::find(axes, rank) - axes.begin()));
  run_axis_reduce(executor, lines,
                  {AnyRange::source(type(), volume_of(all_of(walked)), load), out, job.combine,
                   FoldOrder::any, nullptr, site()});
}

void Product::note_buffers() const {
  const auto first = from_term<IndexValue>(convert(zero_index, Kind::i64));
  for (const AnyRange* operand : {&left_, &right_}) leaves_at(*operand, first);
}

void Product::store_to(const Executor& executor, const AnyRange& out) const {
  if (shape_.depth == 0) {
    const auto zero = [&](const IndexValue&, std::span<Term> leaves) {
      std::ranges::fill(leaves, zero_term);
    };
    return run_shaped(extents(), AnyRange::source(type(), size(), zero), out, site());
  }
  // Watched calls take no element as it is computed, so the product has a buffer of its own.
  if (watcher() != nullptr) return gradient::watch_product(*this, executor, *out.span());
  as_contraction(executor, [&](const Contraction& job) {
    has_tiles() ? run(executor, job, out) : reduce_lines(executor, job, out);
  });
}

void Product::load_on_host(const IndexValue& i, std::span<Term> leaves) const {
  host_index(term(i), size());
  SmallVector<Term, 6> room(extents().size() + 1, zero_index);
  const std::span at(room.data(), room.size());
  split_into(term(i), extents(), at);
  std::ranges::fill(leaves, zero_term);
  convert_leaves(leaves, type());
  for (at.back().bits = 0; at.back().bits < shape_.depth; ++at.back().bits) {
    add_product(type().leaves[0].kind, LeafList(leaves),
                leaves_at(left_.as(type()), index_in(true, at)),
                leaves_at(right_.as(type()), index_in(false, at)), leaves);
  }
}

}  // namespace kiln::detail::contraction

namespace kiln::detail {

std::shared_ptr<const Whole> make_product(std::shared_ptr<const void> owner, const AnyRange& left,
                                          const AnyRange& right, const Type& type,
                                          std::span<std::size_t> extents, CallSite site) {
  auto product =
      std::make_shared<const contraction::Product>(std::move(owner), left, right, type, site);
  const contraction::ProductShape& shape = product->shape();
  ExtentList kept = shape.result;
  if (shape.left.size() == 1) kept.erase(kept.end() - 2);
  if (shape.right.size() == 1 && kept.size() > 1) kept.pop_back();
  std::ranges::copy(kept, extents.begin());
  return product;
}

}  // namespace kiln::detail

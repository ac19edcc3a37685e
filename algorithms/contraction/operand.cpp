// Finds out how a side of a contraction lies in memory, and records the hooks that read it.
#include "algorithms/contraction/operand.hpp"

#include <algorithm>

#include <kiln/core/error.hpp>

#include "dsl/literals.hpp"
#include "dsl/recording.hpp"
#include "engine/chunks.hpp"
#include "engine/made_types.hpp"
#include "engine/overlap.hpp"

namespace kiln::detail::contraction {
namespace {

constexpr std::size_t piece_bytes = 16;
constexpr std::size_t cache_line_bytes = 128;

using Coordinates = SmallVector<Term, 6>;

bool writes_to(const Trace& trace, const Span& span) {
  return std::ranges::any_of(trace.recording().resources, [&](const Resource& r) {
    return r.written && r.space == Resource::Space::global && share_bytes(span_of(r), span);
  });
}

}  // namespace

const Type& type_of_values(std::span<const Kind> scalars, Role role) {
  return record_of(role == Role::left ? "KilnLeft" : "KilnRight", scalars);
}

void split_into(const Term& index, AnyExtents extents, std::span<Term> coordinates) {
  SmallVector<std::size_t, 6> longer(extents.begin(), extents.end());
  longer.erase(std::remove(longer.begin(), longer.end(), 1), longer.end());
  CoordinateList split;
  if (!longer.empty()) split = split_index(index, {longer.data(), longer.size()});
  auto next = split.begin();
  for (std::size_t d = 0; d < extents.size(); ++d)
    coordinates[d] = extents[d] == 1 ? zero_index : next++->value;
}

Operand::Operand(const Contraction& job, Role side)
    : job_(job),
      side_(side == Role::left ? job.left : job.right),
      first_(side == Role::left ? job.first_row : job.first_column),
      own_(side == Role::left ? job.extents.subspan(first_, job.first_column - first_)
                              : job.extents.subspan(first_)),
      batches_(job.extents.first(job.first_row)) {
  SmallVector<std::size_t, 6> extents(job.extents.size(), 1);
  std::ranges::copy(batches_, extents.begin());
  std::ranges::copy(own_, extents.data() + first_);
  extents.push_back(job.depth);
  Strides strides = strides_of({extents.data(), extents.size()}, type(), side_.load);
  const auto along_own = std::span(strides.neighbours.data() + first_, own_.size());
  reading_.deep = own_.empty() || strides.neighbours.back() >= std::ranges::max(along_own);
  in_memory_ = strides.memory && type().shape == Type::Shape::scalar;
  if (in_memory_) find_memory(std::move(*strides.memory));
}

void Operand::find_memory(Strided memory) {
  if (!detail::is_aligned(*memory.span.storage)) return;
  // Its own axes must be one axis in memory.
  std::int64_t along = 0, steps = 1;
  for (std::size_t d = own_.size(); d-- > 0; steps *= static_cast<std::int64_t>(own_[d])) {
    if (own_[d] == 1) continue;
    if (steps == 1) along = memory.strides[first_ + d];
    if (memory.strides[first_ + d] != along * steps) return;
  }
  const std::int64_t in_depth = memory.strides.back();
  const std::int64_t stride = reading_.deep ? along : in_depth;
  const auto is_aligned = [&](std::int64_t values) {
    return values % static_cast<std::int64_t>(piece_bytes / type().size) == 0;
  };
  batch_strides_.assign(memory.strides.data(), memory.strides.data() + batches_.size());
  if ((reading_.deep ? in_depth : along) != 1 || !is_aligned(stride) ||
      !is_aligned(memory.offset) || !is_aligned(static_cast<std::int64_t>(memory.span.first)) ||
      !std::ranges::all_of(batch_strides_, is_aligned)) {
    return;
  }
  offset_ = memory.offset;
  reading_ = {reading_.deep, std::move(memory.span), stride};
}

void Operand::place(const Term& x, std::span<Term> coordinates) const {
  split_into(x, own_, coordinates.subspan(first_));
}

void Operand::load(const Term& batch, const Term& x, const Term& k, std::span<Term> value) const {
  Coordinates room(job_.extents.size() + 1, zero_index);
  const std::span coordinates(room.data(), room.size());
  split_into(batch, batches_, coordinates);
  place(x, coordinates);
  coordinates.back() = k;
  side_.load(coordinates, value);
}

bool Operand::straddles() const {
  const auto values = static_cast<std::int64_t>(cache_line_bytes / type().size);
  return reading_.stride % values != 0 ||
         (offset_ + static_cast<std::int64_t>(reading_.memory->first)) % values != 0;
}

void Operand::align(const Executor& executor) {
  const bool deep = reading_.deep;
  const std::size_t length = deep ? job_.depth : volume_of(own_);
  const bool is_long = length * type().size > 4 * cache_line_bytes;
  const std::size_t unit = (is_long ? cache_line_bytes : piece_bytes) / type().size;
  const Extents<3> extents = {volume_of(batches_), deep ? volume_of(own_) : job_.depth,
                              round_up(length, unit)};
  const auto padded = [&](const IndexValue& i, std::span<Term> value) {
    std::array<Term, 3> at;
    coordinates_of(term(i), extents, at);
    const IndexValue near = kiln::min(from_term<IndexValue>(at[2]), index_value(length - 1));
    load(at[0], deep ? at[1] : term(near), deep ? term(near) : at[1], value);
    const Term within = term(near == from_term<IndexValue>(at[2]));
    value[0] = operate(Op::select, value[0].kind, {within, value[0], zero_term});
  };
  Span copy;
  try {
    copy = allocate_span(executor, type(), volume_of(extents));
  } catch (const OutOfMemoryError&) {
    return;
  }
  run_shaped(extents, AnyRange::source(type(), copy.count, padded), AnyRange(copy), job_.site);
  offset_ = 0;
  batch_strides_.clear();
  for (std::size_t d = 0; d < batches_.size(); ++d) {
    const std::size_t matrices = volume_of(batches_.subspan(d + 1));
    batch_strides_.push_back(static_cast<std::int64_t>(matrices * extents[1] * extents[2]));
  }
  reading_ = {deep, std::move(copy), static_cast<std::int64_t>(extents[2])};
  padded_ = true;
}

bool Operand::ends_whole() const {
  return padded_ || (reading_.deep ? job_.depth : volume_of(own_)) * type().size % piece_bytes == 0;
}

bool Operand::has_whole_pieces(const Tiling& tiling, std::size_t tile) const {
  if (tiling.form == Form::pipeline) return true;
  const std::size_t word = word_bytes_of(type(), tiling.form);
  return tiling.form != Form::cpu && !job_.right_fixed && word >= sizeof(float) && ends_whole() &&
         tile * word % piece_bytes == 0;
}

void Operand::trace(Trace& trace, Role role, const Tiling& tiling) {
  const bool left = role == Role::left;
  if (!has_whole_pieces(tiling, left ? tiling.rows : tiling.columns)) reading_.memory.reset();
  static constexpr std::array<const Type*, 3> indices = {};
  if (!reading_.memory) {
    // On a CPU, the first parameter is the one that differs between lanes.
    const bool depth_first = tiling.form == Form::cpu && left && reading_.deep;
    const auto hook = [&](Leaves at, std::span<Term> value) {
      load(at[1], at[depth_first ? 2 : 0], at[depth_first ? 0 : 2], value);
    };
    return trace_hook(trace, left ? "left_load" : "right_load",
                      AnyFunction::on_leaves(&type(), indices, hook));
  }
  Span& memory = *reading_.memory;
  if (writes_to(trace, memory)) memory = copy_of(AnyRange(memory), executor_of(memory), job_.site);
  const auto start = [&](const IndexValue& batch) {
    Coordinates coordinates(batches_.size());
    split_into(term(batch), batches_, {coordinates.data(), coordinates.size()});
    IndexValue sum(offset_ + static_cast<std::int64_t>(memory.first));
    for (std::size_t d = 0; d < batches_.size(); ++d)
      sum = sum + from_term<IndexValue>(coordinates[d]) * batch_strides_[d];
    return sum;
  };
  trace_hook<std::int64_t(Index)>(trace, left ? "left_start" : "right_start", start);
}

}  // namespace kiln::detail::contraction

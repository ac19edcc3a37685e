// Reads the indices of a load off its tape, as sums of multiples of the coordinates.
#include "ranges/shapes/strides.hpp"

#include <algorithm>
#include <vector>

#include <kiln/ranges/shapes/reshape.hpp>

#include "dsl/recording.hpp"
#include "engine/overlap.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail {
namespace {

// For each node, a constant and then a factor for each axis. Sums wrap, as on the device.
class AffineForms {
 public:
  AffineForms(const Recording& recording, std::size_t rank)
      : width_(rank + 1), numbers_(recording.tape.size() * width_), exact_(recording.tape.size()) {
    for (Id id = 1; id < recording.tape.size(); ++id) add(recording, id);
  }

  /// What is not exact counts as zero.
  [[nodiscard]] std::span<const std::uint64_t> of(Id id) const {
    return {&numbers_[id * width_], width_};
  }
  [[nodiscard]] bool is_exact(Id id) const { return exact_[id] != 0; }

 private:
  [[nodiscard]] bool is_constant(Id id) const {
    return is_exact(id) && std::ranges::count(of(id).subspan(1), 0) + 1 == std::ssize(of(id));
  }

  void add(const Recording& recording, Id id) {
    const Node& node = recording.tape[id];
    if (node.kind != Kind::i64 && node.kind != Kind::u64) return;
    auto [a, b, c] = node.in;
    std::uint64_t* const form = &numbers_[id * width_];
    exact_[id] = 1;
    switch (node.op) {
      case Op::constant: form[0] = node.imm; break;
      case Op::slot: form[0] = recording.slots[node.imm].bits; break;
      case Op::index: form[1] = 1; break;
      case Op::parameter: form[1 + node.imm] = 1; break;
      case Op::cast:
      case Op::bound:
        std::ranges::copy(of(a), form);
        exact_[id] = exact_[a];
        break;
      case Op::add:
      case Op::subtract:
        for (std::size_t k = 0; k < width_; ++k)
          form[k] = node.op == Op::add ? of(a)[k] + of(b)[k] : of(a)[k] - of(b)[k];
        exact_[id] = exact_[a] & exact_[b];
        break;
      case Op::multiply:
        if (!is_constant(b)) std::swap(a, b);
        for (std::size_t k = 0; is_constant(b) && k < width_; ++k) form[k] = of(a)[k] * of(b)[0];
        exact_[id] = is_constant(b) ? exact_[a] : 0;
        break;
      default: exact_[id] = 0;
    }
  }

  std::size_t width_;
  SmallVector<std::uint64_t, 512> numbers_;
  SmallVector<std::uint8_t, 128> exact_;
};

// The load of the first scalar, if the hook only returns one element of a buffer of `type`.
const Node* plain_load(const Recording& recording, const Type& type) {
  const std::vector<Node>& tape = recording.tape;
  const Node* first = nullptr;
  for (const Node& node : std::span(tape).subspan(2)) {
    if (node.op == Op::end || node.op == Op::bound || !is_statement(node.op)) continue;
    const Node& load = tape[node.in[0]];
    if (node.op != Op::output || load.op != Op::load || load.leaf != node.leaf) return nullptr;
    if (first == nullptr) first = &load;
    if (load.imm != first->imm || load.in[0] != first->in[0]) return nullptr;
  }
  if (first == nullptr) return nullptr;
  const Resource& resource = recording.resources[resource_of(*first)];
  return resource.space == Resource::Space::global && resource.type->id == type.id ? first
                                                                                   : nullptr;
}

bool lies_within(const Strided& memory, AnyExtents extents) {
  const auto count = static_cast<std::int64_t>(memory.span.count);
  std::int64_t low = memory.offset, high = low;
  for (std::size_t d = 0; d < extents.size() && low >= 0 && high < count; ++d) {
    const std::int64_t stride = memory.strides[d];
    const auto steps = static_cast<std::int64_t>(extents[d]) - 1;
    if (steps == 0) continue;
    if (stride > count / steps || stride < -count / steps) return false;
    (stride < 0 ? low : high) += stride * steps;
  }
  return low >= 0 && high < count;
}

}  // namespace

Strides strides_of(AnyExtents extents, const Type& type, LoadAt load) {
  const SmallVector<const Type*, 6> parameters(extents.size());
  Trace trace;
  trace_hook(trace, "load",
             AnyFunction::on_leaves(&type, {parameters.data(), parameters.size()}, load));
  const Recording& recording = trace.recording();
  const AffineForms forms(recording, extents.size());
  const auto stride_of = [&](const Node& access, std::size_t d) {
    return extents[d] == 1 ? 0 : static_cast<std::int64_t>(forms.of(access.in[0])[1 + d]);
  };
  Strides found = {{}, SmallVector<std::size_t, 6>(extents.size())};
  for (const Node& node : recording.tape) {
    for (std::size_t d = 0; node.op == Op::load && d < extents.size(); ++d)
      found.neighbours[d] += stride_of(node, d) == 1 || stride_of(node, d) == -1 ? 1 : 0;
  }
  const Node* const access = plain_load(recording, type);
  if (access == nullptr || !forms.is_exact(access->in[0])) return found;
  Strided memory = {span_of(recording.resources[resource_of(*access)]),
                    static_cast<std::int64_t>(forms.of(access->in[0])[0]),
                    {}};
  for (std::size_t d = 0; d < extents.size(); ++d) memory.strides.push_back(stride_of(*access, d));
  if (lies_within(memory, extents)) found.memory = std::move(memory);
  return found;
}

std::optional<Span> contiguous_span(const AnyRange& range, AnyExtents extents) {
  const Type& type = range.type();
  if (const Span* const span = range.span())
    return span->type->id == type.id ? std::optional(*span) : std::nullopt;
  if (has_wholes(range)) return std::nullopt;
  const auto load = [&](Leaves coordinates, std::span<Term> element) {
    const auto i = from_term<IndexValue>(flat_index(coordinates, extents));
    if (range.readable()) return range.load(i, element);
    std::ranges::fill(element, zero_term);
    range.places(i, [&](const Span& span, const IndexValue& at) {
      if (span.type->id == type.id) load_from(span, read_write, term(at), element);
    });
    convert_leaves(element, type);
  };
  const std::optional<Strided> memory = strides_of(extents, type, load).memory;
  if (!memory) return std::nullopt;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto wanted = static_cast<std::int64_t>(volume_of(extents.subspan(d + 1)));
    if (extents[d] != 1 && memory->strides[d] != wanted) return std::nullopt;
  }
  return subspan(memory->span, static_cast<std::size_t>(memory->offset), range.size());
}

}  // namespace kiln::detail

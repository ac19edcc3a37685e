// Finds outputs that name one element twice, or that hold their own indices.
#include <kiln/ranges/places.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include <kiln/core/error.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/control.hpp>

#include "engine/overlap.hpp"

namespace kiln::detail {
namespace {

// The index `start + i * step`, which wraps as the device's does.
struct Progression {
  std::uint64_t start;
  std::uint64_t step;

  [[nodiscard]] std::int64_t at(std::size_t i) const {
    return static_cast<std::int64_t>(start + i * step);
  }
  [[nodiscard]] std::int64_t stride() const { return static_cast<std::int64_t>(step); }

  // The `i` below `count` that gives `index`.
  [[nodiscard]] std::optional<std::size_t> find(std::int64_t index, std::size_t count) const {
    const auto distance = static_cast<std::int64_t>(index - start);
    const auto i = static_cast<std::size_t>(step == 0 ? 0 : distance / stride());
    return i < count && at(i) == index ? std::optional(i) : std::nullopt;
  }

  friend bool operator==(const Progression&, const Progression&) = default;
};

// `budget` bounds the search.
std::optional<Progression> progression_of(const Recording& r, Id id, int& budget) {
  const Node& node = r.tape[id];
  if (--budget < 0 || node.kind != Kind::i64) return std::nullopt;
  if (node.op == Op::index) return Progression{0, 1};
  if (node.op == Op::constant) return Progression{node.imm, 0};
  if (node.op == Op::slot) return Progression{r.slots[node.imm].bits, 0};
  if (node.op != Op::add && node.op != Op::subtract && node.op != Op::multiply) return std::nullopt;
  const auto a = progression_of(r, node.in[0], budget);
  const auto b = progression_of(r, node.in[1], budget);
  if (!a || !b) return std::nullopt;
  if (node.op == Op::add) return Progression{a->start + b->start, a->step + b->step};
  if (node.op == Op::subtract) return Progression{a->start - b->start, a->step - b->step};
  if (a->step != 0 && b->step != 0) return std::nullopt;
  return Progression{a->start * b->start, a->start * b->step + a->step * b->start};
}

// One of the buffers that an output writes.
struct OutputPart {
  Span span;
  std::optional<Progression> indices;  ///< From the start of the storage.
};
using OutputParts = SmallVector<OutputPart, 4>;

OutputParts parts_of(Trace& trace, const AnyRange& range) {
  OutputParts parts;
  trace_hook<void(Index)>(trace, "places", [&](const IndexValue& i) {
    Recording& r = trace.recording();
    range.places(i, [&](const Span& span, const IndexValue& index) {
      int budget = 64;
      auto indices = progression_of(r, r.operand(term(index), Kind::i64), budget);
      if (indices) indices->start += span.first;
      parts.push_back({span, indices});
    });
  });
  return parts;
}

// Whether no two elements have one index, save where `harmless(i, j)`.
bool stay_apart(Progression a, std::size_t a_count, Progression b, std::size_t b_count,
                FunctionRef<bool(std::size_t, std::size_t)> harmless) {
  const auto [a_low, a_high] = std::minmax({a.at(0), a.at(a_count - 1)});
  const auto [b_low, b_high] = std::minmax({b.at(0), b.at(b_count - 1)});
  if (a_high < b_low || b_high < a_low) return true;
  const std::int64_t period = std::gcd(a.stride(), b.stride());
  if (period != 0 && (a.at(0) - b.at(0)) % period != 0) return true;
  for (std::size_t i = 0; i < a_count; ++i) {
    const auto j = b.find(a.at(i), b_count);
    if (j && !harmless(i, *j)) return false;
  }
  return true;
}

bool same_place(const OutputPart& a, std::size_t i, const OutputPart& b, std::size_t j) {
  return a.span.storage == b.span.storage && a.indices && b.indices &&
         a.indices->at(i) == b.indices->at(j);
}

// Whether both outputs write one place in the storage of `shared`. The first raises a flag for each
// of its elements, and the second looks at those of its own.
bool meet_on_device(const Written& first, const Written& second, const OutputParts& parts,
                    const Span& shared, CallSite site) {
  // Buffers that adopt one cl_mem may differ in their elements' size.
  std::size_t unit = shared.type->size;
  std::size_t bytes = 0;
  for (const auto& [span, indices] : parts) {
    if (span.storage != shared.storage) continue;
    unit = std::gcd(unit, span.type->size);
    bytes = std::max(bytes, span.byte_offset() + span.bytes());
  }
  const Executor& executor = executor_of(shared);
  Buffer<std::uint8_t> taken(executor, bytes / unit, 0, site);
  Buffer<int> met(executor, 1, 0, site);
  const auto each_unit = [&](const Written& output, FunctionRef<void(const IndexValue&)> body) {
    const auto element = [&](const IndexValue& i) {
      output.range.places(i, [&](const Span& span, const IndexValue& index) {
        if (span.storage != shared.storage) return;
        const std::size_t units = span.type->size / unit;
        for (std::size_t k = 0; k < units; ++k) {
          body(index * index_value(units) + index_value(span.first * units + k));
        }
      });
    };
    for_each_index(output.count, element, site);
  };
  each_unit(first, [&](const IndexValue& k) { store_element(taken, k, kiln::constant(true)); });
  each_unit(second, [&](const IndexValue& k) {
    when(load_element(taken, k) != kiln::constant(0), [&] { kiln::atomic_or(met[0], 1); });
  });
  return met.get(0, site) != 0;
}

}  // namespace

void require_apart(const char* algorithm, const Written& first, const Written& second,
                   Sharing sharing, bool ask_device, CallSite site) {
  if (first.count == 0 || second.count == 0) return;
  if (first.range.span() != nullptr && second.range.span() != nullptr &&
      !share_bytes(*first.range.span(), *second.range.span())) {
    return;
  }
  Trace trace;
  const OutputParts a = parts_of(trace, first.range);
  const OutputParts b = parts_of(trace, second.range);
  const auto apart = [&](std::size_t k, std::size_t l) {
    if (!share_bytes(a[k].span, b[l].span)) return true;
    if (!a[k].indices || !b[l].indices || a[k].span.type->size != b[l].span.type->size) {
      if (!ask_device) return true;
      OutputParts all = a;
      all.insert(all.end(), b.begin(), b.end());
      return !meet_on_device(first, second, all, a[k].span, site);
    }
    if (sharing == Sharing::at_one_index && a[k].indices == b[l].indices) return true;
    const auto harmless = [&](std::size_t i, std::size_t j) {
      if (sharing != Sharing::in_pairs) return sharing == Sharing::at_one_index && i == j;
      return a.size() == b.size() && same_place(b[k], i, a[l], j);
    };
    return stay_apart(*a[k].indices, first.count, *b[l].indices, second.count, harmless);
  };
  for (std::size_t k = 0; k < a.size(); ++k) {
    for (std::size_t l = 0; l < b.size(); ++l) {
      if (apart(k, l)) continue;
      throw UsageError(fmt::format(
          "{} writes two ranges that overlap, and one place cannot hold two values. Give each its "
          "own elements, or pass a clone() of one of them.",
          algorithm));
    }
  }
}

bool reads_from(const Trace& trace, const Span& span) {
  return std::ranges::any_of(trace.recording().resources, [&](const Resource& r) {
    return r.read && r.space == Resource::Space::global && share_bytes(span_of(r), span);
  });
}

bool moves_when_written(const AnyRange& range, const AnyRange* other) {
  if (range.span() != nullptr && (other == nullptr || other->span() != nullptr)) return false;
  Trace trace;
  const auto is_read = [&](const OutputPart& part) { return reads_from(trace, part.span); };
  const OutputParts first = parts_of(trace, range);
  const OutputParts second = other != nullptr ? parts_of(trace, *other) : OutputParts{};
  return std::ranges::any_of(first, is_read) || std::ranges::any_of(second, is_read);
}

void change_copy(const AnyRange& range, CallSite site, FunctionRef<void(const Span&)> change) {
  const Span copy = copy_of(range, executor_of(range), site);
  change(copy);
  copy_range(AnyRange(copy), range, site);
}

}  // namespace kiln::detail

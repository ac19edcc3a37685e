// Plans and runs an exact sum, one scalar of the element at a time.
#include <kiln/algorithms/exact_sum.hpp>

#include <algorithm>
#include <embedded/algorithms/exact_sum/common.hpp>

#include "algorithms/exact_sum/format.hpp"
#include "dsl/literals.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

constexpr Operator digit_sum("long", "a + b");

Call plan_exact_sum(const Trace& trace, std::size_t n, const Type& bits, const ExactFormat& format,
                    const Span& words, const DeviceTraits& device, CallSite site) {
  const TuningTable::ExactSums tuning = tuning_for(device).exact_sums;
  const std::size_t fitting = (tile_memory(device) - 64) / (8 * format.digits);
  const std::size_t group = group_for(device, std::min(tuning.group, fitting));
  const std::size_t pack = pack_for(trace, device);
  // The fewer items a group has, the more loads each must have under way.
  const std::size_t rows =
      has_loops(trace)
          ? 1
          : std::clamp<std::size_t>(tuning.bytes_in_flight / (group * pack * bits.size), 1,
                                    tuning.most_rows);
  Call call(trace, {.name = "exact_sum",
                    .sources = {},
                    .hooks = {{"load", DeclaredHook::packed}},
                    .types = {{"Bits", &bits}},
                    .constants = {{"GROUP", group},
                                  {"ROWS", rows},
                                  {"AHEAD", tuning.loads_ahead},
                                  {"FRACTION_BITS", format.fraction_bits},
                                  {"DIGIT_BITS", format.digit_bits},
                                  {"DIGITS", format.digits},
                                  {"WORDS", format.words()},
                                  {"UNCARRIED", format.uncarried},
                                  {"NOT_A_NUMBER", ExactFormat::not_a_number},
                                  {"PLUS_INFINITY", ExactFormat::plus_infinity},
                                  {"MINUS_INFINITY", ExactFormat::minus_infinity}},
                    .pack = pack,
                    .work = n,
                    .site = site});
  add_collectives(call.skeletons.front(), digit_sum);
  call.skeletons.front().sources.push_back(embedded::exact_sum_common);

  const std::size_t tile = group * rows * pack;
  const std::size_t even = divide_up(n, device.compute_units * tuning.groups_per_unit);
  const std::size_t chunk = round_up(std::max(even, tuning.least_chunk), tile);
  const std::size_t groups = divide_up(n, chunk);
  const MemoryId partials = call.scratch(8 * format.words() * groups);
  call.launch("add_exactly", groups, group, n, chunk, partials).bytes_moved = streamed_bytes(trace);
  call.launch("add_partials", format.words(), group, groups, partials, call.writes(words));
  return call;
}

void add_leaf(const AnyRange& in, std::size_t leaf, std::span<std::uint64_t> sum, CallSite site) {
  const ExactFormat format = ExactFormat::of(in.type().leaves[leaf].kind);
  const Type& bits = format.kind == Kind::f32 ? type_of<std::uint32_t>() : type_of<std::uint64_t>();
  const auto load = [&](const IndexValue& i, std::span<Term> result) {
    if (!in.filtered()) {
      result[0] = raw_bits(leaves_at(in, i)[leaf]);
      return;
    }
    LeafList element(in.type());
    const Term kept = in.load_candidate(i, element);
    result[0] =
        operate(Op::select, word_for(format.kind), {kept, raw_bits(element[leaf]), zero_term});
  };
  Trace trace;
  trace_load(trace, "load", AnyRange::source(bits, in.size(), load));
  const Executor executor = executor_of(trace);
  const Span words = allocate_span(executor, type_of<std::uint64_t>(), format.words());
  submit_fitted(executor, [&](const DeviceTraits& device) {
    return plan_exact_sum(trace, in.size(), bits, format, words, device, site);
  });
  read_span(words, sum.data(), site);
  format.carry(sum);
}

}  // namespace

std::size_t exact_words_for(const Type& element) {
  std::size_t words = 0;
  for (const Leaf& leaf : element.leaves) words += ExactFormat::of(leaf.kind).words();
  return words;
}

ExactWords add_exactly(const AnyRange& in, CallSite site) {
  ExactWords all(exact_words_for(in.type()));
  std::span<std::uint64_t> rest = all;
  for (std::size_t leaf = 0; leaf < in.type().leaves.size() && in.size() != 0; ++leaf) {
    add_leaf(in, leaf, rest, site);
    rest = rest.subspan(ExactFormat::of(in.type().leaves[leaf].kind).words());
  }
  return all;
}

void round_exact_sum(const ExactWords& words, const Type& element, void* result) {
  LeafList leaves(element);
  std::span<const std::uint64_t> rest = words;
  for (std::size_t k = 0; k < element.leaves.size(); ++k) {
    const ExactFormat format = ExactFormat::of(element.leaves[k].kind);
    leaves[k] = {.bits = format.rounded(rest), .kind = format.kind};
    rest = rest.subspan(format.words());
  }
  write_leaves(leaves, element, result);
}

}  // namespace kiln::detail

// Stores the candidates of an erased filter.
#include "algorithms/compaction/kept.hpp"

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/reduce.hpp>

#include "engine/made_types.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

// Room for every candidate saves a pass that counts them, and is taken up to this many bytes.
constexpr std::size_t most_uncounted_bytes = std::size_t{64} << 20;

}  // namespace

std::size_t store_kept(std::size_t count, CandidateLoader load, const AnyRange& out,
                       CallSite site) {
  const Type* const item[] = {
      &record_of("Candidate", {{"kept", &type_of<bool>()}, {"value", &out.type()}})};
  const auto load_item = [&](const IndexValue& i, std::span<Term> leaves) {
    leaves[0] = load(i, leaves.subspan(1));
  };
  const auto is_kept = [](Leaves leaves, std::span<Term> result) { result[0] = leaves[0]; };
  const auto rest = [](Leaves leaves, std::span<Term> value) {
    copy_terms(leaves.subspan(1), value);
  };
  const AnyFunction value = AnyFunction::on_leaves(&out.type(), item, rest);
  return run_compaction(
      {"copy", AnyRange::source(*item[0], count, load_item), out,
       AnyFunction::on_leaves(&type_of<bool>(), item, is_kept), KeptBy::element, &value},
      site);
}

Room append_kept(const Room& room, const AnyRange& in, CallSite site) {
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    return in.load_candidate(i, leaves);
  };
  const std::size_t size = room.elements.count;
  const Executor& executor = executor_of(room.elements);
  std::size_t kept = 0;
  const auto compact_into = [&](const Span& target) {
    kept = store_kept(in.size(), load, AnyRange(target), site);
  };
  if (in.size() <= room.capacity - size) {
    const Room wide = extended(room, in.size(), compact_into, site);
    return with_size(wide, size + kept, site);
  }
  if (in.size() <= most_uncounted_bytes / in.type().size) {
    const Span between = allocate_span(executor, in.type(), in.size());
    compact_into(between);
    return extended(
        room, kept, [&](const Span& tail) { copy_span(subspan(between, 0, kept), tail, site); },
        site);
  }
  const auto is_kept = [&](const IndexValue& i) {
    LeafList leaves(in.type());
    return from_term<Value<bool>>(load(i, leaves));
  };
  const std::size_t count =
      kiln::count_if(executor, tabulated(in.size(), is_kept), std::identity{}, site);
  return extended(room, count, compact_into, site);
}

}  // namespace kiln::detail

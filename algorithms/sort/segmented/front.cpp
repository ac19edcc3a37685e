// One item walks along each line, and inserts what beats the last of those that it keeps.
#include "algorithms/sort/segmented/front.hpp"

#include "engine/tuning.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {

bool suits_front_of_lines(const Lines& lines, const Type& element, std::size_t k,
                          const DeviceTraits& device) {
  return k * element.leaves.size() <= tuning_for(device).sorts.most_inserted_scalars &&
         lines.count() >= device.compute_units;
}

Span front_of_lines(const Lines& lines, const AnyRange& in, std::size_t k, const AnyOrder& order,
                    CallSite site) {
  const Type& type = in.type();
  Span fronts = allocate_span(executor_of(in), type, lines.count() * k);
  const auto select = [&](const IndexValue& line) {
    const IndexValue inner = index_value(lines.inner);
    const auto index_in = [&](std::size_t length, const IndexValue& j) {
      return (line / inner * index_value(length) + j) * inner + line % inner;
    };
    const ResourceId best = declare_array(Resource::Space::private_array, type, k);
    const auto place = [&](std::size_t rank) {
      return locate(best, term(constant(static_cast<std::int64_t>(rank))), {});
    };
    const auto kept = [&](std::size_t rank) {
      LeafList element(type);
      load(place(rank), element);
      return element;
    };
    // Until a rank is filled, it holds an element too, so that the order meets nothing else.
    const LeafList first = leaves_at(in, index_in(lines.length, IndexValue()));
    for (std::size_t rank = 0; rank < k; ++rank) store(place(rank), first);

    run_for(term(constant(std::int64_t{1})), term(index_value(lines.length)), Kind::i64,
            [&](const Term& counter) {
              const auto j = from_term<IndexValue>(counter);
              const LeafList element = leaves_at(in, index_in(lines.length, j));
              const auto beats = [&](std::size_t rank) {
                return either(j <= constant(static_cast<std::int64_t>(rank)),
                              passes(order.less, element, kept(rank)));
              };
              run_when(term(beats(k - 1)), [&] {
                LeafList moving = element;
                Value<bool> shifts(constant(false));
                for (std::size_t rank = 0; rank < k; ++rank) {
                  shifts = either(shifts, beats(rank));
                  LeafList stays = kept(rank);
                  for (std::size_t leaf = 0; leaf < type.leaves.size(); ++leaf) {
                    const Term old = stays[leaf];
                    stays[leaf] = operate(Op::select, old.kind, {term(shifts), moving[leaf], old});
                    moving[leaf] = operate(Op::select, old.kind, {term(shifts), old, moving[leaf]});
                  }
                  store(place(rank), stays);
                }
              });
            });
    for (std::size_t rank = 0; rank < k; ++rank)
      store_to(fronts, term(index_in(k, index_value(rank))), kept(rank));
  };
  for_each_index(lines.count(), select, site);
  return fronts;
}

}  // namespace kiln::detail

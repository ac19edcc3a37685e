// Runs a group that folds nothing as element-wise work.
#include "algorithms/fusion/kernels/forms.hpp"
#include "algorithms/fusion/kernels/passes.hpp"
#include "engine/elementwise/transform.hpp"
#include "ranges/shapes/tiles/plan.hpp"

namespace kiln::detail::fusion {

void splice_map(Fused& fused, const Group& group, const Held& held, Version version) {
  Splicer splicer(fused, group, held);
  Pass pass(fused, splicer, group, held);
  if (version == Version::flat)
    return pass.add_load_hook("body", Splicer::Given::index, false, is_stored);

  // Tiles load for several places before they store, so the stores stay a hook of their own.
  std::vector<Splicer::Carried> item;
  const auto add_load = [&](const char* name, bool interior) {
    splicer.open(name, Splicer::Given::place);
    pass.run(interior);
    item = splicer.unstored(is_stored);
    if (fused.result == nullptr) fused.result = &splicer.type_of(item);
    splicer.close(fused.result, splicer.leaves_of(item));
  };
  add_load("load_inner", true);
  splicer.restore(item, splicer.open("store", Splicer::Given::place, {fused.result})[0]);
  splicer.store(item);
  splicer.close();
  if (group.shape.has_edges()) add_load("load", false);
}

std::optional<Call> plan_map(const Fused& fused, const Group& group, const Held& held,
                             Version version, CallSite site) {
  if (version == Version::flat)
    return plan_elementwise(fused.trace, group.shape.volume(), Overlap::allowed, held.device, site);
  std::optional<Call> call =
      plan_tiles(fused.trace, {group.shape, *fused.result, Overlap::allowed, site}, held.device);
  if (call && !held.device.gpu) call->skeletons.front().planar = {{"from_planes", fused.result}};
  return call;
}

}  // namespace kiln::detail::fusion

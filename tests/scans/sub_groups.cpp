// The sub-group form of the group primitives, which only some drivers can run.
#include "support.hpp"

namespace scans {

TEST_CASE("Sub-groups scan and reduce in order", "[sub_groups]") {
  const auto& device = kiln::detail::traits_of(kiln::default_executor());
  if (device.group_form != kiln::detail::DeviceTraits::GroupForm::sub_groups) {
    SKIP(device.name << " lacks cl_khr_subgroups or cl_khr_subgroup_shuffle");
  }
  Executor& e = small_gpu(false);
  for (const std::size_t n : sizes(e)) {
    CAPTURE(n);
    auto maps = random_maps(n, n);
    Buffer<Affine> in(e, maps), out(e, n);
    kiln::inclusive_scan(in, out, compose);
    std::partial_sum(maps.begin(), maps.end(), maps.begin(), compose);
    CHECK_HOLDS(out, maps);
    if (n != 0) CHECK((kiln::reduce(in, Affine{1, 0}, compose) == maps.back()));
  }
}

}  // namespace scans

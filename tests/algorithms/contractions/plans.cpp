// The tiles of contractions on made-up devices, and the edit that widens a program's target.
#include "algorithms/contraction/plan.hpp"
#include "runtime/exec/wider_target.hpp"
#include "tests/algorithms/contractions/support.hpp"

namespace {

namespace contraction = kiln::detail::contraction;
using kiln::detail::DeviceTraits;
using kiln::detail::type_of;

DeviceTraits made_up_gpu(std::size_t group, std::size_t local_bytes) {
  DeviceTraits device;
  device.gpu = true;
  device.compute_units = 100;
  device.max_group_size = device.max_item_sizes[0] = group;
  device.local_memory_bytes = local_bytes;
  return device;
}

contraction::Tiling tiles_for(const contraction::Geometry& shape, const kiln::detail::Type& type,
                              const DeviceTraits& device) {
  return choose_tiling({shape, &type, &type, &type},
                       device.gpu ? contraction::Form::items : contraction::Form::cpu, device);
}

}  // namespace

TEST_CASE("tiles keep to a device's limits, and parts cover the depth") {
  using Large = kiln::Vec<double, 8>;
  std::mt19937_64 engine(1);
  for (int n = 0; n < 2000; ++n) {
    DeviceTraits device = made_up_gpu(1 + engine() % 1024, 16384 << engine() % 3);
    device.gpu = n % 2 == 0;
    const auto extent = [&] {
      return static_cast<std::size_t>(1 + engine() % (2 << engine() % 14));
    };
    const contraction::Geometry shape = {1, extent(), extent(), extent()};
    const auto& type = *std::array{&type_of<char>(), &type_of<float>(), &type_of<Large>()}[n % 3];
    const contraction::Tiling t = tiles_for(shape, type, device);
    REQUIRE(t.group() <= device.max_group_size);
    const std::size_t values = device.gpu ? 2 * t.depth * (t.rows + t.columns) : t.rows * t.columns;
    REQUIRE(values * type.size <= device.local_memory_bytes);
    REQUIRE(t.used_rows <= t.rows);
    REQUIRE(t.used_columns <= t.columns);
    REQUIRE(t.parts == (shape.depth + t.span - 1) / t.span);
  }
}

TEST_CASE("tiles follow the shape") {
  const DeviceTraits device = made_up_gpu(256, 32768);
  const auto& type = type_of<float>();
  const contraction::Tiling large = tiles_for({1, 4096, 4096, 4096}, type, device);
  CHECK(large.rows * large.columns >= 128 * 128);
  CHECK(large.parts == 1);
  CHECK(tiles_for({1, 1 << 20, 16, 64}, type, device).columns == 16);
  CHECK(tiles_for({1, 32, 32, 1 << 20}, type, device).parts >= device.compute_units);
}

TEST_CASE("only the expected binary gets the wider target") {
  using kiln::detail::for_wider_target;
  CHECK(for_wider_target(".target sm_90, texmode\n//kiln-wider-target wgmma;\n// kept\n") ==
        ".target sm_90a, texmode\nwgmma;\n// kept\n");
  CHECK_ERROR(for_wider_target(".target sm_89\n//kiln-wider-target wgmma;"), kiln::UnsupportedError,
              says("not PTX text"));
  CHECK_ERROR(for_wider_target(".target sm_90\n"), kiln::UnsupportedError, says("not PTX text"));
}

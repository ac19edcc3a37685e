// Measured choices in the tuning table.
#include "engine/tuning.hpp"

#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

TEST_CASE("Each choice of a tuning file of format 1 reaches its entry, if it is a candidate") {
  const kiln::test::TempFolder folder;
  const auto file = folder.path() / "choices.json";
  folder.write("choices.json", R"({"format": 1, "device": "any", "choices": {
    "lanes": 4, "transform_group": 64, "sort_group": 128, "sort_items": 12, "sort_buckets": 2048,
    "merge_items": 11, "reduce_group": 1024, "reduce_groups_per_unit": 16, "reduce_unroll": 8,
    "scan_group": 512, "scan_registers": 24, "compaction_group": 64, "compaction_registers": 16}})");
  kiln::detail::DeviceTraits device;
  device.gpu = true;
  device.tuning = kiln::detail::load_tuning(file);
  const kiln::detail::TuningTable t = tuning_for(device);
  const auto& tiles = t.sorts.tiles[0];
  CHECK(std::vector{t.elementwise.group, tiles.radix_keys.group, tiles.radix_keys.items,
                    t.sorts.cpu_radix.most_buckets, tiles.merge_keys.items, t.reduce.group,
                    t.reduce.groups_per_unit, t.reduce.unroll, t.sweep.scan.group,
                    t.sweep.scan.registers, t.sweep.compaction.group,
                    t.sweep.compaction.registers} ==
        std::vector<std::size_t>{64, 128, 12, 2048, 11, 1024, 16, 8, 512, 24, 64, 16});
  CHECK(device.tuning.size() == kiln::detail::knobs().size());

  device.tuning = {{"reduce_group", 257}, {"unknown", 2}};
  CHECK(tuning_for(device).reduce.group == 256);
}

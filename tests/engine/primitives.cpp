// The operations of warps and groups, against plain loops.
#include "engine/primitives/primitives.hpp"

#include <numeric>

#include "engine/submit.hpp"
#include "tests/dsl/support.hpp"

namespace kiln::test {
namespace {

// Each item leaves a row of results at its rank. The values are maps x -> a * x + b, with 16 bits
// each, whose composition does not commute.
constexpr std::string_view collectives_source = R"(
kernel void collectives(KILN_PARAMS global const uint* maps, global uint* rows, uint valid) {
  local uint words[KILN_SCRATCH_FOR(128)];
  local ulong wide[KILN_SCRATCH_FOR(128)];
  const uint map = maps[kiln_rank()];
  global uint* row = rows + 9 * kiln_rank();
  row[0] = kiln_shuffle(map, (kiln_lane() + 1) % kiln_warp_lanes(), words);
  row[1] = kiln_ballot(map & 2, words);
  row[2] = kiln_match(map >> 8 & 3, 4, words);
  row[3] = kiln_warp_scan(KILN_ARGS map, words);
  row[4] = kiln_warp_reduce(KILN_ARGS map, words);
  row[5] = kiln_group_broadcast(kiln_group_reduce(KILN_ARGS map, valid, words), 0, words);
  uint total = 0;
  const uint before = kiln_group_scan(KILN_ARGS map, valid, &total, words);
  row[6] = kiln_rank() != 0 && kiln_rank() < valid ? before : 0;
  row[7] = total;
  ulong sum = 0;
  kiln_group_scan_wide(KILN_ARGS map, valid, &sum, wide);
  row[8] = sum >> 16;
})";

constexpr detail::Operator wide_sum("ulong", "a + b", "_wide");

constexpr auto compose_maps = [](auto f, auto g) {
  return ((f * g) & 0xffffU) | ((f >> 16) * g + (g >> 16)) << 16;
};

using MapWords = std::vector<std::uint32_t>;

MapWords expected_rows(const MapWords& maps, std::size_t valid) {
  const auto fold = [&](std::size_t first, std::size_t last) {
    return std::accumulate(maps.data() + first + 1, maps.data() + last, maps[first], compose_maps);
  };
  const std::uint64_t sum = std::accumulate(maps.data(), maps.data() + valid, std::uint64_t{0});
  MapWords rows;
  for (std::size_t rank = 0; rank < maps.size(); ++rank) {
    const std::size_t first = rank / detail::full_warp * detail::full_warp;
    const std::size_t last = std::min(first + detail::full_warp, maps.size());
    std::uint32_t ballot = 0, peers = 0;
    for (std::size_t k = first; k < last; ++k) {
      ballot |= (maps[k] >> 1 & 1) << (k - first);
      peers |= std::uint32_t{((maps[k] ^ maps[rank]) >> 8 & 3) == 0} << (k - first);
    }
    rows.insert(rows.end(),
                {maps[rank + 1 < last ? rank + 1 : first], ballot, peers, fold(first, rank + 1),
                 fold(first, last), fold(0, valid), rank != 0 && rank < valid ? fold(0, rank) : 0,
                 fold(0, valid), static_cast<std::uint32_t>(sum >> 16)});
  }
  return rows;
}

void check_collectives(detail::GroupSize size, std::array<std::size_t, 3> group) {
  const Executor& e = executor(Form::gpu);
  if (!detail::traits_of(e).gpu) SKIP("the driver cannot run the forms of a GPU");
  const std::size_t items = group[0] * group[1] * group[2];
  MapWords maps = random_vector<std::uint32_t>(items, items);
  for (std::uint32_t& map : maps) map |= 1;

  detail::Trace trace;
  detail::trace_hook<std::uint32_t(std::uint32_t, std::uint32_t)>(trace, "combine", compose_maps);
  detail::Skeleton skeleton = {.name = "collectives",
                               .sources = {},
                               .hooks = {"combine"},
                               .types = {{"Acc", &detail::type_of<std::uint32_t>()}}};
  if (size == detail::GroupSize::fixed) skeleton.define({"GROUP", items});
  add_warps(skeleton, size);
  add_collectives(skeleton);
  add_collectives(skeleton, wide_sum);
  skeleton.sources.push_back(collectives_source);

  detail::Call call(trace, std::move(skeleton));
  MapWords rows(9 * items);
  const detail::MemoryId in = call.scratch(4 * items, maps.data());
  const detail::MemoryId out = call.scratch(4 * rows.size());
  for (const std::size_t valid : {std::size_t{1}, items / 2 + 1, items}) {
    CAPTURE(items, valid);
    detail::Step& step = call.launch("collectives", 1, 1, in, out, detail::Word32(valid));
    step.dimensions = 3;
    step.global = step.group = group;
    submit(e, call);
    read_bytes(call.storage(out), 0, rows.data(), 4 * rows.size());
    CHECK(rows == expected_rows(maps, valid));
  }
}

TEST_CASE("Collectives keep the order of a fixed group, for two operators", "[races]") {
  check_collectives(detail::GroupSize::fixed, {64, 1, 1});
}

TEST_CASE("Collectives take a group of any shape, whose last warp is partial", "[races]") {
  check_collectives(detail::GroupSize::any, {5, 3, 5});
}

}  // namespace
}  // namespace kiln::test

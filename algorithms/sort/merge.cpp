// Launches merges and the merge sort.
#include <kiln/algorithms/merge.hpp>

#include <fmt/core.h>

#include <atomic>
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/merge_cpu.hpp>
#include <embedded/algorithms/sort/merge_gpu.hpp>
#include <embedded/algorithms/sort/merge_path.hpp>
#include <random>

#include <kiln/core/error.hpp>

#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {
namespace {

// A number that no memory is likely to hold, and that no earlier call returned.
std::uint64_t fresh_token() {
  static std::atomic<std::uint64_t> next = [] {
    std::random_device entropy;
    return std::uint64_t{entropy()} << 32 | entropy();
  }();
  return next.fetch_add(1, std::memory_order_relaxed);
}

struct MergeForm {
  const Type* key;
  const Type* item;  // The key's type again, unless values are sorted.
  bool tracks_sources;
  bool sorting = false;
  bool by_bits = false;
};

// The program that makes `n` results, and the memory in which its kernels pass on their splits.
struct Merger {
  Merger(const Executor& executor, Trace& trace, const MergeForm& form, std::size_t n,
         CallSite site)
      : device(traits_of(executor)),
        shape(merge_shape(device, {form.key->size, form.tracks_sources ? form.item->size : 0})),
        tiles(divide_up(n, shape.size())),
        split(split_shape(device, tiles)),
        split_groups(divide_up(tiles, std::max<std::size_t>(split.group - 1, 1))),
        program(executor, trace,
                {.name = form.sorting ? "merge_sort" : "merge",
                 .sources = {embedded::sort_common, embedded::sort_merge_path,
                             device.gpu ? embedded::sort_merge_gpu : embedded::sort_merge_cpu},
                 .types = {{"Key", form.key}, {"Item", form.item}},
                 .constants = {{"GROUP", shape.group},
                               {"ITEMS", shape.items},
                               {"SPLIT_GROUP", split.largest_group},
                               {"VALUES", form.tracks_sources},
                               {"SORTING", form.sorting},
                               {"BY_BITS", form.by_bits}},
                 .max_registers = has_loops(trace) ? 0 : shape.registers,
                 .site = site}),
        splits(allocate(executor, 8 * tiles)),
        contradicted(allocate(executor, 8)) {}

  const DeviceTraits& device;
  TileShape shape;
  std::size_t tiles;
  SplitShape split;
  std::size_t split_groups;
  SkeletonProgram program;
  StorageHandle splits;
  StorageHandle contradicted;
};

}  // namespace

void run_merge(Trace& trace, const Type& key, std::size_t first_count, std::size_t second_count,
               bool tracks_sources, CallSite site) {
  const Executor executor = executor_of(trace);
  const std::size_t n = first_count + second_count;
  if (n == 0) return;
  Merger m(executor, trace, {&key, &key, tracks_sources}, n, site);
  const std::uint64_t token = fresh_token();
  if (m.tiles > 1) {
    m.program.run("merge_split", m.split_groups, m.split.group, n, first_count, *m.splits,
                  *m.contradicted, token, std::uint32_t{m.split.few});
  }
  m.program.moves(streamed_bytes(trace));
  m.program.run("merge_tiles", m.tiles, m.shape.group, n, first_count, *m.splits, *m.contradicted,
                token);
}

void merge_sort(const Executor& executor, Trace& trace, const SortJob& job) {
  const bool has_values = job.values.type != nullptr;
  Merger m(executor, trace,
           {.key = job.keys.type,
            .item = has_values ? job.values.type : job.keys.type,
            .tracks_sources = has_values,
            .sorting = true,
            .by_bits = job.bits != nullptr},
           job.keys.count, job.site);
  const SortArrays arrays(executor, job, m.tiles > 1 || !m.device.gpu);
  // The tiles start on the side from which the last step ends at home.
  const auto steps = static_cast<std::uint32_t>(std::bit_width(m.tiles - 1));
  m.program.moves(pass_bytes(job));
  arrays.run(m.program, "sort_tiles", m.tiles, m.shape.group, steps % 2);
  for (std::uint32_t step = 1; step <= steps; ++step) {
    const std::uint32_t from_spare = (steps - step + 1) % 2;
    const std::uint64_t token = fresh_token();
    const std::size_t width = std::size_t{1} << (step - 1);
    arrays.run(m.program, "merge_split", m.split_groups, m.split.group, from_spare, width,
               *m.splits, *m.contradicted, token, std::uint32_t{m.split.few});
    m.program.moves(pass_bytes(job));
    arrays.run(m.program, "merge_tiles", m.tiles, m.shape.group, from_spare, width, *m.splits,
               *m.contradicted, token);
  }
}

void require_position(const char* algorithm, std::size_t position, std::size_t size) {
  if (position <= size) return;
  throw UsageError(fmt::format("{} was given the position {}, in a range of {} elements.",
                               algorithm, position, size));
}

}  // namespace kiln::detail

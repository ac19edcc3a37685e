// Launches merges and the merge sort.
#include <kiln/algorithms/merge.hpp>

#include <fmt/core.h>

#include <atomic>
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/merge_alone.hpp>
#include <embedded/algorithms/sort/merge_cpu.hpp>
#include <embedded/algorithms/sort/merge_gpu.hpp>
#include <embedded/algorithms/sort/merge_path.hpp>
#include <random>

#include <kiln/core/error.hpp>

#include "algorithms/sort/sorts.hpp"
#include "engine/primitives/primitives.hpp"
#include "runtime/exec/workspace.hpp"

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
  Merger(const Executor& on, Trace& trace, const MergeForm& form, std::size_t n, CallSite site)
      : executor(on),
        device(traits_of(executor)),
        shape(merge_shape(device, {form.key->size, form.tracks_sources ? form.item->size : 0})),
        tiles(divide_up(n, shape.size())),
        split(split_shape(device, shape, tiles)),
        program(executor, trace, skeleton(trace, form, n, site)),
        splits(tiles > 1 && !split.alone ? allocate(executor, 8 * tiles) : nullptr) {}

  [[nodiscard]] Skeleton skeleton(const Trace& trace, const MergeForm& form, std::size_t n,
                                  CallSite site) const {
    Skeleton all = {.name = form.sorting ? "merge_sort" : "merge",
                    .sources = {embedded::sort_common, embedded::sort_merge_path},
                    .types = {{"Key", form.key}, {"Item", form.item}},
                    .constants = {{"GROUP", shape.group},
                                  {"ITEMS", shape.items},
                                  {"SPLIT_GROUP", split.largest_group},
                                  {"WAYS", split.ways},
                                  {"VALUES", form.tracks_sources},
                                  {"SORTING", form.sorting},
                                  {"BY_BITS", form.by_bits}},
                    .max_registers = has_loops(trace) ? 0 : shape.registers,
                    .work = form.sorting ? n * std::bit_width(n) : n,
                    .site = site};
    if (split.ways != 0) {
      add_device_sync(all);
      all.sources.push_back(embedded::sort_merge_alone);
    }
    all.sources.push_back(device.gpu ? embedded::sort_merge_gpu : embedded::sort_merge_cpu);
    return all;
  }

  // Makes all results once. `run(kernel, groups, group, own...)` adds the MERGE_PARAMS.
  template <class Run>
  void pass(std::size_t bytes, const Run& run) {
    if (split.alone) {
      program.moves(bytes);
      return run("merge_alone", tiles, shape.group, workspace(executor, "merge"));
    }
    const std::uint64_t token = fresh_token();
    if (tiles > 1) {
      run("merge_split", divide_up(tiles, std::max<std::size_t>(split.group - 1, 1)), split.group,
          splits, token, std::uint32_t{split.few});
    }
    program.moves(bytes);
    run("merge_tiles", tiles, shape.group, splits, token);
  }

  const Executor& executor;
  const DeviceTraits& device;
  TileShape shape;
  std::size_t tiles;
  SplitShape split;
  SkeletonProgram program;
  StorageHandle splits;
};

}  // namespace

void run_merge(Trace& trace, const Type& key, std::size_t first_count, std::size_t second_count,
               bool tracks_sources, CallSite site) {
  const Executor executor = executor_of(trace);
  const std::size_t n = first_count + second_count;
  if (n == 0) return;
  Merger m(executor, trace, {&key, &key, tracks_sources}, n, site);
  m.pass(streamed_bytes(trace), [&](auto kernel, auto groups, auto group, const auto&... own) {
    m.program.run(kernel, groups, group, n, first_count, own...);
  });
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
    const std::size_t width = std::size_t{1} << (step - 1);
    m.pass(pass_bytes(job), [&](auto kernel, auto groups, auto group, const auto&... own) {
      arrays.run(m.program, kernel, groups, group, from_spare, width, own...);
    });
  }
}

void require_position(const char* algorithm, std::size_t position, std::size_t size) {
  if (position <= size) return;
  throw UsageError(fmt::format("{} was given the position {}, in a range of {} elements.",
                               algorithm, position, size));
}

}  // namespace kiln::detail

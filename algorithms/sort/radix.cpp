// Launches the radix sorts.
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/radix_bucket.hpp>
#include <embedded/algorithms/sort/radix_deal.hpp>
#include <embedded/algorithms/sort/radix_fill.hpp>
#include <embedded/algorithms/sort/radix_look_back.hpp>
#include <embedded/algorithms/sort/radix_passes.hpp>
#include <embedded/algorithms/sort/radix_plan.hpp>
#include <embedded/algorithms/sort/radix_rank.hpp>
#include <embedded/algorithms/sort/radix_tile.hpp>

#include "algorithms/sort/sorts.hpp"

namespace kiln::detail {
namespace {

// The look-back counts in 30 bits.
constexpr std::size_t max_portion_keys = (std::size_t{1} << 30) - 1;

// A CPU sorts up to this many keys by insertion.
constexpr std::size_t cpu_short_run = 24;

// Whether the counts of the keys say all about the result.
bool counts_suffice(const SortJob& job) { return job.plain && job.bits->size == 1; }

// The narrowest type in which the job's keys can be counted.
const Type& count_type(const SortJob& job) {
  return job.keys.count >> 31 == 0 ? type_of<std::uint32_t>() : type_of<std::uint64_t>();
}

SmallVector<NamedType, 8> radix_types(const SortArrays& arrays, const SortJob& job) {
  return {{"Key", arrays.keys.type},
          {"Item", arrays.values.type},
          {"Bits", job.bits},
          {"Count", &count_type(job)}};
}

class GpuRadixSort {
 public:
  GpuRadixSort(const Executor& executor, Trace& trace, const SortJob& job)
      : executor_(executor),
        job_(job),
        arrays_(executor, job, !counts_suffice(job)),
        shape_(gpu_radix_shape(traits_of(executor), pair_bytes(job), job.bits->size)),
        look_back_(traits_of(executor).group_progress),
        tiles_(divide_up(job.keys.count, shape_.tile.size())),
        // Enough of them that none counts to 2^32.
        groups_(std::min(tiles_, std::max(shape_.groups, (job.keys.count >> 31) + 1))),
        row_count_(counts_suffice(job) ? 0 : (look_back_ ? tiles_ : groups_)),
        program_(executor, trace, skeleton()),
        plan_(allocate(executor, job.bits->size * (radix * 16 + 8) + 8)),
        rows_(allocate(executor, row_count_ * radix * (look_back_ ? 4 : count_type(job).size))) {}

  void run() {
    const std::size_t group = shape_.tile.group;
    const Span& keys = job_.keys;
    program_.run("radix_clear", 1, group, *plan_);
    program_.moves(keys.bytes());
    program_.run("radix_histogram", groups_, group, *keys.storage, keys.first, keys.count, *plan_,
                 *rows_, look_back_ ? radix * row_count_ : 0);
    program_.run("radix_route", 1, group, keys.count, *plan_);
    if (counts_suffice(job_)) {
      program_.moves(keys.bytes());
      return program_.run("radix_fill", groups_, group, *keys.storage, keys.first, keys.count,
                          *plan_);
    }
    if (look_back_) {
      sweep();
    } else {
      count_then_scatter();
    }
    if (job_.bits->size > 1) return;
    copy_span(arrays_.spare_keys, keys, job_.site);
    if (arrays_.has_values) copy_span(arrays_.spare_values, job_.values, job_.site);
  }

 private:
  [[nodiscard]] Skeleton skeleton() const {
    Skeleton skeleton = {.name = "radix_sort",
                         .sources = {embedded::sort_common, embedded::sort_radix_plan},
                         .types = radix_types(arrays_, job_),
                         .constants = {{"GROUP", shape_.tile.group},
                                       {"ITEMS", shape_.tile.items},
                                       {"COPIES", shape_.copies},
                                       {"VALUES", arrays_.has_values},
                                       {"PLAIN", job_.plain},
                                       {"INDIRECT", shape_.indirect},
                                       {"LOOK_BACK", look_back_},
                                       {"WINDOW", shape_.window},
                                       {"GUESS", job_.plain && shape_.crowd != 0},
                                       {"CROWD", shape_.crowd},
                                       {"MIRRORED", shape_.mirrored}},
                         .max_registers = shape_.tile.registers,
                         .site = job_.site};
    if (counts_suffice(job_)) {
      skeleton.sources.push_back(embedded::sort_radix_fill);
    } else {
      skeleton.sources.insert(skeleton.sources.end(),
                              {embedded::sort_radix_rank, embedded::sort_radix_look_back,
                               embedded::sort_radix_tile, embedded::sort_radix_passes});
    }
    return skeleton;
  }

  void sweep() {
    const std::size_t portion_tiles = max_portion_keys / shape_.tile.size();
    const StorageHandle carried =
        allocate(executor_, count_type(job_).size * radix * divide_up(tiles_, portion_tiles));
    for (std::uint32_t pass = 0; pass < job_.bits->size; ++pass) {
      program_.moves(pass_bytes(job_));
      std::uint32_t portion = 0;
      for (std::size_t first = 0; first < tiles_; first += portion_tiles, ++portion) {
        arrays_.run(program_, "radix_sweep", std::min(tiles_ - first, portion_tiles),
                    shape_.tile.group, pass, *plan_, *rows_, portion,
                    static_cast<std::uint32_t>(first), *carried);
      }
    }
  }

  void count_then_scatter() {
    const std::size_t group = shape_.tile.group;
    const std::size_t chunk = divide_up(tiles_, groups_) * shape_.tile.size();
    const auto chunks = static_cast<std::uint32_t>(divide_up(job_.keys.count, chunk));
    for (std::uint32_t pass = 0; pass < job_.bits->size; ++pass) {
      program_.moves(job_.keys.bytes());
      arrays_.run(program_, "radix_count", chunks, group, pass, *plan_, chunk, *rows_);
      program_.run("radix_scan", radix, group, pass, *plan_, chunks, *rows_);
      program_.moves(pass_bytes(job_));
      arrays_.run(program_, "radix_scatter", chunks, group, pass, *plan_, chunk, *rows_);
    }
  }

  const Executor& executor_;
  const SortJob& job_;
  SortArrays arrays_;
  GpuRadixShape shape_;
  bool look_back_;
  std::size_t tiles_;
  std::size_t groups_;
  std::size_t row_count_;
  SkeletonProgram program_;
  StorageHandle plan_;  // radix_plan.cl's Plan.
  StorageHandle rows_;  // A number for each digit: of each tile with look-back, else of each group.
};

}  // namespace

void radix_sort_gpu(const Executor& executor, Trace& trace, const SortJob& job) {
  GpuRadixSort(executor, trace, job).run();
}

void radix_sort_cpu(const Executor& executor, Trace& trace, const SortJob& job) {
  const DeviceTraits& device = traits_of(executor);
  const CpuRadixShape shape = cpu_radix_shape(device, pair_bytes(job), job.keys.count);
  const bool dealt = shape.buckets > 1;
  const bool counting = counts_suffice(job);
  const std::size_t buckets = dealt && counting ? radix : shape.buckets;
  const bool few = job.keys.count <= cpu_short_run;
  const SortArrays arrays(executor, job, !few && !(dealt && counting));
  // A program for each stage, since a CPU's driver takes long over kernels that may never run.
  enum class Stage { insert, deal, sort };
  const auto program_for = [&](Stage stage) {
    return SkeletonProgram(
        executor, trace,
        {.name = "radix_sort",
         .sources = {embedded::sort_common, embedded::sort_radix_bucket, embedded::sort_radix_deal},
         .types = radix_types(arrays, job),
         .constants = {{"DEALING", stage == Stage::deal},
                       {"FEW_KEYS", stage == Stage::insert},
                       {"SHORT_RUN", cpu_short_run},
                       {"VALUES", arrays.has_values},
                       {"COUNTING", counting},
                       {"CACHED", shape.cached},
                       {"CELLS", shape.cells},
                       {"MOST_BUCKETS", shape.most_buckets},
                       {"DIGIT_BITS", shape.digit_bits},
                       {"PREFETCH", device.driver == DeviceTraits::Driver::pocl}},
         .site = job.site});
  };
  // Both are built before either runs, so that a failure leaves the keys whole.
  SkeletonProgram sorter = program_for(few ? Stage::insert : Stage::sort);
  // radix_deal.cl's Deal and `counts`.
  const StorageHandle deal = allocate(executor, dealt ? 16 + 2 * shape.cells : 0);
  const StorageHandle counts =
      allocate(executor, count_type(job).size * (shape.chunks + 1) * buckets);
  const auto step = [&](SkeletonProgram& program, std::string_view kernel, std::size_t items,
                        std::size_t traffic) {
    program.moves(traffic);
    arrays.run(program, kernel, items, 1, shape.chunks, buckets, *deal, *counts);
  };
  if (dealt) {
    SkeletonProgram dealer = program_for(Stage::deal);
    step(dealer, "radix_sample", 1, 0);
    step(dealer, "radix_count", shape.chunks, job.keys.bytes());
    step(dealer, "radix_deal", counting ? 1 : shape.chunks, counting ? 0 : pass_bytes(job));
  }
  step(sorter, "radix_buckets", buckets, pass_bytes(job));
}

}  // namespace kiln::detail

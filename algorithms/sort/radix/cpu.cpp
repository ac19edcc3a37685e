// Plans the radix sort of a CPU: a partition into buckets, and a sort of each.
#include <algorithm>
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/radix/cpu.hpp>
#include <embedded/algorithms/sort/radix/cpu_block.hpp>
#include <embedded/algorithms/sort/radix/cpu_bucket.hpp>
#include <embedded/algorithms/sort/radix/cpu_partition.hpp>

#include <kiln/core/struct.hpp>

#include "algorithms/sort/radix/radix.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail {

/// What the sample says of the keys. A `BucketNumber` for each bin follows it in memory.
struct RadixPartition {
  std::uint64_t low;       ///< The bits at which the first bin starts.
  std::uint32_t shift;     ///< A bin is 2^shift wide.
  std::uint32_t unsorted;  ///< Whether any key is below the one before it.
};
KILN_STRUCT(RadixPartition, low, shift, unsorted);

namespace {

using BucketNumber = std::uint16_t;

struct BucketShape {
  std::size_t cached;        // The elements that fit in a core's cache.
  std::size_t most_buckets;  // At any size.
  std::size_t buckets = 1;   // With one, the keys are not partitioned.
  std::size_t chunks = 1;    // The work-items that partition them.
};

BucketShape bucket_shape(const SortJob& job, const DeviceTraits& device,
                         const TuningTable::Sorts::CpuRadix& tuning) {
  const std::size_t n = job.keys.count;
  const PairBytes pair = pair_bytes(job);
  BucketShape shape = {.cached = std::max(tuning.cache_bytes / (pair.key + pair.value), radix),
                       .most_buckets = std::max(tuning.most_buckets, radix)};
  if (n < tuning.partitioned_from) return shape;
  const std::size_t wanted = std::max(tuning.buckets_per_cache * n / shape.cached,
                                      tuning.least_buckets_per_unit * device.compute_units);
  shape.buckets = counts_suffice(job) ? radix : std::min(wanted, shape.most_buckets);
  shape.chunks = std::min(n / tuning.least_chunk, tuning.chunks_per_unit * device.compute_units);
  return shape;
}

// A CPU's driver takes long even over kernels that never run, so each stage is a program.
enum class RadixStage { insertion, partition, buckets };

Skeleton stage_skeleton(RadixStage stage, const SortJob& job, const DeviceTraits& device,
                        const TuningTable::Sorts::CpuRadix& tuning, const BucketShape& shape) {
  Skeleton skeleton = radix_skeleton(job);
  skeleton.types.insert(skeleton.types.end(), {{"Partition", &type_of<RadixPartition>()},
                                               {"BucketNumber", &type_of<BucketNumber>()}});
  skeleton.constants = {{"VALUES", job.values.type != nullptr},
                        {"COUNTING", counts_suffice(job)},
                        {"BLOCK", tuning.block_keys},
                        {"BATCH", tuning.batch_keys}};
  add_prefetch(skeleton, device);
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::sort_common, embedded::sort_radix_cpu_block});
  if (stage == RadixStage::partition) {
    skeleton.sources.push_back(embedded::sort_radix_cpu_partition);
    skeleton.constants.insert(skeleton.constants.end(),
                              {{"BINS", tuning.bins},
                               {"SAMPLES_PER_BUCKET", tuning.samples_per_bucket},
                               {"MOST_BUCKETS", shape.most_buckets}});
  } else {
    skeleton.sources.insert(skeleton.sources.end(),
                            {embedded::sort_radix_cpu_bucket, embedded::sort_radix_cpu});
    skeleton.constants.insert(skeleton.constants.end(),
                              {{"FEW_KEYS", stage == RadixStage::insertion},
                               {"SHORT_RUN", tuning.insertion_keys},
                               {"CACHED", shape.cached},
                               {"DIGIT_BITS", tuning.digit_bits},
                               {"SPARE_BITS", tuning.spare_bits}});
  }
  return skeleton;
}

}  // namespace

Call plan_cpu_radix_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device) {
  const TuningTable::Sorts::CpuRadix tuning = tuning_for(device).sorts.cpu_radix;
  const BucketShape shape = bucket_shape(job, device, tuning);
  const bool few = job.keys.count <= tuning.insertion_keys;
  const bool partitioned = shape.buckets > 1;
  const bool only_counted = partitioned && counts_suffice(job);

  Call call(trace, stage_skeleton(few ? RadixStage::insertion : RadixStage::buckets, job, device,
                                  tuning, shape));
  SortArrays arrays(call, job, !few && !only_counted);
  MemoryId partition;
  MemoryId counts;
  const auto launch = [&](std::size_t skeleton, std::string_view kernel, std::size_t items,
                          std::size_t bytes_moved) {
    Step& step = arrays.launch(kernel, items, 1, shape.chunks, shape.buckets, partition, counts);
    step.skeleton = skeleton;
    step.bytes_moved = bytes_moved;
  };
  if (partitioned) {
    call.skeletons.push_back(stage_skeleton(RadixStage::partition, job, device, tuning, shape));
    partition = call.scratch(sizeof(RadixPartition) + sizeof(BucketNumber) * tuning.bins);
    counts = call.scratch(count_type(job).size * (shape.chunks + 1) * shape.buckets);
    launch(1, "radix_sample", 1, 0);
    launch(1, "radix_count", shape.chunks, job.keys.bytes());
    launch(1, "radix_scatter", only_counted ? 1 : shape.chunks, only_counted ? 0 : pass_bytes(job));
  }
  launch(0, "radix_buckets", shape.buckets, pass_bytes(job));
  return call;
}

}  // namespace kiln::detail

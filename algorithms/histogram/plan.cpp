// Plans a histogram.
#include "algorithms/histogram/plan.hpp"

#include <algorithm>
#include <bit>
#include <embedded/algorithms/histogram/common.hpp>
#include <embedded/algorithms/histogram/cpu.hpp>
#include <embedded/algorithms/histogram/gpu.hpp>

#include "dsl/wide.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// A table's 32-bit counts cannot overflow while it sees no more than about this many samples.
constexpr std::size_t samples_per_table = std::size_t{1} << 31;

// The members of common.cl's `Binning`, which the kernels take one by one.
struct Binning {
  Binning(std::size_t bins, std::uint64_t sample_range) : range(sample_range) {
    if (range == 0) return;
    const bool wide = is_wide(range);
    whole = bins / range;
    const WideQuotient high = divide_wide(bins % range, 0, range);
    fraction_high = wide ? high.quotient : high.rounded_up();
    fraction_low = divide_wide(high.rest, 0, range).rounded_up();
  }

  static bool is_wide(std::uint64_t range) { return range > std::uint64_t{1} << 32; }

  std::uint64_t range;
  std::uint64_t whole = 0, fraction_high = 0, fraction_low = 0;
};

template <class... Rest>
void add_count(Call& call, const HistogramJob& job, std::size_t groups, std::size_t group,
               const Rest&... rest) {
  const Binning binning(job.bins, job.range);
  Step& step = call.launch("histogram_count", groups, group, job.n, job.bins, binning.range,
                           binning.whole, binning.fraction_high, binning.fraction_low, rest...);
  step.bytes_moved = streamed_bytes(call.trace);
}

void count_on_cpu(Call& call, const HistogramJob& job, const DeviceTraits& device) {
  const TuningTable::Histogram tuning = tuning_for(device).histogram;
  const std::size_t copies = job.bins <= tuning.most_copied_bins ? tuning.copies : 1;
  const std::size_t stride = round_up(job.bins + 1, tuning.table_alignment);
  const std::size_t least =
      std::max(has_loops(call.trace) ? 1 : tuning.least_chunk, copies * stride);
  const std::size_t items =
      std::max(std::min(job.n / least, device.compute_units), job.n / samples_per_table + 1);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.sources.push_back(embedded::histogram_cpu);
  skeleton.constants.push_back({"COPIES", copies});
  const MemoryId tables = call.scratch(4 * items * copies * stride);
  add_count(call, job, items, 1, tables, stride, divide_up(job.n, items));
  call.launch("histogram_store", divide_up(job.bins, least), 1, job.bins, least, tables, stride,
              items * copies);
}

void count_on_gpu(Call& call, const HistogramJob& job, const DeviceTraits& device) {
  const TuningTable::Histogram tuning = tuning_for(device).histogram;
  Skeleton& skeleton = call.skeletons.front();
  const std::size_t group = group_for(device, tuning.group);
  const std::size_t rows =
      has_loops(call.trace)
          ? 1
          : divide_up(tuning.loads_in_flight * 4, std::max<std::size_t>(skeleton.pack, 4));
  // Few sizes, so that few programs are built.
  const std::size_t most_words = (device.local_memory_bytes - 64) / 4;
  const std::size_t shared_words = std::min(tile_memory(device) / 4, most_words);
  std::size_t words = std::min(tuning.local_words, shared_words);
  const bool bytes = job.element.size == 1 && words > 256;
  const std::size_t slots = bytes ? 256 : job.bins;
  if (slots >= words)
    words = slots < shared_words ? shared_words : slots < most_words ? most_words : 0;
  const std::size_t copies = std::clamp<std::size_t>(words / (slots + 1), 1, tuning.copies);
  const Word32 copy_bits(std::bit_width(copies) - 1);
  const std::size_t table_count = job.n / samples_per_table + 1;
  const std::size_t wanted = std::min(job.n / (group * rows * skeleton.pack) + 1,
                                      device.compute_units * tuning.groups_per_unit);
  const std::size_t groups = round_up(wanted, table_count);

  add_device_sync(skeleton);
  skeleton.sources.push_back(embedded::histogram_gpu);
  skeleton.constants.insert(skeleton.constants.end(), {{"GROUP", group},
                                                       {"ROWS", rows},
                                                       {"LOCAL_WORDS", words},
                                                       {"BYTES", bytes},
                                                       {"ONE_LAUNCH", device.device_fence}});
  if (device.device_fence && table_count == 1 && job.bins < workspace_bytes / 4) {
    return add_count(call, job, groups, group, call.workspace("histogram"), table_count, copy_bits,
                     Word32(1));
  }
  const std::size_t entries = table_count * job.bins;
  const MemoryId tables = call.scratch(4 * entries);
  call.launch("histogram_clear", divide_up(entries, group), group, tables, entries);
  add_count(call, job, groups, group, tables, table_count, copy_bits, Word32(0));
  call.launch("histogram_store", divide_up(job.bins, group), group, job.bins, std::size_t{1},
              tables, job.bins, table_count);
}

}  // namespace

Call plan_histogram(const Trace& trace, const HistogramJob& job, const DeviceTraits& device) {
  const bool scaled = job.range != job.bins;
  Call call(trace,
            {.name = "histogram",
             .sources = {embedded::histogram_common},
             .hooks = {{"load", DeclaredHook::packed},
                       {"sample", DeclaredHook::packed_if(!device.gpu)},
                       "store"},
             .types = {{"Element", &job.element}},
             .constants = {{"SCALED", scaled}, {"WIDE", scaled && Binning::is_wide(job.range)}},
             .pack = pack_for(trace, device),
             // The counts are stored only after all is read.
             .may_overlap = true,
             .work = job.n,
             .site = job.site});
  (device.gpu ? count_on_gpu : count_on_cpu)(call, job, device);
  return call;
}

}  // namespace kiln::detail

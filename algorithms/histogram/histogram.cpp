// Launches a histogram.
#include <kiln/algorithms/histogram.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <embedded/algorithms/histogram/cpu.hpp>
#include <embedded/algorithms/histogram/gpu.hpp>
#include <embedded/algorithms/histogram/tables.hpp>

#include <kiln/core/error.hpp>

#include "algorithms/sweep/tuning.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// A table's 32-bit counts cannot overflow while it sees no more than about this many samples.
constexpr std::size_t samples_per_table = std::size_t{1} << 31;

// The parameters that tables.cl calls BINNING.
struct Binning {
  Binning(std::size_t bins, std::uint64_t sample_range)
      : range(sample_range), wide(range > std::uint64_t{1} << 32) {
    if (range == 0) return;
    __extension__ using Wide = unsigned __int128;
    whole = bins / range;
    const Wide shifted = Wide{bins % range} << 64;
    const Wide rest = shifted % range;
    fraction_high = static_cast<std::uint64_t>(shifted / range) + (!wide && rest != 0 ? 1 : 0);
    fraction_low = static_cast<std::uint64_t>(((rest << 64) + range - 1) / range);
  }

  std::uint64_t range;
  bool wide;
  std::uint64_t whole = 0, fraction_high = 0, fraction_low = 0;
};

// One call, on its way to either form.
struct Tally {
  const Executor& executor;
  Trace& trace;
  const Type& element;
  std::size_t n, bins;
  Binning binning;
  Skeleton skeleton;

  template <class... Rest>
  void count(SkeletonProgram& program, std::size_t groups, std::size_t group, Rest&&... rest) {
    program.moves(streamed_bytes(trace));
    program.run("histogram_count", groups, group, n, bins, binning.range, binning.whole,
                binning.fraction_high, binning.fraction_low, rest...);
  }
};

void tally_on_cpu(Tally& job, const DeviceTraits& device) {
  const std::size_t copies = job.bins <= histogram_cpu_copied_bins ? histogram_cpu_copies : 1;
  // Tables do not share a cache line.
  const std::size_t stride = divide_up(job.bins + 1, 16) * 16;
  const std::size_t least =
      std::max(has_loops(job.trace) ? 1 : sweep_least_cpu_chunk, copies * stride);
  const std::size_t items =
      std::max(std::min(job.n / least, device.compute_units), job.n / samples_per_table + 1);
  job.skeleton.sources.push_back(embedded::histogram_cpu);
  job.skeleton.constants.push_back({"COPIES", copies});
  SkeletonProgram program(job.executor, job.trace, job.skeleton);
  const StorageHandle tables = allocate(job.executor, 4 * items * copies * stride);
  job.count(program, items, 1, *tables, stride, divide_up(job.n, items));
  program.run("histogram_store", divide_up(job.bins, least), 1, job.bins, least, *tables, stride,
              items * copies);
}

void tally_on_gpu(Tally& job, const DeviceTraits& device) {
  const HistogramTuning& tuning = histogram_tuning;
  const std::size_t group = group_for(device, tuning.group);
  const std::size_t rows =
      has_loops(job.trace)
          ? 1
          : divide_up(tuning.rows * 4, std::max<std::size_t>(job.skeleton.pack, 4));
  // Few sizes, so that few programs are built.
  const std::size_t most_words = (device.local_memory_bytes - 64) / 4;
  std::size_t words = std::min(tuning.local_words, most_words);
  const bool bytes = job.element.size == 1 && words > 256;
  const std::size_t slots = bytes ? 256 : job.bins;
  if (slots >= words) words = slots < most_words ? most_words : 0;
  const std::size_t copies = std::clamp<std::size_t>(words / (slots + 1), 1, tuning.copies);
  const auto copy_bits = static_cast<std::uint32_t>(std::bit_width(copies) - 1);
  const std::size_t table_count = job.n / samples_per_table + 1;
  const std::size_t wanted = std::min(job.n / (group * rows * job.skeleton.pack) + 1,
                                      device.compute_units * tuning.groups_per_unit);
  const std::size_t groups = divide_up(wanted, table_count) * table_count;

  add_device_sync(job.skeleton);
  job.skeleton.sources.push_back(embedded::histogram_gpu);
  job.skeleton.constants.insert(job.skeleton.constants.end(),
                                {{"GROUP", group},
                                 {"ROWS", rows},
                                 {"LOCAL_WORDS", words},
                                 {"BYTES", bytes},
                                 {"ONE_LAUNCH", device.device_fence}});
  SkeletonProgram program(job.executor, job.trace, job.skeleton);
  if (device.device_fence && table_count == 1 && job.bins < workspace_bytes / 4) {
    return job.count(program, groups, group, workspace(job.executor, "histogram"), table_count,
                     copy_bits, std::uint32_t{1});
  }
  const std::size_t entries = table_count * job.bins;
  const StorageHandle tables = allocate(job.executor, 4 * entries);
  program.run("histogram_clear", divide_up(entries, group), group, *tables, entries);
  job.count(program, groups, group, *tables, table_count, copy_bits, std::uint32_t{0});
  program.run("histogram_store", divide_up(job.bins, group), group, job.bins, std::size_t{1},
              *tables, job.bins, table_count);
}

}  // namespace

void run_histogram(Trace& trace, const Type& element, std::size_t n, std::size_t bins,
                   std::uint64_t range, CallSite site) {
  const Executor executor = executor_of(trace);
  if (bins == 0) return;
  const DeviceTraits& device = traits_of(executor);
  const Binning binning(bins, range);
  const bool scaled = range != bins;
  Tally job = {executor,
               trace,
               element,
               n,
               bins,
               binning,
               {.name = "histogram",
                .sources = {embedded::histogram_tables},
                .types = {{"Element", &element}},
                .constants = {{"SCALED", scaled}, {"WIDE", scaled && binning.wide}},
                .pack = pack_for(trace, device),
                // The counts are stored only after all is read.
                .may_overlap = true,
                .work = n,
                .site = site}};
  if (device.gpu) return tally_on_gpu(job, device);
  tally_on_cpu(job, device);
}

void refuse_bounds(long double low, long double high) {
  throw UsageError(fmt::format(
      "histogram_even cannot cut [{}, {}) into bins. It needs low < high, with a width "
      "and a number of bins per unit that are finite in the samples' type. For integers "
      "the width must be below 2^64.",
      low, high));
}

}  // namespace kiln::detail

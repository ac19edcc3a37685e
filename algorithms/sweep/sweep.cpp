// Assembles a sweep's skeleton, and lays out its launches.
#include "algorithms/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <embedded/algorithms/sweep/chunks.hpp>
#include <embedded/algorithms/sweep/common.hpp>
#include <embedded/algorithms/sweep/gpu_look_back.hpp>
#include <embedded/algorithms/sweep/gpu_status.hpp>
#include <embedded/algorithms/sweep/gpu_store.hpp>
#include <embedded/algorithms/sweep/gpu_taking_over.hpp>
#include <embedded/algorithms/sweep/gpu_tile.hpp>
#include <embedded/algorithms/sweep/gpu_waiting.hpp>
#include <optional>
#include <vector>

#include <kiln/core/error.hpp>

#include "engine/chunks.hpp"
#include "engine/overlap.hpp"
#include "engine/submit.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// The ticket has a cache line to itself. The rest of a workspace is two halves: see
// gpu_waiting.cl.
constexpr std::size_t ticket_words = 16;
constexpr std::size_t half_words = (workspace_bytes / 8 - ticket_words) / 2;

constexpr Operator carry_operator("Carry", "CARRY_COMBINE(a, b)");
constexpr Operator partial_operator("Partial", "PARTIAL_COMBINE(a, b)");

DeviceTraits as_one_core(DeviceTraits device) {
  device.gpu = false;
  device.lanes = device.compute_units = 1;
  return device;
}

// What the hooks read of buffers for each element.
std::size_t input_bytes_of(const Trace& trace) {
  std::size_t bytes = 0;
  for (const Resource& r : trace.recording().resources) {
    if (r.space == Resource::Space::global && r.read && !r.irregular) bytes += r.type->size;
  }
  return bytes;
}

// Whether the kernel may write to memory that it also reads, rather than to read from a copy.
bool may_overwrite_input(const Trace& trace, const Skeleton& skeleton) {
  const auto& resources = trace.recording().resources;
  return std::ranges::any_of(resources, [&](const Resource& input) {
    const auto overwrites = [&](const Resource& output) {
      return output.written && output.space == Resource::Space::global &&
             output.owner == input.owner && share_bytes(span_of(input), span_of(output));
    };
    return input.read &&
           (input.written || (skeleton.in_place && std::ranges::any_of(resources, overwrites)));
  });
}

void add_look_back(Skeleton& skeleton, const SweepShape& shape, const SweepNeeds& needs,
                   const TuningTable::Sweep& tuning, const DeviceTraits& device) {
  add_warps(skeleton);
  add_device_sync(skeleton);
  add_compiler_hints(skeleton, device);
  const bool waits = shape.form == SweepForm::waiting;
  if (waits) {
    add_prefetch(skeleton, device);
    add_mailbox(skeleton);
    skeleton.macros.inputs = true;
  }
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::sweep_gpu_status, embedded::sweep_gpu_look_back});
  skeleton.constants.insert(skeleton.constants.end(),
                            {{"BATCH", shape.batch()},
                             {"NEAR", shape.near_batches},
                             {"STATUS_WORDS", needs.status_words(shape.form)},
                             {"TAKES_OVER", !waits},
                             {"MOST_PEEKS", tuning.most_peeks},
                             {"MOST_POLLS", tuning.most_polls},
                             {"STALLS", device.stalls_groups},
                             {"TICKET_WORDS", ticket_words},
                             {"HALF_WORDS", half_words},
                             {"PAUSE_NS", tuning.pause_ns},
                             {"FEW_REGISTERS", shape.max_registers != 0}});
}

void assemble(Skeleton& skeleton, const SweepKind& kind, const SweepShape& shape,
              const TuningTable::Sweep& tuning, const DeviceTraits& device) {
  const SweepNeeds& needs = kind.needs;
  const bool single_pass = shape.single_pass();
  auto& sources = skeleton.sources;
  add_cascade(skeleton, needs.sums, shape.cascade, carry_operator);
  if (single_pass) add_look_back(skeleton, shape, needs, tuning, device);
  sources.push_back(embedded::sweep_common);
  if (device.gpu) {
    add_collectives(skeleton, partial_operator);
    sources.push_back(embedded::sweep_gpu_tile);
    if (needs.staged_bytes == 0) sources.push_back(embedded::sweep_gpu_store);
    skeleton.constants.insert(skeleton.constants.end(), {{"PACK_SLOTS", shape.pack_slots()},
                                                         {"TRANSPOSED", shape.transposed()}});
  }
  sources.push_back(device.gpu ? kind.gpu_tile : kind.cpu_tile);
  sources.push_back(!single_pass                       ? embedded::sweep_chunks
                    : shape.form == SweepForm::waiting ? embedded::sweep_gpu_waiting
                                                       : embedded::sweep_gpu_taking_over);
  if (needs.counted) skeleton.types.push_back({"TileCount", &needs.tile_count()});
  skeleton.constants.insert(skeleton.constants.end(), {{"GROUP", shape.group},
                                                       {"ROWS", shape.rows},
                                                       {"GPU", device.gpu},
                                                       {"SINGLE_PASS", single_pass},
                                                       {"COUNTED", needs.counted}});
  skeleton.pack = shape.pack;
  skeleton.max_registers = shape.max_registers;
}

}  // namespace

void SweepCall::cut_into_tiles(const SweepShape& shape, const SweepNeeds& needs, bool in_place,
                               const TuningTable::Sweep& tuning) {
  const std::size_t tiles = divide_up(n_, shape.tile());
  const std::size_t batches = tiles / shape.batch();
  const std::size_t entries = tiles + batches + batches / shape.batch() * shape.cascade.levels;
  const bool waits = shape.form == SweepForm::waiting;
  const std::size_t words = divide_up(entries * needs.status_words(shape.form), waits ? 1 : 2);
  const bool in_workspace = waits && words <= half_words;

  const std::size_t input_bytes = input_bytes_of(trace);
  const std::size_t prefetch_bytes = (tuning.*needs.tuning).prefetch_bytes;
  const bool prefetches = prefetch_bytes != 0 && input_bytes != 0 &&
                          streamed_bytes(trace) >= tuning.least_prefetched_bytes;
  if (needs.counted) totals_ = scratch(sizeof(std::uint64_t));
  once_ = {.form = shape.form,
           .tiles = tiles,
           .batch_entries = tiles,
           .prefix_entries = tiles + batches,
           .entries = entries,
           .status = in_workspace ? workspace("sweep") : scratch(8 * (ticket_words + words)),
           // A lone tile reads no status.
           .cleared_words = in_workspace || (!waits && tiles == 1) ? 0 : ticket_words + words,
           .ahead = prefetches ? prefetch_bytes / input_bytes : n_,
           .in_place = in_place};
}

// The cut depends on the size and the device alone, so float results repeat.
void SweepCall::cut_into_chunks(const SweepShape& shape, const TuningTable::Sweep& tuning,
                                const DeviceTraits& device) {
  // The first chunk needs no total and the last gives none, so each launch has one chunk fewer.
  std::size_t most = device.compute_units * tuning.chunks_per_unit + 1;
  if (!device.gpu && !has_loops(trace)) most = std::min(most, n_ / tuning.least_chunk);
  chunk_size_ = divide_up(divide_up(n_, shape.tile()), most < 3 ? 1 : most) * shape.tile();
  chunks_ = divide_up(n_, chunk_size_);
  totals_ = scratch((1 + chunks_) * carry_bytes_);
}

void SweepCall::add_single_pass(bool write) {
  if (const std::size_t words = once_.cleared_words; words != 0) {
    launch("sweep_clear", divide_up(words, group_), group_, once_.status, words);
  }
  const Word32 batch_entries(once_.batch_entries), prefix_entries(once_.prefix_entries);
  if (once_.form == SweepForm::taking_over) {
    launch("sweep_once", once_.tiles, group_, n_, Word32(write), once_.status, batch_entries,
           prefix_entries, Word32(once_.entries), totals_);
    return;
  }
  launch("sweep_once", once_.tiles, group_, n_, once_.ahead, Word32(write), Word32(once_.in_place),
         once_.status, batch_entries, prefix_entries, Word32(once_.entries), totals_,
         Posted{.memory = totals_, .bytes = sizeof(std::uint64_t), .awaits_kernel = write});
}

void SweepCall::add_chunks(std::size_t first, std::size_t last, std::size_t writers,
                           std::size_t reporters) {
  launch("sweep_chunks", last - first, group_, n_, chunk_size_, first, writers, reporters, totals_);
}

void SweepCall::add_steps(bool write) {
  if (chunks_ == 0) {
    add_single_pass(write);
  } else if (!write) {
    add_chunks(0, chunks_, 0, 0);
  } else if (counts_only || chunks_ == 1) {  // Every total that a chunk needs is there.
    add_chunks(0, chunks_, chunks_, chunks_);
  } else {
    add_chunks(0, chunks_ - 1, 1, 0);
    add_chunks(1, chunks_, chunks_, chunks_);
  }
  if (write) steps.back().bytes_moved = streamed_bytes(trace);
  counts_only = !write;
}

std::size_t SweepCall::read_count() const {
  std::uint64_t total = 0;
  if (chunks_ == 0 || !counts_only) {
    read_bytes(storage(totals_), 0, &total, sizeof total);
    return total;
  }
  std::vector<std::byte> carries(chunks_ * carry_bytes_);
  read_bytes(storage(totals_), carry_bytes_, carries.data(), carries.size());
  for (std::size_t at = 0; at < carries.size(); at += carry_bytes_) {
    std::uint64_t part = 0;
    std::memcpy(&part, &carries[at], sizeof part);
    total += part;
  }
  return total;
}

SweepCall plan_sweep(const Trace& trace, std::size_t n, SweepKind&& kind,
                     const DeviceTraits& device) {
  const auto one_core = kind.serial ? std::optional(as_one_core(device)) : std::nullopt;
  const DeviceTraits& used = one_core ? *one_core : device;
  const TuningTable::Sweep tuning = tuning_for(used).sweep;
  const bool in_place = used.gpu && may_overwrite_input(trace, kind.skeleton);
  const SweepShape shape = sweep_shape(trace, kind.needs, in_place, tuning, used);

  SweepCall call(trace, std::move(kind.skeleton));
  Skeleton& skeleton = call.skeletons.front();
  assemble(skeleton, kind, shape, tuning, used);
  skeleton.work = n;
  skeleton.sizes = {{Size::elements, n}};
  call.n_ = n;
  call.group_ = shape.group;
  call.carry_bytes_ = kind.needs.carry_bytes();
  if (shape.single_pass()) {
    call.cut_into_tiles(shape, kind.needs, in_place, tuning);
  } else {
    call.cut_into_chunks(shape, tuning, used);
  }
  call.add_steps(!kind.counts_first);
  return call;
}

std::size_t submit_counted(const Executor& executor,
                           FunctionRef<SweepCall(const DeviceTraits&)> plan,
                           FunctionRef<void(std::size_t)> check) {
  std::size_t count = 0;
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    SweepCall call = plan(device);
    submit(executor, call);
    count = call.read_count();
    if (!call.counts_only) return;
    check(count);
    call.add_writes();
    submit(executor, call);
  });
  return count;
}

void require_room(const char* algorithm, std::size_t count, std::size_t room) {
  if (count <= room) return;
  throw UsageError(
      fmt::format("{} has {} elements for an output of {}, and wrote none. Make the output larger: "
                  "the input's size is always enough.",
                  algorithm, count, room));
}

}  // namespace kiln::detail

// The choices that kiln-tune measures on a user's device, and the file that keeps them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include <kiln/ocl/device.hpp>

// X(knob, the work that it affects, whether it is a GPU's or a CPU's, its candidates...)
// Every candidate must give right results on every device, cut down to the device's limits.
// clang-format off
#define KILN_KNOBS(X) \
  X(lanes, transform, false, 1, 4, 8, 16) \
  X(transform_group, transform, true, 64, 128, 256, 512) \
  X(sort_group, sort, true, 128, 256, 384, 512) \
  X(sort_items, sort, true, 12, 20, 28, 36) \
  X(sort_buckets, sort, false, 256, 512, 1024, 2048) \
  X(merge_items, merge, true, 7, 11, 15, 17) \
  X(reduce_group, reduce, true, 128, 256, 512, 1024) \
  X(reduce_groups_per_unit, reduce, true, 2, 4, 8, 16) \
  X(reduce_unroll, reduce, true, 1, 2, 4, 8) \
  X(scan_group, scan, true, 64, 128, 256, 512) \
  X(scan_registers, scan, true, 16, 24, 32, 64) \
  X(compaction_group, compaction, true, 64, 128, 256, 512) \
  X(compaction_registers, compaction, true, 16, 32, 48, 64)
// clang-format on

namespace kiln::detail {

enum class Knob : std::uint8_t {
#define KILN_X(knob, ...) knob,
  KILN_KNOBS(KILN_X)
#undef KILN_X
};

struct KnobInfo {
  std::string_view name;
  std::string_view work;
  bool gpu;
  std::array<std::size_t, 4> candidates;
};

inline constexpr KnobInfo knobs[] = {
#define KILN_X(knob, work, gpu, ...) {#knob, #work, gpu, {__VA_ARGS__}},
    KILN_KNOBS(KILN_X)
#undef KILN_X
};

/// By knob, the measured choice, or zero for the default.
struct Tuning {
  [[nodiscard]] std::size_t value(Knob knob, std::size_t otherwise) const {
    const std::size_t choice = choices[static_cast<std::size_t>(knob)];
    return choice != 0 ? choice : otherwise;
  }

  std::array<std::size_t, std::size(knobs)> choices = {};
};

/// Where the choices for this device and driver are kept, below the cache's folder.
std::filesystem::path tuning_path(const std::filesystem::path& cache_dir,
                                  const ocl::Device& device);

/// Never fails: what is missing, damaged or no candidate stays at its default.
Tuning load_tuning(const std::filesystem::path& file);

/// Replaces the file atomically. Throws `UsageError` if it cannot.
void save_tuning(const std::filesystem::path& file, const Tuning& tuning,
                 const ocl::Device& device);

}  // namespace kiln::detail

// What a skeleton holds, and what its planner reads off a trace.
#include "engine/skeleton.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {
namespace {

// A lane's share of the registers of one item on a GPU.
constexpr std::size_t max_pack_bytes = 64;

bool is_streamed(const Resource& r) {
  return r.space == Resource::Space::global && !r.irregular && (r.read || r.written);
}

std::size_t value_among(std::span<const NamedConstant> constants, std::string_view name) {
  const auto found = std::ranges::find(constants, name, &NamedConstant::name);
  return found != constants.end() ? found->value : 0;
}

}  // namespace

std::size_t Skeleton::constant(std::string_view macro) const {
  return value_among({constants.data(), constants.size()}, macro);
}

void Skeleton::define(const NamedConstant& constant) {
  const auto known = std::ranges::find(constants, constant.name, &NamedConstant::name);
  if (known == constants.end()) return constants.push_back(constant);
  *known = constant;
}

std::size_t SkeletonForm::constant(std::string_view macro) const {
  return value_among(constants, macro);
}

std::size_t streamed_bytes(const Trace& trace) {
  std::size_t bytes = 0;
  for (const Resource& r : trace.recording().resources) {
    if (is_streamed(r)) bytes += r.count * r.type->size;
  }
  return bytes;
}

std::size_t pack_for(const Trace& trace, const DeviceTraits& device, std::size_t value_size) {
  if (!device.gpu) return device.lanes;
  if (has_loops(trace)) return 1;
  std::size_t lanes = 1;
  for (const Resource& r : trace.recording().resources) {
    if (!is_streamed(r)) continue;
    lanes = std::max(lanes, std::size_t{16} >> std::countr_zero(r.type->size | 16));
    value_size = std::max(value_size, r.type->size);
  }
  return std::min(lanes, std::bit_floor(std::max<std::size_t>(max_pack_bytes / value_size, 1)));
}

}  // namespace kiln::detail

// Finds inputs that overlap outputs, and copies those that must be.
#include "engine/overlap.hpp"

#include <algorithm>

namespace kiln::detail {
namespace {

std::size_t begin_of(const Resource& r) { return r.first * r.type->size; }
std::size_t end_of(const Resource& r) { return (r.first + r.count) * r.type->size; }

bool overlap(const Resource& a, const Resource& b) {
  return a.owner == b.owner && a.owner && begin_of(a) < end_of(b) && begin_of(b) < end_of(a);
}

// Each element is then read only by the item that overwrites it.
bool in_step(const Resource& a, const Resource& b) {
  return !a.irregular && !b.irregular && begin_of(a) == begin_of(b) && a.type->size == b.type->size;
}

}  // namespace

bool share_bytes(const Span& a, const Span& b) {
  return a.storage && a.storage == b.storage && a.byte_offset() < b.byte_offset() + b.bytes() &&
         b.byte_offset() < a.byte_offset() + a.bytes();
}

Span span_of(const Resource& resource) {
  return {std::static_pointer_cast<Storage>(resource.owner), resource.first, resource.count,
          resource.type};
}

void resolve_overlap(Recording& recording, const Skeleton& skeleton) {
  for (Resource& resource : recording.resources) {
    resource.changes = resource.written;
    if (resource.written || !resource.read || resource.space != Resource::Space::global) continue;
    bool too_early = false;
    for (const Resource& other : recording.resources) {
      if (!other.written || !overlap(resource, other)) continue;
      resource.changes = true;
      // An output's indices are read between its stores, or in another hook than those.
      const bool loses_indices = resource.locates && other.output;
      const bool loses_input =
          !skeleton.may_overlap && !(skeleton.in_place && in_step(resource, other));
      too_early = too_early || loses_indices || loses_input;
      if (in_step(resource, other) && resource.type == other.type) {
        resource.same_as = static_cast<std::int16_t>(&other - recording.resources.data());
      }
    }
    if (!too_early) continue;
    const Span original = span_of(resource);
    const Span copy = allocate_span(executor_of(original), *resource.type, resource.count);
    copy_span(original, copy, skeleton.site);
    resource.owner = copy.storage;
    resource.first = 0;
    resource.changes = false;
    resource.same_as = -1;
  }
  for (Resource& resource : recording.resources) {
    resource.aliased =
        resource.written && resource.space == Resource::Space::global &&
        std::ranges::any_of(recording.resources, [&](const Resource& other) {
          return &other != &resource && (other.read || other.written) && overlap(resource, other);
        });
  }
}

}  // namespace kiln::detail

// Keeps the rule that an algorithm acts as if it read all its input first.
#pragma once

#include "dsl/recording.hpp"
#include "engine/skeleton.hpp"

namespace kiln::detail {

/// Redirects each input that the skeleton could overwrite too early to a copy, and marks the
/// resources that still change while it runs.
void resolve_overlap(Recording& recording, const Skeleton& skeleton);

bool share_bytes(const Span& a, const Span& b);

/// The elements of a global resource.
Span span_of(const Resource& resource);

/// That of a global resource. It is null if the buffer was moved from.
inline Storage* storage_of(const Resource& resource) {
  return static_cast<Storage*>(resource.owner.get());
}

}  // namespace kiln::detail

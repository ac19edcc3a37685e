// Notes calls, and decides which contents of their buffers to keep.
#include "algorithms/gradient/tape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::gradient {
namespace {

// So many versions of the largest size, or else so many bytes, are kept before any is left to be
// computed again.
constexpr std::size_t free_versions = 16;
constexpr std::size_t least_free_bytes = std::size_t{1} << 20;

}  // namespace

void Origin::refuse(std::string_view message) const {
  if (site.file != nullptr)
    throw UsageError(fmt::format("{}:{}: {}", site.file, site.line, message));
  if (latest.file == nullptr) throw UsageError(std::string(message));
  throw UsageError(fmt::format("At or after {}:{}: {}", latest.file, latest.line, message));
}

Tape::Tracked* Tape::find(Storage& storage) const {
  const auto known = by_storage_.find(&storage.whole());
  return known != by_storage_.end() ? known->second : nullptr;
}

// No other storage can get its address, since the weak pointer keeps the place where it lay.
Tape::Tracked& Tape::track(Storage& storage) {
  if (Tracked* const known = find(storage)) return *known;
  Tracked& buffer = buffers_.emplace_back(
      Tracked{storage.weak_from_this(), storage.reach, {storage.executor(), spare_}});
  buffer.present = &versions_.emplace_back(Version{&buffer});
  buffer.present->blank = storage.is_blank();
  return *(by_storage_[&storage] = &buffer);
}

void Tape::differentiate_by(const Span& span) {
  if (span.count == 0) return;
  Tracked& buffer = track(*span.storage);
  buffer.type = span.type;
  buffer.present->flow = Flow::slopes;
}

Flow Tape::flow_of(Storage& storage) const {
  const Tracked* const buffer = find(storage);
  return buffer != nullptr ? buffer->present->flow : Flow::none;
}

const Type* Tape::type_of(Storage& storage) const {
  const Tracked* const buffer = find(storage);
  return buffer != nullptr ? buffer->type : nullptr;
}

std::size_t Tape::age_of(Storage& storage) const {
  const Tracked* const buffer = find(storage);
  return buffer != nullptr ? buffer->present->age : 0;
}

// Keeping a version costs nothing until its storage is overwritten or given up.
void Tape::note_use(Version& version, Storage& storage, bool needed) {
  if (version.kept) return;
  const std::size_t bytes = version.buffer->bytes;
  if (!version.computable || version.segment != segment_) {
    version.kept = share(storage);
    in_checkpoints_ += version.computable ? bytes : 0;
  } else if (needed && !std::exchange(version.weighed, true)) {
    largest_ = std::max(largest_, bytes);
    const bool is_free =
        kept_freely_ + bytes <= std::max(free_versions * largest_, least_free_bytes);
    if (is_free) version.kept = share(storage);
    (is_free ? kept_freely_ : in_segment_) += bytes;
  }
}

StorageHandle Tape::copy_of(const Tracked& buffer, const StorageHandle& storage, CallSite site) {
  const bool typed = buffer.type != nullptr && buffer.bytes % buffer.type->size == 0;
  const Type& type = typed ? *buffer.type : scalar_type(Kind::u8);
  const Span all = {storage, 0, buffer.bytes / type.size, &type};
  return detail::copy_of(AnyRange(all), storage->executor(), site).storage;
}

void Tape::add(std::unique_ptr<const Operation> operation, std::span<const Touch> touches,
               CallSite site) {
  if (in_segment_ >= std::max({in_checkpoints_, kept_freely_ / 2, std::size_t{1}})) {
    ++segment_;
    in_segment_ = 0;
  }
  const bool computable = operation->can_run_again();
  std::vector<Access> accesses;
  for (const Touch& touch : touches) {
    Tracked& buffer = track(*touch.storage);
    if (touch.type != nullptr) buffer.type = touch.type;
    Version& before = *buffer.present;
    const bool partial = touch.writes == Touch::Writes::part;
    if (computable && (touch.read || (partial && !before.blank)))
      note_use(before, *touch.storage, touch.needed);
    accesses.push_back({&before, nullptr, touch.type, touch.read, touch.needed, partial});
    if (touch.writes == Touch::Writes::nothing) continue;
    if (before.kept) before.kept = copy_of(buffer, before.kept, site);
    const Flow flow = partial ? before.flow | touch.given : touch.given;
    accesses.back().after = buffer.present =
        &versions_.emplace_back(Version{&buffer, entries_.size() + 1, segment_, flow, computable});
  }
  entries_.push_back({std::move(operation), std::move(accesses), Origin(site), segment_});
}

}  // namespace kiln::detail::gradient

// Looks programs up by key, and evicts them.
#include "runtime/exec/program_cache.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL  // So that users of a static Kiln need not link xxHash.
#include <xxhash.h>

#include "runtime/exec/built_program.hpp"
#include "runtime/exec/executor_state.hpp"

namespace kiln::detail {

std::size_t ProgramCache::Entry::bytes() const {
  return key.size() + source_text(*found.program).size();
}

std::size_t ProgramCache::Hash::operator()(std::string_view key) const {
  return XXH3_64bits(key.data(), key.size());
}

CachedProgram ProgramCache::find(std::string_view key) {
  const std::lock_guard lock(mutex_);
  const auto it = by_key_.find(key);
  if (it == by_key_.end()) return {};
  entries_.splice(entries_.begin(), entries_, it->second);
  return it->second->found;
}

std::shared_ptr<BuiltProgram> ProgramCache::program_for(ProgramSource source) {
  auto fresh = std::make_shared<BuiltProgram>(std::move(source));
  const std::lock_guard lock(mutex_);
  std::erase_if(by_source_, [](const auto& pair) { return pair.second.expired(); });
  std::weak_ptr<BuiltProgram>& slot = by_source_[fresh->digest()];
  if (auto known = slot.lock()) return known;
  slot = fresh;
  return fresh;
}

CachedProgram ProgramCache::insert(std::string_view key, CachedProgram found) {
  // Declared before the lock, so that the driver frees programs outside it.
  std::list<Entry> outside;
  outside.push_back({std::string(key), std::move(found)});

  const std::lock_guard lock(mutex_);
  const auto [it, added] = by_key_.emplace(outside.front().key, outside.begin());
  if (!added) return it->second->found;
  entries_.splice(entries_.begin(), outside);
  bytes_ += entries_.front().bytes();
  while (entries_.size() > 1 && (entries_.size() > max_keys_ || bytes_ > max_bytes_)) {
    bytes_ -= entries_.back().bytes();
    by_key_.erase(entries_.back().key);
    outside.splice(outside.end(), entries_, std::prev(entries_.end()));
  }
  return entries_.front().found;
}

std::shared_ptr<BuiltProgram> make_program(const Executor& executor, ProgramSource source,
                                           bool only_load, CallSite site) {
  if (source.text.size() > max_source_bytes) {
    throw UsageError(
        fmt::format("The source of {} is {} bytes, and the limit is {}. Split it into smaller "
                    "programs, and pass large tables in buffers.",
                    source.name, source.text.size(), max_source_bytes));
  }
  ExecutorState& state = executor.detail_state();
  std::shared_ptr<BuiltProgram> program = state.programs.program_for(std::move(source));
  return program->build_once(state, site, only_load) ? program : nullptr;
}

CachedProgram find_program(const Executor& executor, std::span<const std::byte> key,
                           FunctionRef<ProgramSource()> print, CallSite site) {
  ExecutorState& state = executor.detail_state();
  const std::string_view key_text(reinterpret_cast<const char*>(key.data()), key.size());
  if (CachedProgram hit = state.programs.find(key_text); hit.program) return hit;

  ProgramSource source = print();
  CachedProgram found;
  found.notes = std::move(source.notes);
  found.program = make_program(executor, std::move(source), false, site);
  return state.programs.insert(key_text, std::move(found));
}

}  // namespace kiln::detail

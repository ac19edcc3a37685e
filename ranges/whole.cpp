// Loads from ranges that are computed as a whole.
#include "ranges/whole.hpp"

#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include <kiln/engine/holding.hpp>

#include "core/scoped_value.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

// So that a program without any pays nothing for the search.
constinit std::atomic<std::size_t> living_wholes = 0;
constinit std::atomic<std::uint64_t> wholes_made = 0;

struct Given {
  const Whole* whole;
  Leaves element;
  const Recording* recording;
};

constinit thread_local SharedWholes* shared_wholes = nullptr;
constinit thread_local DryRun* dry_run = nullptr;
constinit thread_local const Given* given_element = nullptr;

// The wholes that were computed outside any `SharedWholes`. Each is up to date only for the trace
// that has its buffer.
class TracedWholes {
 public:
  static TracedWholes& all() {
    static TracedWholes& wholes = *new TracedWholes;
    return wholes;
  }

  StorageHandle find(const Whole& whole, const Recording& recording) {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_ | ranges::views::reverse) {
      if (entry.serial != whole.serial() || entry.thread != std::this_thread::get_id()) continue;
      const auto has_it = [&](const Resource& r) {
        return !r.owner.owner_before(entry.storage) && !entry.storage.owner_before(r.owner);
      };
      // A probe traces again what the recording before it has just traced.
      if (recording.probe != nullptr || std::ranges::any_of(recording.resources, has_it))
        return entry.storage.lock();
    }
    return nullptr;
  }

  void add(const Whole& whole, const StorageHandle& storage) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [](const Entry& entry) { return entry.storage.expired(); });
    entries_.push_back({whole.serial(), std::this_thread::get_id(), storage});
  }

 private:
  struct Entry {
    std::uint64_t serial;
    std::thread::id thread;
    std::weak_ptr<Storage> storage;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

Span compute_whole(const Whole& whole) {
  const NotTracing outside;
  const NotHolding at_once;
  const SharedWholes of_its_operands;
  const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
    load_from_whole(whole, i, leaves);
  };
  const Executor executor = executor_of(AnyRange::source(whole.type(), whole.size(), load));
  Span elements = allocate_span(executor, whole.type(), whole.size());
  if (elements.count != 0) whole.store_to(executor, AnyRange(elements));
  return elements;
}

void note_load(const Whole& whole, const IndexValue& i, std::span<Term> leaves) {
  // A probe leaves out some of the code, and adds none.
  const bool own = active_recording->tape[term(i).node].op == Op::index;
  if (active_recording->probe == nullptr) dry_run->loads.push_back({&whole, own});
  whole.note_buffers();
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    // Like a loaded value, it is one that the host does not know.
    leaves[k] = convert({.kind = whole.type().leaves[k].kind}, whole.type().leaves[k].kind);
  }
}

std::vector<DryRun::Load> loads_of_wholes(const AnyRange& range) {
  if (living_wholes == 0 || range.span() != nullptr || !range.readable() || range.size() == 0)
    return {};
  Trace trace;
  DryRun dry(trace);
  trace_load(trace, "load", range);
  return std::move(dry.loads);
}

}  // namespace

Whole::Whole(const Type& type, std::size_t size, CallSite site)
    : type_(type), size_(size), site_(site), serial_(++wholes_made) {
  ++living_wholes;
}

Whole::~Whole() { --living_wholes; }

SharedWholes::SharedWholes() : outer_(std::exchange(shared_wholes, this)) {}

SharedWholes::~SharedWholes() { shared_wholes = outer_; }

const Span* SharedWholes::find(const Whole& whole) {
  for (const SharedWholes* scope = shared_wholes; scope != nullptr; scope = scope->outer_) {
    for (const auto& [known, elements] : scope->computed_) {
      if (known == whole.serial()) return &elements;
    }
  }
  return nullptr;
}

Span SharedWholes::elements_of(const Whole& whole) {
  if (const Span* const known = find(whole)) return *known;
  if (StorageHandle storage = TracedWholes::all().find(whole, *active_recording))
    return {std::move(storage), 0, whole.size(), &whole.type()};
  Span elements = compute_whole(whole);
  if (shared_wholes != nullptr) {
    shared_wholes->computed_.emplace_back(whole.serial(), elements);
  } else {
    TracedWholes::all().add(whole, elements.storage);
  }
  return elements;
}

DryRun::DryRun(const Trace& trace)
    : recording(&trace.recording()), outer_(std::exchange(dry_run, this)) {}

DryRun::~DryRun() { dry_run = outer_; }

void load_from_whole(const Whole& whole, const IndexValue& i, std::span<Term> leaves) {
  if (!tracing()) return whole.load_on_host(i, leaves);
  const Recording* const recording = active_recording;
  const auto is_for_this_trace = [&](const Recording* own) {
    return own == recording || recording->probe != nullptr;
  };
  if (given_element != nullptr && given_element->whole == &whole &&
      is_for_this_trace(given_element->recording)) {
    return copy_terms(given_element->element, leaves);
  }
  if (dry_run != nullptr && is_for_this_trace(dry_run->recording))
    return note_load(whole, i, leaves);
  load_from(SharedWholes::elements_of(whole), read_write, term(i), leaves);
}

bool has_wholes(const AnyRange& range) { return !loads_of_wholes(range).empty(); }

const Whole* find_whole(const AnyRange& range) {
  const std::vector<DryRun::Load> loads = loads_of_wholes(range);
  for (const DryRun::Load& load : loads) {
    const auto is_elsewhere = [&](const DryRun::Load& other) {
      return other.whole == load.whole && !other.at_own_index;
    };
    if (load.whole->size() == range.size() && std::ranges::none_of(loads, is_elsewhere) &&
        SharedWholes::find(*load.whole) == nullptr) {
      return load.whole;
    }
  }
  return nullptr;
}

LeafList leaves_given(const AnyRange& range, const IndexValue& i, const Whole& whole,
                      Leaves element) {
  const Given given = {&whole, element, active_recording};
  const ScopedValue offered(given_element, &given);
  return leaves_at(range, i);
}

}  // namespace kiln::detail

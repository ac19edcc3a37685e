// References to elements: where their objects live, and when they load again.
#include "dsl/elements.hpp"

#include <algorithm>
#include <map>
#include <new>

#include <kiln/core/error.hpp>

#include "core/thread_owned.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

// Counts the stores that lambdas on this host thread have made.
constinit thread_local std::uint32_t host_stores = 0;

// The host has no body whose end could free an object, so each element keeps one of its own.
class HostElements {
 public:
  ElementRoom room(const Place& place, std::size_t bytes, const void* identity) {
    if (!owners_.contains(place.owner)) forget_dead_owners();
    const auto [entry, added] = owners_[place.owner].try_emplace({place.offset, identity});
    count_ += added ? 1 : 0;
    entry->second.place = place;
    entry->second.object.resize(bytes);
    return {entry->second.object.data(), &entry->second.place};
  }

 private:
  struct Entry {
    Place place;
    std::vector<std::byte> object;
  };
  using Entries = std::map<std::pair<std::size_t, const void*>, Entry>;

  // Not at once, so that a reference to an element of a temporary buffer still has its value.
  void forget_dead_owners() {
    if (owners_.size() < owners_alive_ + 256 && count_ < count_alive_ + (1 << 16)) return;
    std::erase_if(owners_, [](const auto& owner) { return owner.first.expired(); });
    count_ = 0;
    for (const auto& owner : owners_) count_ += owner.second.size();
    count_alive_ = count_;
    owners_alive_ = owners_.size();
  }

  std::map<std::weak_ptr<void>, Entries, std::owner_less<>> owners_;
  std::size_t count_ = 0;
  std::size_t count_alive_ = 0;
  std::size_t owners_alive_ = 0;
};

}  // namespace

void* ElementStack::take(std::size_t bytes) {
  constexpr std::size_t block_bytes = 1 << 16;
  while (top_.block < blocks_.size() && blocks_[top_.block].size() - top_.used < bytes) {
    top_ = {top_.block + 1, 0};
  }
  if (top_.block == blocks_.size()) blocks_.emplace_back(std::max(bytes, block_bytes));
  return blocks_[top_.block].data() + std::exchange(top_.used, top_.used + bytes);
}

void ElementStack::clear() {
  if (blocks_.size() > 1) blocks_.resize(1);
  top_ = {};
}

ElementRoom element_room(const Place& place, std::size_t bytes, const void* identity) {
  Recording* r = active_recording;
  if (r == nullptr) return thread_owned<HostElements>().room(place, bytes, identity);
  // A traced place has no owner, so it needs no destructor.
  auto* kept = new (r->elements.take(sizeof(Place) + bytes))
      Place{.resource = place.resource, .index = place.index};
  return {kept + 1, kept};
}

Cell::Cell(const Term& value, Kind kind, const Place* place, std::size_t leaf)
    : term_(value), place_(place), leaf_(static_cast<std::uint16_t>(leaf)), link_(Link::element) {
  term_.kind = kind;
  if (value.node == 0) {
    stores_before_load() = host_stores;
  } else {
    first_load() = value.node;
  }
}

// What was loaded holds until a store, a barrier or the edge of a body.
Term Cell::read_element() const {
  if (link_ == Link::stale) {
    if (active_recording != nullptr) active_recording->used_stale = true;
    refuse(
        "A value was used after a kiln::function had changed it through a reference. Declare it as "
        "a kiln::Var<T>, or have the function return the new value.");
  }
  if (term_.node == 0) {
    if (std::exchange(stores_before_load(), host_stores) != host_stores) {
      if (const std::shared_ptr<void> owner = place_->owner.lock()) {
        const std::size_t offset = place_->offset + place_->type->leaves[leaf_].offset;
        place_->read(owner.get(), offset, &term_.bits, size_of(term_.kind));
      }
    }
    return {.bits = term_.bits, .kind = term_.kind};
  }
  Recording& r = recording_for("A reference from a traced lambda");
  if (term_.activation != current_activation() || term_.node < r.frames.back().last_effect) {
    r.check_alive(home_);
    Node again = r.tape[first_load()];
    again.in[1] = static_cast<Id>(first_load());
    term_.node = r.record(again);
    term_.activation = current_activation();
  }
  return {.node = term_.node, .activation = term_.activation, .kind = term_.kind};
}

Place Cell::place(const char* complaint) const {
  if (place_ == nullptr) refuse(complaint);
  if (term_.node != 0) recording_for("A reference from a traced lambda").check_alive(home_);
  Place scalar = *place_;
  scalar.leaf = leaf_;
  return scalar;
}

void Cell::store(const Term& value) const {
  detail::store(place("This assigns to a temporary value, so the change would be lost. Only an "
                      "element of a buffer or an array can be stored to."),
                {&value, 1});
}

void store_on_host(const Place& place, std::size_t leaf, const Term& value) {
  const std::shared_ptr<void> owner = place.owner.lock();
  if (!owner) throw UsageError("An element was assigned after its buffer or array was destroyed.");
  const Leaf& scalar = place.type->leaves[leaf];
  const std::uint64_t bits = host_bits(value, scalar.kind);
  place.write(owner.get(), place.offset + scalar.offset, &bits, size_of(scalar.kind));
  ++host_stores;
}

void require_effect(const Recording& recording) {
  if (!recording.changes_copy || !recording.calls.empty()) return;
  const auto stored = [](const Resource& r) {
    return r.written && r.space == Resource::Space::global;
  };
  if (std::ranges::any_of(recording.resources, stored)) return;
  throw UsageError(
      "This lambda changes a copy of an element and stores nothing, so it would have no effect. "
      "Take the element by reference: [](auto& v), or auto& v = b[i].");
}

}  // namespace kiln::detail

// Writes the cache key of a generated program.
#include "engine/program_key.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/overlap.hpp"

namespace kiln::detail {
namespace {

// Sources shorter than this may be made on the fly, so their text goes into the key.
constexpr std::size_t short_source = 256;

// Of a list or a text that a key holds. A shorter key is hashed and compared sooner.
std::uint32_t length_of(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

class KeyWriter {
 public:
  explicit KeyWriter(ProgramKey& key) : key_(key) {
    key_.resize(key_.capacity(), boost::container::default_init);
  }
  void finish() { key_.resize(used_); }

  void bytes(const void* data, std::size_t size) {
    std::copy_n(static_cast<const std::byte*>(data), size, room(size));
  }

  // Each takes as many bytes as its type has.
  template <class... Numbers>
  void numbers(Numbers... values) {
    std::byte* place = room((sizeof values + ...));
    ((std::memcpy(place, &values, sizeof values), place += sizeof values), ...);
  }

  void text(std::string_view characters) {
    numbers(length_of(characters));
    bytes(characters.data(), characters.size());
  }

  void types(std::span<const Type* const> list, const Type* result) {
    const auto id = [](const Type* type) { return type != nullptr ? type->id : ~std::uint64_t{0}; };
    numbers(length_of(list), id(result));
    for (const Type* type : list) numbers(id(type));
  }

 private:
  std::byte* room(std::size_t size) {
    if (size > key_.size() - used_) key_.resize(2 * (used_ + size), boost::container::default_init);
    return key_.data() + std::exchange(used_, used_ + size);
  }

  ProgramKey& key_;
  std::size_t used_ = 0;
};

void write_skeleton(KeyWriter& out, const Skeleton& skeleton) {
  out.numbers(skeleton.pack, length_of(skeleton.planar), skeleton.max_registers,
              length_of(skeleton.sources), length_of(skeleton.types), length_of(skeleton.constants),
              length_of(skeleton.sizes));
  for (const std::string_view source : skeleton.sources) {
    if (source.size() < short_source) {
      out.text(source);
    } else {
      out.numbers(length_of(source), reinterpret_cast<std::uintptr_t>(source.data()));
    }
  }
  out.text(skeleton.user_source != nullptr ? skeleton.user_source->key() : "");
  for (const auto& [name, type] : skeleton.types) {
    out.text(name);
    out.numbers(type->id);
  }
  for (const auto& [name, value] : skeleton.constants) {
    out.text(name);
    out.numbers(value);
  }
}

void write_declarations(KeyWriter& out, const Recording& recording) {
  out.numbers(length_of(recording.hooks), length_of(recording.resources),
              length_of(recording.calls));
  for (const Hook& hook : recording.hooks) {
    out.text(hook.name);
    out.types(recording.parameters_of(hook), hook.result);
  }
  for (const auto& [function, handles] : recording.calls) {
    out.text(function->name);
    out.text(function->digest.empty() ? function->source : function->digest);
    out.text(function->leading);
    out.types(function->parameters, function->result);
    out.numbers(length_of(handles));
    for (const std::uint32_t handle : handles) out.numbers(handle);
  }
}

void write_resource(KeyWriter& out, const Resource& r, const DeviceTraits& device) {
  out.numbers(r.space);
  if (r.space == Resource::Space::handle) return out.text(r.handle_type);
  const std::uint8_t flags =
      r.written | r.changes << 1 | r.output << 2 | is_pack_aligned(r, device) << 3 | r.aliased << 4;
  out.numbers(r.type->id, flags, r.same_as, r.space == Resource::Space::global ? 0 : r.count);
}

}  // namespace

Alignment alignment_of(const Resource& resource) {
  const std::size_t size = resource.type->size;
  if (!resource.owner || resource.first * size % 16 != 0 || !is_aligned(*storage_of(resource))) {
    return Alignment::none;
  }
  return resource.count * size % 16 == 0 ? Alignment::both_ends : Alignment::start;
}

bool is_pack_aligned(const Resource& resource, const DeviceTraits& device) {
  return device.gpu && resource.space == Resource::Space::global && !resource.irregular &&
         alignment_of(resource) != Alignment::none;
}

ProgramKey program_key(const Recording& recording, const Skeleton& skeleton,
                       const Executor& executor) {
  ProgramKey key;
  KeyWriter out(key);
  out.numbers(executor.checked(), executor.math());
  write_skeleton(out, skeleton);
  write_declarations(out, recording);
  for (const Resource& r : recording.resources) write_resource(out, r, traits_of(executor));
  out.bytes(recording.tape.data(), recording.tape.size() * sizeof(Node));
  out.finish();
  return key;
}

Digest digest_of_code(const Recording& recording) {
  ProgramKey key;
  KeyWriter out(key);
  write_declarations(out, recording);
  // Whoever keeps the recording keeps its types by their addresses.
  const auto address = [](const Type* type) { return reinterpret_cast<std::uintptr_t>(type); };
  for (const Hook& hook : recording.hooks) out.numbers(address(hook.result));
  for (const Resource& r : recording.resources) {
    out.numbers(r.space, r.type->id, address(r.type), r.output, r.locates,
                r.space == Resource::Space::global ? 0 : r.count);
  }
  const Digest tape = digest_of_bytes(recording.tape.data(), recording.tape.size() * sizeof(Node));
  out.numbers(tape.high, tape.low, length_of(recording.slots));
  out.finish();
  return digest_of_bytes(key.data(), key.size());
}

}  // namespace kiln::detail

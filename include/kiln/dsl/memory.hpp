// The compiled entry points behind memory, work-items and calls of OpenCL C functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <kiln/core/call_site.hpp>
#include <kiln/dsl/builder.hpp>

namespace kiln::detail {

/// Something outside the IR that a kernel refers to. The tracer only tells resources apart and
/// notes which are read and written.
struct Resource {
  enum class Space : std::uint8_t { global, local, private_array, handle };

  /// As the count of a local array: one element for each item of the group.
  static constexpr std::size_t per_item = ~std::size_t{0};

  Space space = Space::global;
  const Type* type = nullptr;
  std::shared_ptr<void> owner = {};  ///< The storage, or the driver's handle.
  std::size_t first = 0;
  std::size_t count = 0;
  const char* handle_type = nullptr;  ///< In OpenCL C.
  const void* context = nullptr;      ///< Where a handle is valid.
  /// Reads the storage, for the host.
  void (*fetch)(void* owner, std::size_t offset, void* target, std::size_t bytes) = nullptr;
  bool output = false;    ///< An algorithm's output, kept apart from its inputs.
  bool distinct = false;  ///< Never taken for another resource with the same elements.
  bool read = false;
  bool written = false;
  bool irregular = false;  ///< Reached at other indices than a hook's own.
  bool locates = false;    ///< Read to find where an output's element lies.
  bool changes = false;    ///< Written or, once overlap is resolved, written by another name.
  bool aliased = false;    ///< Once overlap is resolved: written, and also used by another name.
  /// Once overlap is resolved: a written resource that starts at the same element, if any.
  std::int16_t same_as = -1;
};

/// A resource of the current trace, and the activation within which it may be used.
struct ResourceId {
  std::uint32_t number = 0;
  std::uint32_t activation = 0;
};

/// Finds or adds a resource that outlives the trace.
ResourceId use_resource(Resource resource);
/// Adds an array that belongs to the kernel.
ResourceId declare_array(Resource::Space space, const Type& type, std::size_t count);
/// The number of elements, as the device sees it.
Term count_of(ResourceId resource);

/// An element in memory. On the host, it is reached through `read` and `write`.
struct Place {
  ResourceId resource = {};
  Term index = {};
  std::size_t leaf = 0;  ///< The scalar of the element that is meant.
  const Type* type = nullptr;
  std::weak_ptr<void> owner = {};
  std::size_t offset = 0;
  void (*read)(void* owner, std::size_t offset, void* target, std::size_t bytes) = nullptr;
  void (*write)(void* owner, std::size_t offset, const void* source, std::size_t bytes) = nullptr;
};

/// Room for the object that stands for an element, beside a lasting copy of its place.
struct ElementRoom {
  void* object;
  const Place* place;
};

/// In a trace, the room lasts as long as the current body. On the host, it lasts as long as the
/// element, and is the same for each object of one `identity`.
ElementRoom element_room(const Place& place, std::size_t bytes, const void* identity);

/// The element at `index`, which checked mode tests against the size and reports with `site`.
Place locate(ResourceId resource, const Term& index, CallSite site);
/// As `locate`, but trusting a hook's own index.
Place locate_in_range(ResourceId resource, const Term& index);

void load(const Place& place, std::span<Term> leaves);
/// Stores `leaves` from the place's own leaf on.
void store(const Place& place, std::span<const Term> leaves);
/// Returns the old value. `expected` matters to `Atomic::compare` only.
Term atomic(Atomic op, const Place& place, const Term& value, const Term& expected);

Term query_item(ItemQuery query, int dimension);
void barrier();

/// A function written in OpenCL C.
struct External {
  std::string name;
  std::string source;   ///< Put once in front of every program that calls it.
  std::string leading;  ///< Text of the arguments that come first, if any.
  std::vector<const Type*> parameters;
  const Type* result = nullptr;
  std::string digest = {};  ///< If not empty, it stands for a long source in the keys of programs.

  friend bool operator==(const External&, const External&) = default;
};

/// Calls `function` with `handles` and then the leaves of its arguments.
void call_external(const std::shared_ptr<const External>& function,
                   std::span<const ResourceId> handles, std::span<const Term> arguments,
                   std::span<Term> results);

}  // namespace kiln::detail

// Arrays that belong to a kernel: one for each work-group, or one for each item.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include <kiln/core/access.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/reference.hpp>

namespace kiln {
namespace detail {

/// A resource of the trace or, for a private array in a lambda on the host, plain memory.
class ArrayMemory {
 public:
  explicit ArrayMemory(ResourceId resource) : resource_(resource) {}
  ArrayMemory(Resource::Space space, const Type& type, std::size_t count);

  /// Finds the element at `index`, and loads it into `leaves` unless that is empty.
  Place reach(const Term& index, CallSite site, std::span<Term> leaves) const;
  [[nodiscard]] ResourceId resource() const { return resource_; }

 private:
  ResourceId resource_;
  const Type* host_type_ = nullptr;
  std::size_t host_count_ = 0;
  std::shared_ptr<std::byte[]> host_bytes_;
};

/// Indexes like a captured buffer. Copies share the elements.
template <Element T, Access A = read_write>
class Indexed {
 public:
  using value_type = T;

  explicit Indexed(ArrayMemory memory) : memory_(std::move(memory)) {}

  decltype(auto) operator[](const Subscript<true>& i) const { return at(i); }
  decltype(auto) operator[](const Subscript<false>& i) const { return at(i); }

 protected:
  ArrayMemory memory_;

 private:
  template <bool IsStrict>
  decltype(auto) at(const Subscript<IsStrict>& i) const {
    return element_under<T, A, IsStrict>(
        [&](std::span<Term> leaves) { return memory_.reach(i.index, i.site, leaves); });
  }
};

template <Element T, Resource::Space Space>
class KernelArray : public Indexed<T> {
 public:
  /// `n` uninitialised elements. Each size is a program of its own.
  explicit KernelArray(std::size_t n) : Indexed<T>({Space, type_of<T>(), n}), size_(n) {}

  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::size_t size_;
};

}  // namespace detail

/// Fast memory that the items of a work-group share, inside `kiln::launch`. What one item stores,
/// the others see after `item.barrier()`.
template <Element T>
class LocalArray : public detail::KernelArray<T, detail::Resource::Space::local> {
 public:
  using LocalArray::KernelArray::KernelArray;
};

/// An array that one element or item has to itself, and may index with traced values.
template <Element T>
class PrivateArray : public detail::KernelArray<T, detail::Resource::Space::private_array> {
 public:
  using PrivateArray::KernelArray::KernelArray;

  /// `n` copies of `value`.
  template <detail::ConvertsTo<T> X>
  PrivateArray(std::size_t n, const X& value) : PrivateArray(n) {
    loop(constant(0), constant(static_cast<int>(n)), [&](const auto& i) { (*this)[i] = value; });
  }
};

}  // namespace kiln

// A kernel and its arguments, without a fixed signature.
#pragma once

#include <kiln/ocl/buffer.hpp>
#include <kiln/ocl/range.hpp>
#include <kiln/ocl/sampler.hpp>
#include <kiln/ocl/svm.hpp>

namespace kiln::ocl {

namespace detail {
struct KernelState;
}

/// The argument of a `local T*` parameter: room for `size` elements in each work-group.
template <Plain T>
struct Local {
  using value_type = T;
  explicit Local(std::size_t count) : size(count) {}
  std::size_t size;
};

/// A parameter as the source declares it.
struct Parameter {
  std::string name;
  std::string type;  ///< Such as "float4*", without qualifiers. A typedef keeps its own name.
  AddressSpace space = AddressSpace::private_memory;
  AccessQualifier access = AccessQualifier::none;
  TypeQualifiers qualifiers = TypeQualifiers::none;
};

/// Copies share the kernel and its arguments, so only one thread at a time may set arguments and
/// launch: give each thread a `clone`. Whatever is bound is kept alive until it is replaced.
class RawKernel : public Object<_cl_kernel>, public detail::FromNative<RawKernel, _cl_kernel> {
 public:
  RawKernel() = default;
  explicit RawKernel(Handle<_cl_kernel> handle);

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] unsigned parameter_count() const;
  /// Empty if the driver kept no description, which it must only for a build from source.
  [[nodiscard]] std::optional<Parameter> parameter(unsigned index) const;

  /// A separate kernel with the same arguments. Needs OpenCL 2.1.
  [[nodiscard]] RawKernel clone() const;

  /// A buffer, an image or a pipe. An empty buffer is a null pointer.
  void set_arg(unsigned index, const Memory& memory) const;
  void set_arg(unsigned index, const Sampler& sampler) const;
  void set_arg(unsigned index, const SvmMemory& memory) const;
  /// A queue on the device, for a `queue_t`.
  void set_arg(unsigned index, const Queue& queue) const;
  template <class T>
  void set_arg(unsigned index, Local<T> local) const {
    set_arg_bytes(index, nullptr, detail::bytes_of(local.size, sizeof(T)));
  }
  /// A value, of which only the size is checked. `Kernel<Args...>` checks the type too.
  template <Plain T>
  void set_arg(unsigned index, const T& value) const {
    set_arg_bytes(index, &value, sizeof value);
  }
  /// The bytes as they are, or local memory if `value` is null. A handle passed so is not retained.
  void set_arg_bytes(unsigned index, const void* value, std::size_t size) const;

  /// Sets all arguments, in order.
  template <class... Args>
  const RawKernel& set_args(const Args&... args) const {
    check_count(sizeof...(Args));
    [[maybe_unused]] unsigned index = 0;
    (set_arg(index++, args), ...);
    return *this;
  }

  /// Names the shared memory that the kernel reaches through pointers other than its arguments.
  void set_indirect_svm(const std::vector<SvmMemory>& memory) const;
  /// Says whether the kernel follows pointers into ordinary host memory.
  void set_system_svm(bool used) const;

  using Object::info;
  template <class T>
  [[nodiscard]] T info(work_group_info::Key<T> key, const Device& device) const {
    return detail::decode<T>(query(device, key.id));
  }
  /// The largest work-group that this kernel can run with.
  [[nodiscard]] std::size_t max_group_size(const Device& device) const;

  /// The size of the largest sub-group in a work-group of size `group`.
  [[nodiscard]] std::size_t max_sub_group_size(const Device& device, Extent group) const;
  [[nodiscard]] std::size_t sub_group_count(const Device& device, Extent group) const;
  /// A work-group that has `count` sub-groups; zero if there is none.
  [[nodiscard]] Extent group_for_sub_groups(const Device& device, std::size_t count) const;
  [[nodiscard]] std::size_t max_sub_group_count(const Device& device) const;
  /// The count that the source asks for, or zero.
  [[nodiscard]] std::size_t required_sub_group_count(const Device& device) const;

  /// Not public: the entry for Kiln's own compiled code.
  [[nodiscard]] detail::KernelState& detail_state() const;

 private:
  [[nodiscard]] detail::Answer query(const Device& device, std::uint32_t id) const;
  void check_count(std::size_t count) const;

  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace kiln::ocl

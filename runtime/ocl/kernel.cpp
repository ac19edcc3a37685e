// Binds a kernel's arguments and answers queries about it.
#include <fmt/core.h>

#include "runtime/ocl/api.hpp"
#include "runtime/ocl/kernel_state.hpp"
#include "runtime/ocl/svm_block.hpp"

namespace kiln::ocl {
namespace {

using detail::KernelState;

[[noreturn]] void throw_bad_index(const KernelState& state, unsigned index) {
  throw UsageError(fmt::format("The kernel {} has {} parameters, so none has the index {}.",
                               state.name, state.arguments.size(), index));
}

[[noreturn]] void throw_refused(cl_int status, const char* call, const KernelState& state,
                                unsigned index) {
  detail::throw_status(status, call, fmt::format("argument {} of {}", index, state.subject));
}

KernelState::Held& slot(KernelState& state, unsigned index) {
  if (index >= state.arguments.size()) throw_bad_index(state, index);
  return state.arguments[index];
}

void set_bytes(cl_kernel kernel, const KernelState& state, unsigned index, const void* value,
               std::size_t size) {
  const cl_int status = KILN_CL(clSetKernelArg).unchecked(kernel, index, size, value);
  if (status != CL_SUCCESS) throw_refused(status, "clSetKernelArg", state, index);
}

/// The reference is taken first and stored last, so that a failure leaves the old argument alive.
template <class Wrapper>
void set_object(cl_kernel kernel, KernelState& state, unsigned index, const Wrapper& object) {
  KernelState::Held& held = slot(state, index);
  auto* const raw = object.native();
  if (const Wrapper* const old = std::get_if<Wrapper>(&held); old != nullptr && *old == object) {
    return set_bytes(kernel, state, index, &raw, sizeof raw);
  }
  Wrapper kept = object;
  set_bytes(kernel, state, index, &raw, sizeof raw);
  held = std::move(kept);
}

template <class T>
T sub_group_query(const RawKernel& kernel, const Device& device, cl_kernel_sub_group_info id,
                  std::span<const std::size_t> input = {}) {
  device.require(Capability::sub_groups);
  const auto entry = KILN_CL(clGetKernelSubGroupInfo).about(kernel.detail_state().subject);
  return entry.get<T>(kernel.native(), device.native(), id, input.size_bytes(), input.data());
}

std::span<const std::size_t> sizes_of(const Extent& group) {
  return {group.data(), std::max(group.dimensions, 1U)};
}

}  // namespace

void KernelState::use_svm_on(_cl_command_queue* queue) const {
  const auto use = [queue](const SvmMemory* memory) {
    if (memory != nullptr && *memory) memory->detail_block()->used_on(queue);
  };
  for (const Held& held : arguments) use(std::get_if<SvmMemory>(&held));
  for (const SvmMemory& memory : indirect) use(&memory);
}

RawKernel::RawKernel(Handle<_cl_kernel> handle) : Object(std::move(handle)) {
  if (!*this) return;
  state_ = std::make_shared<KernelState>();
  state_->name = info(kernel_info::function_name);
  state_->subject = "the kernel " + state_->name;
  state_->arguments.resize(KILN_CL(clGetKernelInfo).get<cl_uint>(native(), CL_KERNEL_NUM_ARGS));
}

KernelState& RawKernel::detail_state() const {
  if (!*this) throw UsageError("The kernel is empty. Get one from Program::kernel.");
  return *state_;
}

const std::string& RawKernel::name() const { return detail_state().name; }
unsigned RawKernel::parameter_count() const { return detail::count_of(detail_state().arguments); }

std::optional<Parameter> RawKernel::parameter(unsigned index) const {
  slot(detail_state(), index);
  const auto entry = KILN_CL(clGetKernelArgInfo).about(state_->subject);
  const auto text = [&](cl_kernel_arg_info id) {
    return detail::decode<std::string>(entry.ask(native(), index, id));
  };
  try {
    return Parameter{text(CL_KERNEL_ARG_NAME), text(CL_KERNEL_ARG_TYPE_NAME),
                     entry.get<AddressSpace>(native(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                     entry.get<AccessQualifier>(native(), index, CL_KERNEL_ARG_ACCESS_QUALIFIER),
                     entry.get<TypeQualifiers>(native(), index, CL_KERNEL_ARG_TYPE_QUALIFIER)};
  } catch (const ClError& error) {
    if (error.status() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return std::nullopt;
    throw;
  }
}

RawKernel RawKernel::clone() const {
  const KernelState& state = detail_state();
  detail::need_version(detail::version_of(native()), {2, 1}, "RawKernel::clone");
  RawKernel copy(KILN_CL(clCloneKernel).about(state.subject).create(native()));
  *copy.state_ = state;
  return copy;
}

void RawKernel::set_arg(unsigned index, const Memory& memory) const {
  set_object(native(), detail_state(), index, memory);
}

void RawKernel::set_arg(unsigned index, const Sampler& sampler) const {
  set_object(native(), detail_state(), index, sampler);
}

void RawKernel::set_arg(unsigned index, const Queue& queue) const {
  set_object(native(), detail_state(), index, queue);
}

void RawKernel::set_arg(unsigned index, const SvmMemory& memory) const {
  if (!memory) return set_arg(index, Memory());
  KernelState::Held& held = slot(detail_state(), index);
  const auto entry = KILN_CL(clSetKernelArgSVMPointer);
  const cl_int status = entry.unchecked(native(), index, memory.native());
  if (status != CL_SUCCESS) throw_refused(status, entry.name, *state_, index);
  held = memory;
  state_->saw_svm = true;
}

void RawKernel::set_arg_bytes(unsigned index, const void* value, std::size_t size) const {
  KernelState::Held& held = slot(detail_state(), index);
  set_bytes(native(), *state_, index, value, size);
  if (held.index() != 0) held = {};
}

void RawKernel::check_count(std::size_t count) const {
  if (count == parameter_count()) return;
  throw UsageError(fmt::format("The kernel {} takes {} arguments, but got {}.", name(),
                               parameter_count(), count));
}

void RawKernel::set_indirect_svm(const std::vector<SvmMemory>& memory) const {
  KernelState& state = detail_state();
  detail::need_capability(info(kernel_info::context), Capability::svm);
  std::vector<SvmMemory> kept = memory;
  std::erase_if(kept, [](const SvmMemory& part) { return !part; });
  // Drivers refuse an empty list, and the one that they still have must then stay alive.
  if (kept.empty()) return;
  const std::vector<void*> addresses = detail::natives(kept);
  const auto entry = KILN_CL(clSetKernelExecInfo).about(state.subject);
  entry(native(), CL_KERNEL_EXEC_INFO_SVM_PTRS, addresses.size() * sizeof(void*), addresses.data());
  state.indirect = std::move(kept);
  state.saw_svm = true;
}

void RawKernel::set_system_svm(bool used) const {
  const auto entry = KILN_CL(clSetKernelExecInfo).about(detail_state().subject);
  const Context context = info(kernel_info::context);
  detail::need_capability(context, used ? Capability::system_svm : Capability::svm);
  const cl_bool value = used ? CL_TRUE : CL_FALSE;
  entry(native(), CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof value, &value);
}

detail::Answer RawKernel::query(const Device& device, std::uint32_t id) const {
  const auto entry = KILN_CL(clGetKernelWorkGroupInfo).about(detail_state().subject);
  return entry.ask(native(), device.native(), id);
}

std::size_t RawKernel::max_group_size(const Device& device) const {
  return info(work_group_info::work_group_size, device);
}

std::size_t RawKernel::max_sub_group_size(const Device& device, Extent group) const {
  return sub_group_query<std::size_t>(*this, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                      sizes_of(group));
}

std::size_t RawKernel::sub_group_count(const Device& device, Extent group) const {
  return sub_group_query<std::size_t>(*this, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                      sizes_of(group));
}

Extent RawKernel::group_for_sub_groups(const Device& device, std::size_t count) const {
  return {sub_group_query<std::size_t>(*this, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                                       {&count, 1})};
}

std::size_t RawKernel::max_sub_group_count(const Device& device) const {
  return sub_group_query<std::size_t>(*this, device, CL_KERNEL_MAX_NUM_SUB_GROUPS);
}

std::size_t RawKernel::required_sub_group_count(const Device& device) const {
  return sub_group_query<std::size_t>(*this, device, CL_KERNEL_COMPILE_NUM_SUB_GROUPS);
}

}  // namespace kiln::ocl

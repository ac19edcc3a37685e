// Allocates shared virtual memory and queues its commands.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/ocl/access.hpp"
#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/command.hpp"
#include "runtime/ocl/host_room.hpp"
#include "runtime/ocl/svm_block.hpp"

namespace kiln::ocl {
namespace {

cl_svm_mem_flags flags_for(const Context& context, SvmKind kind) {
  detail::need_capability(context, Capability::svm);
  if (kind == SvmKind::coarse_grain) return 0;
  detail::need_capability(context, Capability::fine_grain_svm);
  if (kind == SvmKind::fine_grain) return CL_MEM_SVM_FINE_GRAIN_BUFFER;
  for (const Device& device : context.devices()) {
    if (has(device.info(device_info::svm_capabilities), SvmCapabilities::atomics)) continue;
    throw UnsupportedError(fmt::format(
        "Atomics between host and device need CL_DEVICE_SVM_ATOMICS. {} has fine-grain shared "
        "memory without them.",
        to_string(device)));
  }
  return CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
}

/// The address, for a command of `queue`.
void* used_on(const Queue& queue, const SvmMemory& memory) {
  memory.detail_block()->used_on(queue.native());
  return memory.native();
}

}  // namespace

detail::SvmBlock::~SvmBlock() {
  if (owned_ == nullptr) return;
  for (const Queue& queue : queues_) {
    // A leak does less harm than a command that writes to freed memory.
    if (!wait_with_retry(api().clFinish, queue.native())) return;
  }
  api().clSVMFree(context_.native(), owned_);
}

void detail::SvmBlock::used_on(_cl_command_queue* queue) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(queues_, queue, &Queue::native) == 0)
    queues_.push_back(Queue::retain(queue));
}

std::vector<Queue> detail::SvmBlock::queues() const {
  const std::lock_guard lock(mutex_);
  return queues_;
}

SvmMemory::SvmMemory(const Context& context, std::size_t bytes, SvmKind kind, Access access,
                     unsigned alignment) {
  if (access != detail::device_part(access)) {
    throw UsageError("Shared virtual memory takes no host_ restriction.");
  }
  if ((alignment & (alignment - 1)) != 0) {
    throw UsageError(fmt::format("An alignment is a power of two, and {} is none.", alignment));
  }
  const cl_svm_mem_flags flags = flags_for(context, kind) | detail::flags_of(access);
  if (bytes == 0) return;
  block_ = std::make_shared<detail::SvmBlock>(context);
  data_ = KILN_CL(clSVMAlloc).unchecked(context.native(), flags, bytes, alignment);
  if (data_ == nullptr) {
    throw OutOfMemoryError(fmt::format("clSVMAlloc failed for {} bytes.", bytes));
  }
  block_->own(data_);
  detail::HostRoom(context).check_reserve();
  bytes_ = bytes;
}

SvmMemory SvmMemory::adopt(const Context& context, void* data, std::size_t bytes) {
  SvmMemory memory = borrow(context, data, bytes);
  if (memory) memory.block_->own(data);
  return memory;
}

SvmMemory SvmMemory::borrow(const Context& context, void* data, std::size_t bytes) {
  detail::need_capability(context, Capability::svm);
  SvmMemory memory;
  if (data == nullptr) return memory;
  memory.block_ = std::make_shared<detail::SvmBlock>(context);
  memory.data_ = data;
  memory.bytes_ = bytes;
  return memory;
}

SvmMemory SvmMemory::slice(std::size_t offset, std::size_t bytes) const {
  detail::check_bytes(this->bytes(), offset, bytes);
  SvmMemory part = *this;
  part.data_ = static_cast<std::byte*>(native()) + offset;
  part.bytes_ = bytes;
  return part;
}

Event Queue::svm_read(const SvmMemory& from, void* to, WaitList wait, Blocking blocking) const {
  if (from.bytes() == 0) return detail::enqueue_nothing(*this, wait, blocking);
  return detail::enqueue(KILN_CL(clEnqueueSVMMemcpy), wait, native(), detail::to_cl(blocking), to,
                         used_on(*this, from), from.bytes());
}

Event Queue::svm_write(const SvmMemory& to, const void* from, WaitList wait,
                       Blocking blocking) const {
  if (to.bytes() == 0) return detail::enqueue_nothing(*this, wait, blocking);
  return detail::enqueue(KILN_CL(clEnqueueSVMMemcpy), wait, native(), detail::to_cl(blocking),
                         used_on(*this, to), from, to.bytes());
}

Event Queue::svm_copy(const SvmMemory& from, const SvmMemory& to, WaitList wait) const {
  detail::check_same_size(from, to);
  if (to.bytes() == 0) return detail::enqueue_nothing(*this, wait);
  return svm_write(to, used_on(*this, from), wait, Blocking::no);
}

Event Queue::svm_fill_bytes(const SvmMemory& to, const void* pattern, std::size_t size,
                            WaitList wait) const {
  if (to.bytes() == 0) return detail::enqueue_nothing(*this, wait);
  return detail::enqueue(KILN_CL(clEnqueueSVMMemFill), wait, native(), used_on(*this, to), pattern,
                         size, to.bytes());
}

RawMapping Queue::svm_map(const SvmMemory& memory, MapFlags flags, WaitList wait,
                          Blocking blocking) const {
  RawMapping mapping;
  RawMapping::State& state = mapping.state_;
  state.queue = Handle<_cl_command_queue>::retain(native());
  if (memory.bytes() == 0) {
    state.event = detail::enqueue_nothing(*this, wait, blocking);
    return mapping;
  }
  state.svm = memory;
  state.event =
      detail::enqueue(KILN_CL(clEnqueueSVMMap), wait, native(), detail::to_cl(blocking),
                      static_cast<cl_map_flags>(flags), used_on(*this, memory), memory.bytes());
  state.data = memory.native();
  state.bytes = memory.bytes();
  return mapping;
}

Event Queue::svm_migrate(const std::vector<SvmMemory>& memory, MigrateFlags flags,
                         WaitList wait) const {
  detail::need_version(detail::version_of(native()), {2, 1}, "Queue::svm_migrate");
  std::vector<const void*> addresses;
  std::vector<std::size_t> sizes;
  for (const SvmMemory& part : memory) {
    if (part.bytes() == 0) continue;
    addresses.push_back(used_on(*this, part));
    sizes.push_back(part.bytes());
  }
  if (addresses.empty()) return detail::enqueue_nothing(*this, wait);
  return detail::enqueue(KILN_CL(clEnqueueSVMMigrateMem), wait, native(),
                         detail::count_of(addresses), addresses.data(), sizes.data(),
                         static_cast<cl_mem_migration_flags>(flags));
}

Event Queue::svm_free(SvmMemory&& memory, WaitList wait) const {
  if (!memory) return detail::enqueue_nothing(*this, wait);
  detail::SvmBlock& block = *memory.detail_block();
  if (block.owned() == nullptr) throw UsageError("Borrowed memory is freed by whoever lent it.");
  if (memory.detail_block().use_count() != 1) {
    throw UsageError("A copy, a slice, a mapping or a kernel still holds this shared memory.");
  }
  std::vector<Event> before(wait.events().begin(), wait.events().end());
  for (const Queue& queue : block.queues()) {
    before.push_back(queue.marker());
    queue.flush();
  }
  void* address = block.owned();
  const WaitList all = wait.wants_event() ? WaitList(before) : WaitList(before).without_event();
  Event event =
      detail::enqueue(KILN_CL(clEnqueueSVMFree), all, native(), 1U, &address, nullptr, nullptr);
  block.own(nullptr);
  memory = {};
  return event;
}

}  // namespace kiln::ocl

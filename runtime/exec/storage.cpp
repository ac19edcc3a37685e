// Where storage comes from: the pool, another library, or a part of other storage.
#include <kiln/exec/storage.hpp>

#include <fmt/core.h>

#include "runtime/exec/storage_state.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t fast_alignment = 128;

// Intel's driver names a parent for a buffer in shared memory, and refuses to retain it.
constexpr ocl::memory_info::Key<_cl_mem*> parent_handle{ocl::memory_info::associated_memobject.id};

void check_adoptable(const ExecutorState& state, const ocl::RawBuffer& buffer, std::size_t bytes) {
  if (buffer.info(ocl::memory_info::type) != ocl::MemoryType::buffer) {
    throw UsageError("from_native needs a buffer, but got an image or a pipe.");
  }
  if (buffer.context() != state.context) {
    throw UsageError(
        "This cl_mem belongs to another context than the executor. Make the executor with "
        "Executor::from_native, from a queue of that context.");
  }
  if (buffer.bytes() < bytes) {
    throw UsageError(fmt::format("This cl_mem holds {} bytes, but the elements need {}.",
                                 buffer.bytes(), bytes));
  }
}

}  // namespace

StorageHandle allocate(const Executor& executor, std::size_t bytes) {
  ExecutorState& state = executor.detail_state();
  if (bytes > state.traits.max_allocation_bytes)
    state.throw_out_of_memory({"a buffer", bytes}, "it is too large");
  auto storage =
      holding_calls && !state.adopted_queue
          ? std::make_shared<Storage>(executor, bytes)
          : std::make_shared<Storage>(executor, bytes != 0 ? state.take_block(bytes) : Block(),
                                      Storage::Origin::pool);
  storage->reach = bytes;
  return storage;
}

StorageHandle adopt(const Executor& executor, _cl_mem* memory, std::size_t bytes,
                    std::shared_ptr<void> keep_alive, Access access) {
  if (memory == nullptr) {
    if (bytes != 0) throw UsageError("from_native needs a cl_mem, but got null.");
    return allocate(executor, 0);
  }
  ExecutorState& state = executor.detail_state();
  ocl::RawBuffer buffer = ocl::RawBuffer::retain(memory);
  check_adoptable(state, buffer, bytes);
  ocl::detail::check_access(buffer, access);
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.info(ocl::memory_info::host_ptr));
  const bool aligned = (address | buffer.info(ocl::memory_info::offset)) % fast_alignment == 0;
  const bool is_part = buffer.info(parent_handle) != nullptr;

  const std::lock_guard lock(state.natives_mutex);
  std::weak_ptr<Storage>& slot = state.natives[memory];
  if (StorageHandle known = slot.lock()) return known;
  auto storage = std::make_shared<Storage>(executor, Block(std::move(buffer)),
                                           Storage::Origin::adopted, std::move(keep_alive));
  storage->reach = storage->buffer().bytes();
  storage->aligned = aligned;
  storage->can_have_parts = !is_part;
  storage->expose();
  slot = storage;
  return storage;
}

StorageHandle sub_storage(Storage& storage, std::size_t offset, std::size_t bytes) {
  if (bytes == 0) return allocate(storage.executor(), 0);
  ExecutorState& state = storage.state();
  if (!storage.can_have_parts || offset % state.traits.base_alignment != 0) return nullptr;
  storage.settle();
  Block block;
  state.with_memory({"a sub-buffer", bytes},
                    [&] { block = Block(storage.buffer().sub_buffer_bytes(offset, bytes)); });
  auto part = std::make_shared<Storage>(storage.executor(), std::move(block), Storage::Origin::part,
                                        share(storage));
  part->aligned = storage.aligned && offset % fast_alignment == 0;
  part->can_have_parts = false;
  return part;
}

_cl_mem* native_of(Storage& storage) {
  if (Watcher* const told = watcher()) {
    const Watcher::Use use = {&storage, true};
    told->will_run("native", CallSite::unknown(), {&use, 1}, true);
  }
  storage.prepare();
  _cl_mem* const memory = storage.buffer().native();
  if (memory == nullptr) return nullptr;
  storage.expose();
  const std::lock_guard lock(storage.state().natives_mutex);
  storage.state().natives[memory] = storage.weak_from_this();
  return memory;
}

void require_resizable(const Storage& storage) {
  storage.refuse_if_mapped();
  if (storage.origin() == Storage::Origin::pool) return;
  throw UsageError(
      "A buffer from from_native cannot change its size, since the memory is not its own. Work on "
      "a clone().");
}

Executor& executor_of(Storage& storage) { return storage.executor(); }
StorageHandle share(Storage& storage) { return storage.shared_from_this(); }
bool is_aligned(const Storage& storage) { return storage.aligned; }

}  // namespace kiln::detail

// Untyped device memory, and transfers to and from it. Offsets and sizes are in bytes.
#pragma once

#include <cstddef>
#include <memory>

#include <kiln/core/access.hpp>
#include <kiln/core/call_site.hpp>
#include <kiln/exec/executor.hpp>

namespace kiln::detail {

/// A block of device memory, which keeps its executor alive and returns to its pool.
class Storage;
using StorageHandle = std::shared_ptr<Storage>;

/// Uninitialised memory from the executor's pool. Zero bytes are valid.
StorageHandle allocate(const Executor& executor, std::size_t bytes);

/// Retains a `cl_mem` of the executor's context that holds at least `bytes` and has no restriction
/// beyond `access`. Adopting one handle twice gives the same storage, so that overlap is seen.
/// `keep_alive` is dropped once the storage is gone and its queued work has ended.
StorageHandle adopt(const Executor& executor, _cl_mem* memory, std::size_t bytes,
                    std::shared_ptr<void> keep_alive = {}, Access access = read_write);

/// A part of `storage` as a sub-buffer. Null if OpenCL cannot make one, as at an unaligned offset.
StorageHandle sub_storage(Storage& storage, std::size_t offset, std::size_t bytes);

/// The `cl_mem`, which may be larger than asked for and is null for zero bytes. The block is never
/// pooled again, since whoever got the handle may have retained it.
_cl_mem* native_of(Storage& storage);

/// Throws if the storage is mapped or another library's, so that its elements must stay put.
void require_resizable(const Storage& storage);

Executor& executor_of(Storage& storage);
/// A further owner of `storage`.
StorageHandle share(Storage& storage);
/// Whether the first byte lies on a 128-byte boundary. Adopted memory may not.
bool is_aligned(const Storage& storage);

/// Returns once `source` is consumed.
void write_bytes(Storage& to, std::size_t offset, const void* source, std::size_t bytes,
                 CallSite site = CallSite::unknown());
/// Returns once `target` holds the result of all earlier work.
void read_bytes(Storage& from, std::size_t offset, void* target, std::size_t bytes,
                CallSite site = CallSite::unknown());
/// Copies as if all input were read first. The two may overlap or belong to different executors.
void copy_bytes(Storage& from, std::size_t from_offset, Storage& to, std::size_t to_offset,
                std::size_t bytes, CallSite site = CallSite::unknown());

/// Shows bytes to the host until the returned pointer's last copy is destroyed. Work on a storage
/// that is mapped throws `UsageError`.
std::shared_ptr<void> map_bytes(Storage& storage, std::size_t offset, std::size_t bytes, bool read,
                                bool write, CallSite site = CallSite::unknown());

}  // namespace kiln::detail

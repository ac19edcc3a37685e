// Untyped device memory, and transfers to and from it. Offsets and sizes are in bytes.
#pragma once

#include <cstddef>
#include <memory>

#include <kiln/core/access.hpp>
#include <kiln/exec/executor.hpp>

namespace kiln::detail {

/// A block of device memory, which keeps its executor alive and returns to its pool.
class Storage;
using StorageHandle = std::shared_ptr<Storage>;

/// Uninitialised memory from the executor's pool. Zero bytes are valid.
StorageHandle allocate(const Executor& executor, std::size_t bytes);

Executor& executor_of(Storage& storage);
/// A further owner of `storage`.
StorageHandle share(Storage& storage);
/// Whether the first byte lies on a 128-byte boundary. Adopted memory may not.
bool is_aligned(const Storage& storage);

/// Returns once `source` is consumed.
void write_bytes(Storage& to, std::size_t offset, const void* source, std::size_t bytes);
/// Returns once `target` holds the result of all earlier work.
void read_bytes(Storage& from, std::size_t offset, void* target, std::size_t bytes);
/// Copies as if all input were read first. The two may overlap or belong to different executors.
void copy_bytes(Storage& from, std::size_t from_offset, Storage& to, std::size_t to_offset,
                std::size_t bytes);

/// Shows bytes to the host until the returned pointer's last copy is destroyed. Work on a storage
/// that is mapped throws `UsageError`.
std::shared_ptr<void> map_bytes(Storage& storage, std::size_t offset, std::size_t bytes, bool read,
                                bool write);

}  // namespace kiln::detail

// Cached programs and their launch: what the layers above ask of an executor.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kiln/core/call_site.hpp>
#include <kiln/core/function_ref.hpp>
#include <kiln/exec/storage.hpp>

#include "runtime/exec/settings.hpp"
#include "runtime/exec/signature.hpp"

namespace kiln::detail {

/// The longest text that is handed to a driver.
inline constexpr std::size_t max_source_bytes = std::size_t{16} << 20;

struct ProgramSource {
  std::string name;  ///< For messages, traces and dumps.
  std::string text;  ///< Complete: it includes no file.
  std::string options;
  bool keep_signatures = false;  ///< Whether kernels' parameters will be asked for.
  /// The caller's own data about this key, handed back on every hit.
  std::shared_ptr<const void> notes = {};
  bool specialised = false;  ///< Whether its build counts as a specialisation.
};

/// A built program and its kernels.
class BuiltProgram;

struct CachedProgram {
  std::shared_ptr<BuiltProgram> program;
  std::shared_ptr<const void> notes;
};

/// Looks `key` up, and calls `print` only on a miss. Keys that print the same text and options
/// share one build. A hit allocates nothing.
CachedProgram find_program(const Executor& executor, std::span<const std::byte> key,
                           FunctionRef<ProgramSource()> print, CallSite site = CallSite::unknown());

/// Loads or builds a program that no key leads to. With `only_load`, it may return null.
std::shared_ptr<BuiltProgram> make_program(const Executor& executor, ProgramSource source,
                                           bool only_load, CallSite site);

/// Whether it came from the disk cache.
bool was_loaded(const BuiltProgram& program);

/// Keeps a short text in the disk cache, for later processes that use `program` for `purpose`.
void store_memo(const Executor& executor, const BuiltProgram& program, std::string_view purpose,
                std::string text);
std::optional<std::string> load_memo(const Executor& executor, const BuiltProgram& program,
                                     std::string_view purpose);

/// Whether each kernel of `program` runs in groups as large as its namesake in `other` does,
/// and fits the local memory.
bool allows_groups_of(const BuiltProgram& program, const BuiltProgram& other);

Specialise specialising(const Executor& executor);
/// For tests and benchmarks, in place of `KILN_SPECIALISE`.
void set_specialising(const Executor& executor, Specialise when);

const std::string& source_text(const BuiltProgram& program);

/// One for each kernel, if the program was asked for with `keep_signatures`.
const std::vector<KernelSignature>& signatures(const BuiltProgram& program);

/// The largest work-group that `kernel` can run with.
std::size_t max_group_size(BuiltProgram& program, std::string_view kernel);

/// What the driver says of a built kernel.
struct KernelLimits {
  std::size_t group_size;
  std::size_t local_bytes;  ///< Without those of its arguments.
  std::size_t device_local_bytes;
};
KernelLimits limits_of(BuiltProgram& program, std::string_view kernel);

/// One kernel argument: memory, the bytes of a value, or, with neither, local memory.
struct Argument {
  Storage* memory = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  /// Whether `value` is the handle of an image or sampler. Equal bytes may then be a new object.
  bool is_handle = false;
};

/// Gives a kernel a null pointer. On NVIDIA, each real buffer adds 0.4 microseconds to a launch.
inline constexpr const void* null_handle = nullptr;
inline constexpr Argument no_buffer = {.value = &null_handle, .size = sizeof(void*)};

struct Launch {
  std::string_view kernel;
  unsigned dimensions = 1;
  std::array<std::size_t, 3> global = {1, 1, 1};  ///< An empty grid launches nothing.
  std::array<std::size_t, 3> group = {};          ///< All zero: the driver chooses.
  CallSite site = CallSite::unknown();
  std::size_t bytes_moved = 0;  ///< For profiles; zero if unknown.
  std::string_view label = {};  ///< What profiles call it, if not the kernel's name.
};

/// Binds `arguments` and queues the kernel. Allocates nothing.
void enqueue(const Executor& executor, BuiltProgram& program, const Launch& launch,
             std::span<const Argument> arguments);

}  // namespace kiln::detail

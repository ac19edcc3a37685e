// All that the copies of an executor share.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/exec/binary_saver.hpp"
#include "runtime/exec/command_stream.hpp"
#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/disk_cache.hpp"
#include "runtime/exec/mailbox.hpp"
#include "runtime/exec/monitor.hpp"
#include "runtime/exec/pool.hpp"
#include "runtime/exec/program_cache.hpp"
#include "runtime/exec/settings.hpp"
#include "runtime/exec/staging.hpp"
#include "runtime/exec/worker.hpp"

namespace kiln::detail {

/// Each part guards itself against threads. None may own a storage, which owns this.
class ExecutorState {
 public:
  ExecutorState(const ocl::Queue& queue, DeviceTraits device_traits, Settings chosen);
  ExecutorState(const ExecutorState&) = delete;
  ExecutorState& operator=(const ExecutorState&) = delete;
  ~ExecutorState();

  /// What a call that may run out of memory is for.
  struct Need {
    std::string_view what;
    std::size_t bytes;
    /// Whether CL_OUT_OF_RESOURCES, which drivers also give for device faults, means memory.
    bool allocates = false;
  };

  /// Calls `attempt`; if memory runs out, frees what can be freed and calls it once more. Many
  /// drivers allocate only when a command first uses a buffer, so commands need this too.
  void with_memory(const Need& need, FunctionRef<void()> attempt);
  [[noreturn]] void throw_out_of_memory(const Need& need, std::string_view cause) const;
  /// `bytes` must be positive.
  Block take_block(std::size_t bytes);
  /// Comes before a build or a load, since a compiler that runs out of memory ends the process.
  void make_room_to_build(std::string_view name, bool from_source);

  /// Queues one command, after all earlier ones.
  Tick submit(const Activity& activity, Issue issue);

  void drain_background();
  /// Waits for the queue and for background copies.
  void finish();

  const ocl::Device device;
  const ocl::Context context;
  const DeviceTraits traits;
  const Settings settings;
  bool adopted_queue = false;  ///< Whether another library queues work on it too.

  CommandStream stream;
  Monitor monitor;
  Pool pool;
  Staging staging;
  Mailbox mailbox{*this};
  ProgramCache programs;
  const DiskCache disk_cache;
  BinarySaver saver;
  std::mutex background_mutex;
  Worker uploader;
  Worker downloader;

  /// Whether this process has built a program from source.
  static inline std::atomic<bool> compiler_started = false;

  std::atomic<bool> checked;
  std::atomic<Executor::Math> math = Executor::Math::exact;
  std::atomic<Specialise> specialise;
  std::atomic<std::size_t> builds = 0;
  std::atomic<std::size_t> specialisations = 0;
  std::atomic<std::size_t> disk_hits = 0;
  std::atomic<std::size_t> launches = 0;

  /// The storage behind each handle that was adopted or given out.
  std::mutex natives_mutex;
  std::map<_cl_mem*, std::weak_ptr<Storage>> natives;

  /// By name; see workspace.hpp.
  std::mutex workspaces_mutex;
  std::map<std::string_view, std::pair<ocl::RawBuffer, _cl_mem*>> workspaces;

 private:
  void reclaim_memory();
};

}  // namespace kiln::detail

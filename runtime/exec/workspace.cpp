// Makes an executor's workspaces when they are first needed.
#include "runtime/exec/workspace.hpp"

#include <vector>

#include "runtime/exec/executor_state.hpp"

namespace kiln::detail {

Argument workspace(const Executor& executor, std::string_view name) {
  ExecutorState& state = executor.detail_state();
  const std::lock_guard lock(state.workspaces_mutex);
  auto& [buffer, handle] = state.workspaces[name];
  if (!buffer) {
    const std::vector<std::byte> zeros(workspace_bytes);
    state.with_memory({"a workspace", workspace_bytes, true}, [&, &made = buffer] {
      made = ocl::RawBuffer(state.context, workspace_bytes, read_write,
                            ocl::HostMemory::copy(zeros.data()));
    });
    handle = buffer.native();
  }
  // It lives as long as the executor's kernels, so equal bytes always mean the same object.
  return {.value = &handle, .size = sizeof handle};
}

}  // namespace kiln::detail

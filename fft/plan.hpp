// One pass of a transform, ready to run on an executor.
#pragma once

#include <memory>

#include <kiln/engine/span.hpp>
#include <kiln/ocl/buffer.hpp>

#include "fft/recipe.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail::fourier {

/// It holds no executor, so that the executor's cache may hold it.
class Plan {
 public:
  /// Made once for each executor. Throws `UnsupportedError`, in the name of `algorithm`.
  static std::shared_ptr<const Plan> find(const Executor& executor, const Pass& pass,
                                          const char* algorithm, CallSite site);

  Plan(const Executor& executor, const Pass& pass, Recipe recipe, CallSite site);

  /// Queues the pass. A complex one may have one storage for both.
  void run(Storage& in, Storage& out, const char* label, CallSite site) const;

 private:
  struct Memories {
    Storage *first_input = nullptr, *complex_data = nullptr, *real_data = nullptr;
    Storage* scratch = nullptr;
  };

  void prepare(const Executor& executor, CallSite site);
  void queue(const Executor& executor, const Recipe::Launch& launch, const Memories& memories,
             const char* label, CallSite site) const;

  Pass pass_;
  Recipe recipe_;
  std::vector<std::shared_ptr<BuiltProgram>> programs_;  // By kernel.
  std::vector<ocl::RawBuffer> tables_;                   // By buffer.
};

}  // namespace kiln::detail::fourier

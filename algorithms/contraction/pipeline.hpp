// Whether a device really runs the pipeline, which rests on what no specification promises.
#pragma once

#include "algorithms/contraction/plan.hpp"

namespace kiln::detail::contraction {

/// The first call for a device in a process multiplies two small matrices there, and checks them.
bool pipeline_works(const Executor& executor);

/// As `run`, in a form that must suit the job.
void run_in(Form form, const Executor& executor, const Contraction& job, const AnyRange& out);

}  // namespace kiln::detail::contraction

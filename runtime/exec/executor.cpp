// The public face of an executor.
#include <kiln/exec/executor.hpp>

#include <kiln/exec/storage.hpp>

#include "runtime/exec/executor_state.hpp"
#include "runtime/exec/held_work.hpp"
#include "runtime/exec/lifetime.hpp"

namespace kiln {
namespace detail {
namespace {

DeviceTraits tuned_traits(const ocl::Device& device, const Settings& settings) {
  DeviceTraits traits = read_traits(device);
  if (!settings.cache_dir.empty())
    traits.tuning = load_tuning(tuning_path(settings.cache_dir, device));
  return traits;
}

Executor executor_on(const ocl::Queue& queue, DeviceTraits traits, const Settings& settings) {
  const auto lanes = traits.tuning.find(lanes_choice);
  if (!traits.gpu && lanes != traits.tuning.end() &&
      std::ranges::count(lanes_candidates, lanes->second) != 0) {
    traits.lanes = lanes->second;
  }
  return Executor(enlist(std::make_unique<ExecutorState>(queue, traits, settings)));
}

ocl::Queue new_queue(const ocl::Device& device, const Settings& settings) {
  const auto flags =
      settings.trace_file.empty() ? ocl::QueueFlags::none : ocl::QueueFlags::profiling;
  return ocl::Queue(ocl::Context(device), device, flags);
}

Executor tuned_executor(const ocl::Device& device) {
  const Settings settings = read_settings();
  // Before the queue, since this is what refuses an empty device.
  const DeviceTraits traits = tuned_traits(device, settings);
  return executor_on(new_queue(device, settings), traits, settings);
}

}  // namespace

Executor make_executor(const ocl::Device& device, const DeviceTraits& traits,
                       const Settings& settings) {
  return executor_on(new_queue(device, settings), traits, settings);
}

const DeviceTraits& traits_of(const Executor& executor) { return executor.detail_state().traits; }

Specialise specialising(const Executor& executor) { return executor.detail_state().specialise; }
void set_specialising(const Executor& executor, Specialise when) {
  executor.detail_state().specialise = when;
}

}  // namespace detail

Executor::Executor(const ocl::Device& device) : Executor(detail::tuned_executor(device)) {}

Executor Executor::from_native(_cl_command_queue* queue) {
  if (queue == nullptr) throw UsageError("Executor::from_native needs a queue, but got null.");
  const ocl::Queue shared = ocl::Queue::retain(queue);
  if (has(shared.info(ocl::queue_info::properties), ocl::QueueFlags::out_of_order)) {
    throw UsageError(
        "An executor runs its work in order, but this queue is out of order. Make one without "
        "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE in the same context.");
  }
  const detail::Settings settings = detail::read_settings();
  const Executor executor =
      detail::executor_on(shared, detail::tuned_traits(shared.device(), settings), settings);
  executor.state_->adopted_queue = true;
  return executor;
}

const ocl::Device& Executor::device() const { return state_->device; }
const ocl::Context& Executor::context() const { return state_->context; }

const ocl::Queue& Executor::queue() const {
  detail::HeldWork::run_all(state_.get());
  return state_->stream.queue();
}

_cl_command_queue* Executor::native() const { return queue().native(); }

void Executor::lend(detail::Storage* storage) const {
  if (storage == nullptr) return;
  if (executor_of(*storage) != *this) {
    throw UsageError(
        "with_native was given a buffer of another executor. Call it on buffer.executor(), or "
        "move the data with kiln::copy.");
  }
  native_of(*storage);
}

Executor::Stats Executor::stats() const {
  detail::HeldWork::run_all(state_.get());
  Stats stats{state_->builds, state_->disk_hits, state_->launches};
  stats.specialisations = state_->specialisations;
  state_->pool.report(stats);
  return stats;
}

void Executor::finish() const {
  detail::HeldWork::run_all(state_.get());
  state_->finish();
}

void Executor::trim() const {
  finish();
  state_->pool.trim();
  state_->staging.trim();
}

std::size_t Executor::pool_limit() const { return state_->pool.limit(); }
void Executor::set_pool_limit(std::size_t bytes) { state_->pool.set_limit(bytes); }

bool Executor::checked() const { return state_->checked; }

void Executor::set_checked(bool on) {
  detail::HeldWork::run_all(state_.get());
  state_->checked = on;
}

Executor::Math Executor::math() const { return state_->math; }

void Executor::set_math(Math math) {
  detail::HeldWork::run_all(state_.get());
  state_->math = math;
}

Executor& default_executor() {
  static Executor& executor = *new Executor(default_device());
  return executor;
}

}  // namespace kiln

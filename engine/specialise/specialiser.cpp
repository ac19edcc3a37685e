// Weighs a kernel's time against a build's, and makes its specialised programs.
#include "engine/specialise/specialiser.hpp"

#include <algorithm>

#include "codegen/lanes.hpp"
#include "engine/printing.hpp"
#include "engine/program_key.hpp"
#include "engine/tuning.hpp"
#include "runtime/exec/best_effort.hpp"

namespace kiln::detail {
namespace {

// With `TuningTable::speed`, these estimate the time of a call.
constexpr double widened_speed_up = 4;
constexpr double launch_seconds = 5e-6;

// Loops can be far longer than estimated. A kernel with one is also hot once its calls span this
// many builds' time, unless that would take loops longer still than this many times the estimate.
constexpr double builds_spanned = 2;
constexpr double most_underestimate = 100;

// A build must save this share of the hooks' time, and this many operations for each element.
constexpr double least_share_saved = 0.08;
constexpr double least_time_saved = 4;

std::vector<Input> inputs_of(const Specialiser::Request& call, const LoweredProgram& general) {
  const Recording& recording = call.recording;
  std::vector<Input> inputs;
  const std::vector<bool> open = open_slots(general, target_of(dialect_of(call.executor)));
  for (std::uint32_t slot = 0; slot < open.size(); ++slot) {
    if (open[slot]) inputs.push_back({Input::What::slot, slot, recording.slots[slot].kind});
  }
  for (std::uint32_t r = 0; r < recording.resources.size(); ++r) {
    if (recording.resources[r].space != Resource::Space::global) continue;
    const Node count = {.op = Op::count, .kind = Kind::i64, .imm = r};
    const bool counted = std::ranges::any_of(general.hooks, [&](const LoweredHook& hook) {
      return std::ranges::count(hook.code.nodes, count) != 0;
    });
    if (counted) inputs.push_back({Input::What::count, r});
    if (traits_of(call.executor).gpu) inputs.push_back({Input::What::misalignment, r});
  }
  for (const auto& [size, value] : call.skeleton.sizes) {
    inputs.push_back({Input::What::size, static_cast<std::uint32_t>(size)});
  }
  return inputs;
}

// Kernels that print alike can still number their slots differently.
std::string_view tape_bytes(const Recording& recording) {
  return {reinterpret_cast<const char*>(recording.tape.data()),
          recording.tape.size() * sizeof(Node)};
}

enum class Wanted { if_faster, always, if_on_disk };

CachedProgram make_special(const Specialiser::Request& call, const BuiltProgram& general_program,
                           const Facts& facts, Wanted wanted) {
  const LoweredProgram general = lower_for(dialect_of(call.executor), call.recording);
  // A CPU's walk along links waits for its loads, and literals only lead LLVM to pack it worse.
  const bool walks =
      std::ranges::any_of(general.hooks, &Obstacle::follows_links, &LoweredHook::obstacle);
  if (wanted == Wanted::if_faster && walks) return {};
  const Target target = target_of(dialect_of(call.executor));
  LoweredProgram special = specialise_program(general, target, facts);
  const double time = cost_of(special.hooks, facts).time;
  ProgramSource source = print_for(dialect_of(call.executor), special, call.skeleton);
  if (wanted == Wanted::if_faster &&
      !static_cast<const Variant*>(source.notes.get())->better_form) {
    const Cost before = cost_of(general.hooks, facts);
    const double saved = before.time - time;
    if (!before.has_loops && saved < std::max(least_time_saved, least_share_saved * before.time))
      return {};
  }
  CachedProgram made = {nullptr, std::move(source.notes)};
  made.program = make_program(call.executor, std::move(source), wanted == Wanted::if_on_disk,
                              call.skeleton.site);
  return made.program && allows_groups_of(*made.program, general_program) ? made : CachedProgram{};
}

}  // namespace

Specialiser::Specialiser(const Request& call, const LoweredProgram& general)
    : inputs_(inputs_of(call, general)), history_(inputs_) {
  const Values values = values_of(call);
  History first(inputs_);
  first.observe({values.data(), values.size()});
  const Facts facts =
      first.assume(call.recording.slots.size(), call.recording.resources.size(), false).facts;
  const DeviceTraits& device = traits_of(call.executor);
  for (const LoweredHook& hook : general.hooks) {
    if (hook.hook.name == call.skeleton.seldom_hook) continue;
    Cost cost = cost_of(hook.code, facts);
    if (device.lanes > 1 && hook.obstacle.empty()) cost.time /= widened_speed_up;
    cost_ += cost;
  }
}

Specialiser::Values Specialiser::values_of(const Request& call) const {
  Values values(inputs_.size(), boost::container::default_init);
  auto size = call.skeleton.sizes.begin();
  std::ranges::transform(inputs_, values.begin(), [&](Input input) -> std::uint64_t {
    switch (input.what) {
      case Input::What::slot: return call.recording.slots[input.number].bits;
      case Input::What::count: return call.recording.resources[input.number].count;
      case Input::What::size: return size++->value;
      default: return misalignment_of(alignment_of(call.recording.resources[input.number]));
    }
  });
  return values;
}

// One call says nothing of which values stay.
bool Specialiser::is_hot(const Request& call) {
  const DeviceTraits& device = traits_of(call.executor);
  const TuningTable::Speed speed = tuning_for(device).speed;
  const double spent = seconds_;
  seconds_ += static_cast<double>(call.skeleton.work) * cost_.time /
              (speed.operations_per_unit * static_cast<double>(device.compute_units));
  if (spent + launch_seconds * static_cast<double>(calls_++) > speed.build_seconds) return true;
  return cost_.has_loops && spent * most_underestimate > speed.build_seconds &&
         std::chrono::duration<double>(Clock::now() - since_).count() >
             builds_spanned * speed.build_seconds;
}

void Specialiser::resume(const Request& call, const BuiltProgram& general, InputValues values) {
  const std::optional<std::string> memo =
      load_memo(call.executor, general, tape_bytes(call.recording));
  if (!memo || memo->empty()) return;
  std::optional<History> history = history_.resumed(memo->substr(1), values);
  if (!history) return;
  auto [facts, guard] = history->assume(call.recording.slots.size(),
                                        call.recording.resources.size(), memo->front() == 'r');
  special_ = make_special(call, general, facts, Wanted::if_on_disk);
  if (!special_.program) return;
  guard_ = std::move(guard);
  history_ = std::move(*history);
}

// Other threads go on meanwhile with what there is.
void Specialiser::build(const Request& call, const BuiltProgram& general,
                        std::unique_lock<std::mutex>& lock) {
  const bool last = --builds_left_ == 0;
  History::Assumptions assumed =
      history_.assume(call.recording.slots.size(), call.recording.resources.size(), last);
  const std::string memo = (last ? "r" : " ") + history_.pattern();
  CachedProgram made;
  if (specialising(call.executor) == Specialise::always) {
    made = make_special(call, general, assumed.facts, Wanted::always);
  } else {
    building_ = true;
    lock.unlock();
    // The general program works, so a failure here is no reason to fail the call.
    best_effort([&] { made = make_special(call, general, assumed.facts, Wanted::if_faster); });
    lock.lock();
    building_ = false;
  }
  seconds_ = 0;
  calls_ = 0;
  since_ = Clock::now();
  if (!made.program) {
    // Later calls can only leave fewer facts.
    builds_left_ = 0;
    idle_ = !special_.program;
    return;
  }
  special_ = std::move(made);
  guard_ = std::move(assumed.guard);
  store_memo(call.executor, general, tape_bytes(call.recording), memo);
}

CachedProgram Specialiser::choose(const Request& call, const BuiltProgram& general) {
  const Specialise when = specialising(call.executor);
  if (when == Specialise::off || idle_) return {};
  const Values gathered = values_of(call);
  const InputValues values(gathered.data(), gathered.size());
  std::unique_lock lock(mutex_);
  if (std::exchange(first_call_, false)) {
    since_ = Clock::now();
    if (was_loaded(general)) best_effort([&] { resume(call, general, values); });
  }
  if (special_.program && guard_.admits(values)) return special_;
  if (builds_left_ == 0) return {};
  history_.observe(values);
  if (building_ || !(when == Specialise::always || is_hot(call))) return {};
  build(call, general, lock);
  return special_.program && guard_.admits(values) ? special_ : CachedProgram{};
}

}  // namespace kiln::detail

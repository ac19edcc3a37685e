// Notes the work whose code is not known: uploads, copies of bytes, and every other algorithm.
#include "algorithms/gradient/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "dsl/recording.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::gradient {
namespace {

// Its results are kept for as long as a later call may have to run again.
class RunsOnce : public Operation {
 public:
  [[nodiscard]] bool can_run_again() const final { return false; }
  void run_again(std::span<const StorageHandle>, std::span<StorageHandle>, CallSite) const final {
    throw Error("Kiln's fault, please report it: the result of a call was not kept.");
  }
};

class Unknown final : public RunsOnce {
 public:
  explicit Unknown(std::string what) : what_(std::move(what)) {}

  [[nodiscard]] std::string_view obstacle() const override { return what_; }
  void pull_back(std::span<const StorageHandle>, std::span<GradientBuffer* const>,
                 CallSite) const override {
    throw Error("Kiln's fault, please report it: a call without a derivative was not refused.");
  }

 private:
  std::string what_;
};

// Constants replace some elements.
class Upload final : public RunsOnce {
 public:
  Upload(std::size_t first, std::size_t count) : first_(first), count_(count) {}

  void pull_back(std::span<const StorageHandle>, std::span<GradientBuffer* const> gradients,
                 CallSite site) const override {
    fill_with_zeros(subspan(gradients[0]->sum, first_, count_), site);
  }

 private:
  std::size_t first_, count_;
};

// The elements in those bytes, if they are whole ones.
std::optional<Span> elements_in(const Watcher::Part& part, const Type* type) {
  if (type == nullptr || part.offset % type->size != 0 || part.bytes % type->size != 0 ||
      &part.storage != &part.storage.whole()) {
    return std::nullopt;
  }
  return Span{share(part.storage), part.offset / type->size, part.bytes / type->size, type};
}

}  // namespace

void Recorder::run_noted(FunctionRef<void()> run) {
  const Unrecorded unrecorded;
  const bool failed_before = std::exchange(failed_, true);
  run();
  failed_ = failed_before;
}

void Recorder::add_unknown(std::string what, CallSite site, std::span<const Use> uses, bool leaks) {
  Flow flow = Flow::none;
  for (const Use& use : uses) {
    if (flow_of(*use.storage) != Flow::none) flow = Flow::both;
  }
  if (leaks && flow != Flow::none && !escape_) escape_ = {Origin(site), tape.size()};
  std::vector<Touch> touches;
  for (const Use& use : uses) {
    Storage* const whole = &use.storage->whole();
    if (!use.written || std::ranges::count(touches, whole, &Touch::storage) != 0) continue;
    touches.push_back({whole, use.type, false, false, Touch::Writes::part, flow});
  }
  const Unrecorded unrecorded;
  tape.add(std::make_unique<Unknown>(std::move(what)), touches, site);
}

void Recorder::will_run(std::string_view name, CallSite site, std::span<const Use> uses,
                        bool leaks) {
  add_unknown(fmt::format("the call '{}'", name), site, uses, leaks);
}

void Recorder::will_upload(const Part& to) {
  const bool all = to.bytes >= to.storage.whole().reach;
  const std::optional<Span> elements = elements_in(to, tape.type_of(to.storage));
  if (!all && !elements) {
    const Use use = {&to.storage, true};
    return add_unknown("a store by the host to a part of an element", CallSite::unknown(),
                       {&use, 1}, false);
  }
  const Span part = elements.value_or(Span{});
  const Touch touch = {&to.storage.whole(), part.type, false, false,
                       all ? Touch::Writes::all : Touch::Writes::part};
  const Unrecorded unrecorded;
  tape.add(std::make_unique<Upload>(part.first, part.count), {&touch, 1}, CallSite::unknown());
}

void Recorder::will_show(Storage& storage, CallSite site) {
  if (!escape_ && flow_of(storage) != Flow::none) escape_ = {Origin(site), tape.size()};
}

void Recorder::copy(const Part& from, const Part& to, CallSite site, FunctionRef<void()> run) {
  const Type* const type = tape.type_of(from.storage);
  const std::optional<Span> in = elements_in(from, type), out = elements_in(to, type);
  const bool on_one_executor = from.storage.executor() == to.storage.executor();
  if (in && out && on_one_executor) {
    const auto body = [&](const IndexValue& i) {
      store_to(*out, term(i), leaves_at(AnyRange(*in), i));
    };
    const NotTracing outside;
    return map(std::array{in->count}, body, site, run);
  }
  if (flow_of(from.storage) == Flow::none) {
    will_upload(to);
  } else {
    add_unknown(on_one_executor ? "a copy of bytes" : "a copy between executors", site,
                std::array<Use, 2>{{{&from.storage, false}, {&to.storage, true, type}}}, false);
  }
  run_noted(run);
}

void Recorder::check_complete(const Span& result) const {
  if (failed_) {
    throw UsageError(
        "A call inside kiln::value_and_grad failed, and the lambda went on. What that call wrote "
        "is not known, and so neither is the gradient.");
  }
  if (tape.age_of(*result.storage) == 0 && !has_slopes(tape.flow_of(*result.storage))) {
    throw UsageError(
        "The lambda of kiln::value_and_grad returns a Scalar that it did not compute. Make all the "
        "calls that lead to it inside the lambda, on the same thread.");
  }
  if (!escape_ || tape.age_of(*result.storage) <= escape_->calls_before) return;
  escape_->origin.refuse(
      "kiln::value_and_grad cannot follow a derivative through the host, an image or a native "
      "handle, and this call takes values there that depend on a listed buffer. Keep them on the "
      "device, as kiln::async::sum does. If they only steer or report, read them inside "
      "kiln::stop_gradient.");
}

}  // namespace kiln::detail::gradient

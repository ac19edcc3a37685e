// Chooses the form of each launch, and submits it.
#include "algorithms/fusion/launcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "algorithms/axis/plan.hpp"
#include "algorithms/fusion/pattern.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "core/system.hpp"
#include "engine/elementwise/transform.hpp"
#include "engine/skeleton_program.hpp"
#include "engine/submit.hpp"
#include "ranges/shapes/tiles/plan.hpp"
#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/executor_state.hpp"

namespace kiln::detail::fusion {
namespace {

// Of the kernels that start with one statement. A program whose calls never come in the same order
// would otherwise spend its time on builds.
constexpr std::size_t most_variants = 96;
constexpr std::size_t most_variants_in_scope = 16;

constinit std::atomic<std::size_t> failures = 0;

Span span_of(const Piece& piece, const Held& held) {
  return {held.buffers[piece.buffer], piece.first, piece.count, piece.type};
}

CallSite first_site(const Group& group, const Held& held) {
  for (const Member& member : group.members) {
    if (held.of(member).site.file != nullptr) return held.of(member).site;
  }
  return CallSite::unknown();
}

// Calls `launch` with the held calls, and again with lower limits while its kernel does not fit.
template <class Launch>
void fitted(const Held& held, const Launch& launch) {
  fit_to_kernels(held.device, [&](const DeviceTraits& device) {
    launch(Held{held.statements, held.buffers, held.executor, device, held.contracts});
  });
}

// Nothing if the usual planner would want another trace for it.
std::optional<Call> plan_alone(const Statement& s, const Held& held) {
  const Trace& trace = s.pattern->trace;
  const std::vector<Hook>& hooks = trace.recording().hooks;
  if (!s.walks && !s.folds())
    return plan_elementwise(trace, s.volume(), s.overlap, held.device, s.site);
  const Type& loaded = *hooks[first_hook].result;
  if (s.work == Work::map)
    return plan_tiles(trace, {s.shape, loaded, s.overlap, s.site}, held.device);
  if (s.work == Work::fold) {
    Call call = plan_reduce(trace, s.volume(), loaded, *hooks[finish_hook].result, s.commutative,
                            held.device, s.site);
    call.memories[reduce_result.number].storage = held.buffers[s.touches.back().buffer];
    return call;
  }
  const Extents<2> extents = {s.shape.lines(), s.shape.width};
  const Lines lines(extents, Axis(1));
  const LineCut cut(lines, loaded, FoldOrder::any, false, held.device);
  if (cut.splits != 1) return std::nullopt;
  return plan_lines(trace, {lines, cut, loaded, FoldOrder::any, LinePass::reduce, false, s.site},
                    held.device);
}

}  // namespace

std::size_t failed_fusions() { return failures; }

std::string lines_of(std::span<const Group* const> groups, const Held& held) {
  std::set<std::pair<std::string_view, int>> sites;
  for (const Group* group : groups) {
    for (const Member& member : group->members) {
      const CallSite site = held.of(member).site;
      if (site.file != nullptr) sites.emplace(site.file, site.line);
    }
  }
  std::vector<std::string> parts;
  std::string_view last_file;
  for (const auto& [file, line] : sites) {
    const bool same = std::exchange(last_file, file) == file;
    parts.push_back(same ? std::to_string(line)
                         : fmt::format("{}:{}", os::text_of(os::path_from(file).filename()), line));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

const Fused* Launcher::find(std::span<const Group* const> groups, Version version,
                            const Held& held) {
  SmallVector<std::uint64_t, 2 * most_stages + 3> words = {static_cast<std::uint64_t>(version),
                                                           held.device.gpu, held.contracts};
  for (const Group* group : groups) words.insert(words.end(), {group->code.high, group->code.low});
  last_key_ = digest_of_bytes(words.data(), words.size() * sizeof words[0]);
  if (const auto found = fused_.find(last_key_); found != fused_.end()) return found->second.get();

  const Group& group = *groups.front();
  if (group.members.size() > 1 || version == Version::steps) {
    Variants& variants = variants_[held.of(group.members.front()).code];
    if (variants.in_all == most_variants || variants.in_scope == most_variants_in_scope)
      return nullptr;
    variants = {variants.in_all + 1, variants.in_scope + 1};
  }
  auto fused = std::make_unique<Fused>();
  if (version == Version::steps) {
    splice_steps(*fused, groups, held);
  } else {
    const auto splice = group.form == Group::Form::map    ? splice_map
                        : group.form == Group::Form::fold ? splice_fold
                                                          : splice_rows;
    splice(*fused, group, held, version);
  }
  return (fused_[last_key_] = std::move(fused)).get();
}

void Launcher::give_up(const Digest& kernel) {
  fused_[kernel] = nullptr;
  ++failures;
}

void Launcher::submit_joined(Call& call, std::span<const Group* const> groups, const Held& held) {
  std::string label;
  if (held.executor.detail_state().monitor.watched() || collecting_sources()) {
    std::size_t calls = 0;
    for (const Group* group : groups) calls += group->members.size();
    const std::string lines = lines_of(groups, held);
    label = fmt::format("fused {} of {} call{}{}{}", call.skeletons.front().name, calls,
                        calls == 1 ? "" : "s", lines.empty() ? "" : " at ", lines);
    // A file's name must not end the comment.
    std::string comment = "// " + label;
    std::erase_if(comment, [](char c) { return c == '\n' || c == '\r'; });
    note_source(comment);
  }
  call.label = label;
  try {
    submit(held.executor, call);
  } catch (...) {
    started_ = call.started;
    throw;
  }
}

Launcher::Outcome Launcher::launch_group(const Group& group, const Held& held) {
  using enum Version;
  const std::array groups = {&group};
  const CallSite site = first_site(group, held);
  // In the order of preference. The last suits any shape.
  SmallVector<Version, 2> versions = {flat};
  if (group.form == Group::Form::map && group.walks) versions = {walking, flat};
  if (group.form == Group::Form::fold) versions = {fold_version(group, held.device)};
  if (group.form == Group::Form::rows) versions = {kept_rows, streamed_rows};
  for (const Version version : versions) {
    if (version == kept_rows && !held.device.gpu) continue;
    const Fused* const fused = find(groups, version, held);
    if (fused == nullptr) break;
    const Bound bound(*fused, group, held);
    std::optional<Call> call =
        group.form == Group::Form::map    ? plan_map(*fused, group, held, version, site)
        : group.form == Group::Form::fold ? plan_fold(*fused, group, held, version, site)
                                          : plan_rows(*fused, group, held, version, site);
    if (!call) continue;
    submit_joined(*call, groups, held);
    if (group.form == Group::Form::fold) share_message(*fused, group, held, *call);
    return Outcome::queued;
  }
  return Outcome::declined;
}

Launcher::Outcome Launcher::launch(const Plan& plan, const Run& run, const Held& held) {
  started_ = false;
  Outcome outcome = Outcome::declined;
  fitted(held, [&](const Held& limited) { outcome = launch_run(plan, run, limited); });
  return outcome;
}

Launcher::Outcome Launcher::launch_run(const Plan& plan, const Run& run, const Held& held) {
  const std::span groups = std::span(plan.groups).subspan(run.first, run.count);
  if (run.count == 1) return launch_group(groups.front(), held);
  const auto listed = stages_of(groups);
  const std::span stages(listed.data(), listed.size());
  const Fused* const fused = find(stages, Version::steps, held);
  if (fused == nullptr) return Outcome::declined;
  Call call = plan_steps(*fused, stages, plan, run, held, table_, first_site(groups.front(), held));
  submit_joined(call, stages, held);
  // A driver may keep a kernel back behind its table's upload, and the host has more steps to
  // trace.
  best_effort([&] { held.executor.detail_state().stream.queue().flush(); });
  return Outcome::queued;
}

void Launcher::launch_alone(const Statement& s, const Held& held) {
  if (s.work == Work::copy)
    return copy_span(span_of(s.touches[0], held), span_of(s.touches[1], held), s.site);
  fitted(held, [&](const Held& limited) { launch_statement(s, limited); });
}

void Launcher::launch_statement(const Statement& s, const Held& held) {
  {
    const Bound bound(s, held);
    if (std::optional<Call> call = plan_alone(s, held)) return submit(held.executor, *call);
  }
  // As a group of its own, which stores all that it writes.
  const std::vector<BufferState> all_alive(held.buffers.size());
  const Held alone = {{&s, 1}, held.buffers, held.executor, held.device, held.contracts};
  for (const Group& group : plan_groups(alone.statements, all_alive, held.device).groups) {
    if (launch_group(group, alone) == Outcome::declined)
      throw Error("Kiln's fault, please report it: a held call has no kernel.");
  }
}

}  // namespace kiln::detail::fusion

// Prints branches and loops, and keeps their masks.
#include "codegen/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "codegen/lanes.hpp"
#include "codegen/literal.hpp"

namespace kiln::detail {

void Writer::line(std::string_view text) {
  const std::string indent(2 * (form_.indent + regions_.size()), ' ');
  out_ += indent;
  for (const char c : text) out_ += c == '\n' ? "\n    " + indent : std::string(1, c);
  out_ += '\n';
}

std::string Writer::fresh(char letter) { return fmt::format("{}{}", letter, names_[letter]++); }

Text Writer::named(const Text& x, char letter) {
  const std::string name = fresh(letter);
  line(fmt::format("const {} {} = {};", value_type(x.kind, x.lanes), name, x.source));
  return {name, x.kind, x.lanes};
}

bool Writer::diverges_from(std::size_t depth) const {
  return std::ranges::any_of(std::span(regions_).subspan(depth), [&](const Region& region) {
    return divergent(region.opener) && !region.narrows;
  });
}

// An arm that no lane takes is skipped, so its uniform loads and divisions stay guarded.
void Writer::begin_arm(Id opener, const Text& condition, bool taken) {
  Text arm = taken ? condition : operation_text({.op = Op::complement}, {{condition}});
  if (mask() != nullptr) arm = operation_text({.op = Op::bit_and}, {{*mask(), arm}});
  if (arm.level != Text::atom) arm = named(arm, 'm');
  line(fmt::format("if ({}) {{", any_text(arm)));
  regions_.push_back({opener, arm, condition});
}

void Writer::begin_if(Id id, const Text& condition) {
  if (divergent(id)) return begin_arm(id, named(condition, 'm'), true);
  line(fmt::format("if ({}) {{", condition.source));
  regions_.push_back({id, mask() != nullptr ? std::optional(*mask()) : std::nullopt});
}

void Writer::begin_else() {
  const Region region = close_region();
  line(divergent(region.opener) ? "}" : "} else {");
  if (!divergent(region.opener)) return regions_.push_back(region);
  begin_arm(region.opener, region.condition, false);
  regions_.back().live = region.live;
}

// Also closes the guards that narrowed its mask.
Writer::Region Writer::close_region() {
  while (regions_.back().narrows) {
    regions_.pop_back();
    line("}");
  }
  Region region = std::move(regions_.back());
  regions_.pop_back();
  return region;
}

// Lanes that have left a loop must not run what follows in the arms around the break.
void Writer::end(Id id) {
  const Region closed = close_region();
  line("}");
  if (form_.widening && form_.widening->grouped[closed.opener]) {
    regions_.pop_back();
    line("}");
  }
  const std::optional<Text>& live = closed.live;
  if (!live || code_[regions_.back().opener].op != Op::begin_if) return;
  const Op next = code_[std::ranges::find(code_.order, id)[1]].op;
  if (next == Op::end || next == Op::begin_else) return;
  const Text rest = named(operation_text({.op = Op::bit_and}, {{*mask(), *live}}), 'm');
  line(fmt::format("if ({}) {{", any_text(rest)));
  regions_.push_back({.opener = regions_.back().opener, .mask = rest, .narrows = true});
}

// Opens a loop over the different starts of `loop`, and returns the present one.
Text Writer::begin_group(Id loop, const Text& from) {
  const Kind kind = code_[loop].kind;
  const Text starts = named(from);
  const Text waiting = {fresh('m'), Kind::boolean, form_.lanes};
  line(fmt::format("for (int{} {} = {}; {};) {{", form_.lanes, waiting.source,
                   mask() != nullptr ? mask()->source : "-1", any_text(waiting)));
  regions_.push_back({loop, std::nullopt});
  line(fmt::format("const long lane = kiln_first{}({});", form_.lanes, waiting.source));
  Text start = named({fmt::format("KILN_LANE({}, {})", value_type(kind, 1), starts.source), kind});
  const Text alike = operation_text({.op = Op::equal}, {{starts, start}});
  regions_.back().mask = named(operation_text({.op = Op::bit_and}, {{waiting, alike}}), 'm');
  line(fmt::format("{} &= ~{};", waiting.source, mask()->source));
  return start;
}

Text Writer::begin_loop(Id id, const Text& from, const Text& to) {
  const Node& node = code_[id];
  const bool grouped = form_.widening && form_.widening->grouped[id];
  const Text first = grouped ? begin_group(id, from) : from;
  std::optional<Text> live = mask() != nullptr ? std::optional(*mask()) : std::nullopt;
  if (divergent(id)) {
    const std::string name = fresh('m');
    line(fmt::format("int{} {} = {};", form_.lanes, name, live ? live->source : "-1"));
    live = Text{name, Kind::boolean, form_.lanes};
  }
  const auto carries_float = [&](const Node& other) {
    return other.op == Op::assign && is_float(code_[other.in[0]].kind);
  };
  if (target_.reorders_loops && !target_.relaxed &&
      std::ranges::any_of(code_.nodes, carries_float)) {
    line("#pragma clang loop vectorize(disable) interleave(disable) unroll(disable)");
  }
  if (node.op == Op::begin_loop) {
    line("for (;;) {");
    regions_.push_back({id, live});
    return {};
  }
  if (target_.unroll_in_groups && is_inner_loop_of_group(code_, id)) {
    const std::uint64_t passes = code_[node.in[1]].imm - code_[node.in[0]].imm;
    // Unrolled whole, it would leave PoCL nothing to turn inside out.
    if (passes >= 8)
      line(fmt::format("#pragma unroll {}", std::min<std::uint64_t>(passes / 4, 16)));
  }
  const bool varies = form_.widening && form_.widening->varying[node.in[0]] && !grouped;
  Text counter = {fresh('k'), node.kind, varies ? form_.lanes : 1};
  const Text goes_on = operation_text({.op = Op::less}, {{counter, to}});
  const std::string test =
      goes_on.lanes == 1
          ? goes_on.source
          : any_text({live->source + " &= " + goes_on.source, Kind::boolean, form_.lanes});
  line(fmt::format("for ({} {} = {}; {}; ++{}) {{", value_type(node.kind, counter.lanes),
                   counter.source, first.source, test, counter.source));
  regions_.push_back({id, live});
  return counter;
}

void Writer::break_loop() {
  const auto loop = std::find_if(regions_.rbegin(), regions_.rend(), [&](const Region& region) {
    return code_[region.opener].op != Op::begin_if;
  });
  if (!divergent(loop->opener)) return line("break;");
  const std::string live = loop->mask->source;
  line(fmt::format("{} &= ~{};", live, mask()->source));
  line(fmt::format("if (!{}) break;", any_text(*loop->mask)));
  for (auto arm = regions_.rbegin(); arm != loop; ++arm) arm->live = loop->mask;
}

}  // namespace kiln::detail

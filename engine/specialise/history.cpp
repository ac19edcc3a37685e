// Follows the inputs of a kernel, and turns what never changed into facts.
#include "engine/specialise/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <sstream>

namespace kiln::detail {
namespace {

constexpr std::uint64_t int_bound = std::uint64_t{1} << 31;
// Two numbers this small multiply within an int.
constexpr std::uint64_t least_bound = 1 << 15;

}  // namespace

bool Guard::admits(InputValues values) const {
  bool all = true;
  for (std::size_t k = 0; k < limits_.size(); ++k) {
    const Limit& limit = limits_[k];
    all &= values[k] - limit.least <= limit.spread && values[k] == values[limit.equal_to];
  }
  return all;
}

History::History(std::vector<Input> inputs)
    : inputs_(std::move(inputs)), records_(inputs_.size()) {}

void History::observe(InputValues values) {
  for (std::size_t k = 0; k < records_.size(); ++k) {
    Record& record = records_[k];
    record.changed = record.changed || (started_ && values[k] != record.last);
    record.outgrew = record.outgrew || (record.bound != 0 && values[k] >= record.bound);
    record.last = values[k];
    record.most = std::max(record.most, values[k]);
    // A collision would only assume what the guard then refuses.
    record.trail = std::rotl(record.trail ^ values[k], 29) * 0x9e3779b97f4a7c15;
  }
  started_ = true;
}

// Zero if there is none worth testing.
std::uint64_t History::bound_for(std::size_t k, bool roomy) const {
  const Record& record = records_[k];
  const Kind kind = inputs_[k].kind;
  if (!is_integer(kind) || size_of(kind) < 4 || record.most >= int_bound) return 0;
  if (roomy || record.outgrew) return inputs_[k].what == Input::What::slot && roomy ? 0 : int_bound;
  return std::clamp(4 * std::bit_ceil(record.most + 1), least_bound, int_bound);
}

History::Assumptions History::assume(std::size_t slots, std::size_t resources, bool roomy) {
  Assumptions assumed;
  Facts& facts = assumed.facts;
  facts.slots.resize(slots);
  facts.counts.resize(resources);
  facts.alignments.resize(resources, Alignment::none);
  std::map<std::pair<Kind, std::uint64_t>, std::uint32_t> first_with_trail;
  for (std::uint32_t k = 0; k < records_.size(); ++k) {
    const Input input = inputs_[k];
    Record& record = records_[k];
    Guard::Limit& limit = assumed.guard.limits_.emplace_back(Guard::Limit{record.last, 0, k});
    if (input.what == Input::What::misalignment) {
      limit = {0, record.most, k};
      facts.alignments[input.number] =
          static_cast<Alignment>(misalignment_of(Alignment::none) - record.most);
      continue;
    }
    Fact& fact = input.what == Input::What::slot    ? facts.slots[input.number]
                 : input.what == Input::What::count ? facts.counts[input.number]
                                                    : facts.sizes[input.number];
    fact = {Fact::Is::literal, record.last};
    if (!record.changed) continue;
    record.bound = bound_for(k, roomy);
    fact = {record.bound != 0 ? Fact::Is::below : Fact::Is::unknown, record.bound};
    limit = {0, record.bound - 1, k};
    if (input.what != Input::What::slot) continue;
    const std::uint32_t first =
        first_with_trail.try_emplace({input.kind, record.trail}, k).first->second;
    if (first == k || records_[first].last != record.last) continue;
    limit.equal_to = first;
    fact.same_as = inputs_[first].number;
  }
  return assumed;
}

std::string History::pattern() const {
  std::string text;
  for (std::size_t k = 0; k < records_.size(); ++k) {
    const Record& record = records_[k];
    if (record.changed)
      text += fmt::format("{} {} {} {:d}\n", k, record.most, record.trail, record.outgrew);
  }
  return text;
}

std::optional<History> History::resumed(const std::string& pattern, InputValues values) const {
  History history(inputs_);
  history.observe(values);
  std::istringstream lines(pattern);
  lines.imbue(std::locale::classic());
  Record stored = {.changed = true};
  for (std::size_t k = 0; lines >> k >> stored.most >> stored.trail >> stored.outgrew;) {
    if (k >= inputs_.size()) return std::nullopt;
    const bool aligns = inputs_[k].what == Input::What::misalignment;
    if (aligns && stored.most > misalignment_of(Alignment::none)) return std::nullopt;
    stored.last = values[k];
    stored.most = std::max(stored.most, values[k]);
    history.records_[k] = stored;
  }
  return history;
}

}  // namespace kiln::detail

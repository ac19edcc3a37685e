// Lists what a text may expand to, by trying each region that defines one of its macros both ways.
#include "kernels/module/definitions.hpp"

#include <range/v3/view/reverse.hpp>

#include <algorithm>

#include "kernels/module/lines.hpp"
#include "kernels/module/macros.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_outcomes = 1024;

}  // namespace

void Definitions::note(std::string_view directive, std::string_view operand) {
  const std::string word(leading_identifier(operand));
  const std::string_view rest = operand.substr(word.size());
  if (directive == "define") {
    changes_[word].push_back({Change::Kind::define, region(), std::string(rest)});
  } else if (directive == "undef") {
    changes_[word].push_back({Change::Kind::undefine, region()});
  } else if (directive == "pragma" && (word == "push_macro" || word == "pop_macro")) {
    const std::string name(leading_identifier(rest.substr(rest.find('"') + 1)));
    changes_[name].push_back(
        {word == "push_macro" ? Change::Kind::push : Change::Kind::pop, region()});
  }
}

std::vector<Definitions::Outcome> Definitions::outcomes(std::string_view text,
                                                        std::string_view file) const {
  const std::string file_literal = string_literal(file);
  std::vector<Outcome> found(1);
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (found.size() > max_outcomes) return {};
    std::map<std::size_t, bool> assumed = found[k].entered;
    // A region that is met for the first time is taken as entered, and left out in a later round.
    const auto entered = [&](std::size_t region) {
      if (std::binary_search(open_.begin(), open_.end(), region)) return true;
      if (const auto known = assumed.find(region); known != assumed.end()) return known->second;
      found.push_back({assumed, {}});
      found.back().entered[region] = false;
      return assumed[region] = true;
    };
    const auto lookup = [&](const std::string& name) -> const std::string* {
      if (name == "__FILE__") return &file_literal;
      const auto known = changes_.find(name);
      if (known == changes_.end()) return nullptr;
      std::size_t pops = 0;
      for (const Change& change : ranges::views::reverse(known->second)) {
        const bool defines = change.kind == Change::Kind::define;
        const bool sets = defines || change.kind == Change::Kind::undefine;
        if ((sets && pops != 0) || !entered(change.region)) continue;
        if (sets) return defines ? &change.definition : nullptr;
        if (change.kind == Change::Kind::pop) {
          ++pops;
        } else if (pops != 0) {
          --pops;
        }
      }
      return nullptr;
    };
    std::optional<std::string> expanded = expand_macros(text, lookup);
    found[k] = {std::move(assumed), std::move(expanded)};
  }
  return found;
}

}  // namespace kiln::detail

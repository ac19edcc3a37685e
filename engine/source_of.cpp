// Collects the text of the programs that a thread uses.
#include <kiln/engine/source_of.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include <kiln/engine/holding.hpp>

#include "engine/skeleton_program.hpp"

namespace kiln::detail {
namespace {

struct Collector;
constinit thread_local Collector* innermost_collector = nullptr;

struct Collector {
  ~Collector() { innermost_collector = outer; }

  Collector* outer = std::exchange(innermost_collector, this);
  std::vector<std::string> texts;
};

}  // namespace

bool collecting_sources() { return innermost_collector != nullptr; }

void note_source(std::string_view text) {
  for (Collector* c = innermost_collector; c != nullptr; c = c->outer) {
    if (std::ranges::find(c->texts, text) == c->texts.end()) c->texts.emplace_back(text);
  }
}

std::string collect_sources(FunctionRef<void()> calls) {
  queue_held_calls();
  Collector collector;
  calls();
  queue_held_calls();
  return fmt::format("{}", fmt::join(collector.texts, "\n"));
}

}  // namespace kiln::detail

// Adds up and prints the rows of a profile.
#include <kiln/exec/profile.hpp>

#include <fmt/core.h>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>

#include <algorithm>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/executor_state.hpp"
#include "runtime/exec/held_work.hpp"
#include "runtime/exec/lifetime.hpp"

namespace kiln {
namespace detail {
namespace {

struct RunningTallies {
  std::mutex mutex;
  std::vector<std::shared_ptr<Tally>> tallies;
};

RunningTallies& running() {
  static auto& instance = *new RunningTallies;
  return instance;
}

}  // namespace

std::shared_ptr<Tally> Tally::start(std::optional<Executor> executor) {
  HeldWork::run_all(executor ? &executor->detail_state() : nullptr);
  auto tally = std::make_shared<Tally>();
  if (executor) tally->only_ = &executor->detail_state().monitor;
  tally->executor_ = std::move(executor);
  const std::lock_guard lock(running().mutex);
  running().tallies.push_back(tally);
  ++running_count;
  return tally;
}

void Tally::stop() {
  {
    const std::lock_guard lock(running().mutex);
    running_count -=
        std::erase_if(running().tallies, [&](const auto& t) { return t.get() == this; });
  }
  executor_.reset();
}

std::vector<std::shared_ptr<Tally>> Tally::running_for(const Monitor& monitor) {
  std::vector<std::shared_ptr<Tally>> found;
  const std::lock_guard lock(running().mutex);
  for (const auto& tally : running().tallies) {
    if (tally->watches(monitor)) found.push_back(tally);
  }
  return found;
}

void Tally::add(const Activity& activity, std::int64_t nanoseconds) {
  const std::string name(activity.name);
  const std::string site = short_name(activity.site);
  const std::lock_guard lock(mutex_);
  Profile::Row& row = rows_.try_emplace({name, site}, Profile::Row{name, site}).first->second;
  ++row.calls;
  row.seconds += static_cast<double>(nanoseconds) / 1e9;
  row.bytes += activity.bytes;
}

std::vector<Profile::Row> Tally::rows() const {
  const std::lock_guard lock(mutex_);
  return ranges::to_vector(ranges::views::values(rows_));
}

}  // namespace detail

double Profile::Row::gigabytes_per_second() const {
  return seconds > 0 ? static_cast<double>(bytes) / seconds / 1e9 : 0;
}

Profile::Profile(std::FILE* out) : tally_(detail::Tally::start(std::nullopt)), out_(out) {}

Profile::Profile(const Executor& executor, std::FILE* out)
    : tally_(detail::Tally::start(executor)), out_(out) {}

Profile::~Profile() {
  if (out_ != nullptr) detail::best_effort([&] { std::fputs(report().c_str(), out_); });
  tally_->stop();
}

std::vector<Profile::Row> Profile::rows() const {
  for (const auto& state : detail::live_executors()) {
    if (!tally_->watches(state->monitor)) continue;
    detail::HeldWork::run_all(state.get());
    state->drain_background();
    state->monitor.flush();
  }
  std::vector<Row> rows = tally_->rows();
  std::sort(rows.begin(), rows.end(),
            [](const Row& a, const Row& b) { return a.seconds > b.seconds; });
  return rows;
}

std::string Profile::report() const {
  const std::vector<Row> all = rows();
  std::size_t width = 0;
  for (const Row& row : all) width = std::max(width, row.name.size());
  constexpr std::string_view line = "{:>8} {:>11} {:>11} {:>9}  {:<{}}  {}\n";
  std::string text =
      fmt::format(line, "calls", "total ms", "mean us", "GB/s", "what", width, "where");
  for (const Row& row : all) {
    text += fmt::format(line, row.calls, fmt::format("{:.3f}", row.seconds * 1e3),
                        fmt::format("{:.1f}", row.seconds * 1e6 / static_cast<double>(row.calls)),
                        row.bytes != 0 ? fmt::format("{:.1f}", row.gigabytes_per_second()) : "-",
                        row.name, width, row.site.empty() ? "-" : row.site);
  }
  return text;
}

}  // namespace kiln

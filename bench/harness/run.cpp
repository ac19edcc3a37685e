// Takes the warm median of a contender's wall-clock times.
#include <algorithm>
#include <chrono>
#include <vector>

#include "bench/harness/bench.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t fewest_runs = 3;
constexpr std::size_t most_runs = 2001;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

void Run::time(const Step& work, const Check& check) {
  time([] {}, work, check);
}

void Run::time(const Step& prepare, const Step& work, const Check& check) {
  const auto once = [&] {
    prepare();
    const auto start = Clock::now();
    work();
    return seconds_since(start);
  };

  result_.failure = "WRONG RESULT";
  once();
  if (!check()) return;

  // The device has idled during the check, so its clocks are given time to rise again.
  auto start = Clock::now();
  while (seconds_since(start) < budget_ / 5) once();

  std::vector<double> times;
  start = Clock::now();
  while (times.size() < fewest_runs ||
         (times.size() < most_runs && seconds_since(start) < budget_)) {
    times.push_back(once());
  }
  if (!check()) return;

  std::sort(times.begin(), times.end());
  result_.seconds = times[times.size() / 2];
  result_.failure.clear();
}

}  // namespace bench

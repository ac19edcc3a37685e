// kiln-gradients: times gradients beside their values, and shows the memory of long time loops.
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>

#include "bench/gradients/losses.hpp"

namespace {

using Clock = std::chrono::steady_clock;

// The median times of both, which take turns. The first half of the time goes to warming up.
std::array<double, 2> milliseconds_of(const bench::Loss& loss, double seconds) {
  std::array<std::vector<double>, 2> times;
  for (int half = 0; half < 2; ++half) {
    times = {};
    const auto end = Clock::now() + std::chrono::duration<double>(seconds / 2);
    while (times[0].size() < 3 || Clock::now() < end) {
      for (const bool with_gradient : {false, true}) {
        const auto start = Clock::now();
        with_gradient ? static_cast<void>(loss.gradient()) : static_cast<void>(loss.value());
        kiln::default_executor().finish();
        times[with_gradient ? 1 : 0].push_back(
            std::chrono::duration<double, std::milli>(Clock::now() - start).count());
      }
    }
  }
  for (std::vector<double>& own : times) std::ranges::sort(own);
  return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
}

// Whether a short step along the gradient changes the value as much as the gradient says.
bool agrees_with_difference(const bench::Loss& loss, const bench::Floats& slope, double squares) {
  const bench::Floats start = loss.probed.clone();
  const auto step = static_cast<float>(1e-4 * std::abs(loss.value().get()) / squares);
  const auto value_at = [&](float steps) {
    loss.probed = start + steps * step * slope;
    return double{loss.value().get()};
  };
  const double difference = (value_at(1) - value_at(-1)) / (2 * step);
  loss.probed = start;
  return std::abs(difference / squares - 1) < 0.02;
}

void report_memory(std::size_t side) {
  fmt::print("\n| steps of the stiffening wave | peak MiB | in states |\n|--:|--:|--:|\n");
  for (const int steps : {100, 1000}) {
    const kiln::Executor own(kiln::default_executor().device());
    bench::wave(own, side, steps, true,
                [](const bench::Loss& loss) { static_cast<void>(loss.gradient()); });
    const auto peak = static_cast<double>(own.stats().peak_bytes);
    fmt::print("| {} | {:.0f} | {:.0f} |\n", steps, peak / (1 << 20),
               peak / static_cast<double>(side * side * sizeof(float)));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const kiln::Executor& executor = kiln::default_executor();
  std::size_t side = executor.device().type() == kiln::ocl::DeviceType::cpu ? 1024 : 4096;
  double seconds = 4;
  bool profiles = false;
  for (int option = 0; (option = getopt(argc, argv, "s:t:p")) != -1;) {
    if (option == 's') {
      side = std::clamp(std::stoi(optarg), 16, 16384);
    } else if (option == 't') {
      seconds = std::stod(optarg);
    } else if (option == 'p') {
      profiles = true;
    } else {
      std::puts(
          "Usage: kiln-gradients [-s SIDE_OF_THE_WAVE] [-t SECONDS] [-p] [NAME...]\n"
          "The names are network, wave, stiffening, mixture and memory. -p shows profiles.");
      return 2;
    }
  }
  const std::vector<std::string> names(argv + optind, argv + argc);
  const auto is_wanted = [&](const char* name) {
    return names.empty() || std::ranges::count(names, name) != 0;
  };

  fmt::print("device: {}, waves of {} x {}\n\n", executor.device().name(), side, side);
  fmt::print(
      "| program | value ms | with gradient ms | ratio | checksum |\n|---|--:|--:|--:|--:|\n");
  bool right = true;
  const auto report = [&](const char* name) {
    return [&, name](const bench::Loss& loss) {
      const bench::Floats slope = loss.gradient().second;
      const double squares = kiln::sum(slope * slope);
      const bool agrees = agrees_with_difference(loss, slope, squares);
      const auto [value, gradient] = milliseconds_of(loss, seconds);
      right = right && agrees;
      fmt::print("| {:<10} | {:8.3f} | {:8.3f} | {:5.2f} | {:.6g}{} |\n", name, value, gradient,
                 gradient / value, squares, agrees ? "" : " WRONG");
      std::fflush(stdout);
      if (!profiles) return;
      const kiln::Profile profile;
      static_cast<void>(loss.gradient());
    };
  };
  if (is_wanted("network")) bench::network(report("network"));
  if (is_wanted("wave")) bench::wave(executor, side, 300, false, report("wave"));
  if (is_wanted("stiffening")) bench::wave(executor, side, 300, true, report("stiffening"));
  if (is_wanted("mixture")) bench::mixture(report("mixture"));
  if (is_wanted("memory")) report_memory(side);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

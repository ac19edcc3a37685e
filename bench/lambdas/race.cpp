// Times the builds and the runs of one case.
#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace lambdas {
namespace {

// A kernel that is not specialised within this many times the measuring time counts as it is.
constexpr double patience = 6;

double timed(const Step& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  kiln::default_executor().finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A call that may build a program. Some drivers finish a build only when its kernel is to run.
struct Call {
  double running = 0;
  double building = 0;
};

Call profiled(const Step& step) {
  const kiln::Profile profile(nullptr);
  const double whole = timed(step);
  Call call;
  for (const auto& row : profile.rows()) call.running += row.seconds;
  call.building = whole - call.running;
  return call;
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int Race::side(int dimensions) const {
  return static_cast<int>(std::lround(std::pow(static_cast<double>(size), 1.0 / dimensions)));
}

void Race::run(const Step& lambda, const Step& reference, const std::function<bool()>& agree) {
  const kiln::Executor& executor = kiln::default_executor();
  executor.finish();
  outcome.reference_build = profiled(reference).building;
  Call call = profiled(lambda);
  outcome.general_build = call.building;
  outcome.agree = agree();

  const std::size_t before = executor.stats().specialisations;
  std::vector<double> general;
  double spent = 0;
  while (executor.stats().specialisations == before && spent < patience * seconds_) {
    spent += general.emplace_back(call.running);
    call = profiled(lambda);
  }
  if (executor.stats().specialisations != before) {
    outcome.until_specialised = spent;
    outcome.special_build = call.building;
  }

  // They take turns, so that other work on the machine slows both.
  std::vector<double> hot;
  std::vector<double> references;
  for (double used = 0; hot.size() < 5 || used < seconds_;) {
    used += hot.emplace_back(timed(lambda)) + references.emplace_back(timed(reference));
  }
  outcome.hot = median(hot);
  outcome.reference = median(references);
  const int calls = static_cast<int>(std::clamp(seconds_ / 20 / outcome.reference, 1.0, 20.0));
  const auto queued = [&](const Step& step) {
    return timed([&] {
      for (int k = 0; k < calls; ++k) step();
    });
  };
  std::vector<double> ratios;
  while (calls > 1 && ratios.size() < 5) ratios.push_back(queued(reference) / queued(lambda));
  outcome.queued_ratio = ratios.empty() ? 0 : median(ratios);
  outcome.agree = outcome.agree && agree();
  outcome.general = general.empty() ? 0 : median(general);
}

bool Race::close(const Buffer<double>& a, const Buffer<double>& b, double tolerance) {
  const double largest = kiln::max_value(kiln::abs(b));
  return largest > 0 && kiln::max_value(kiln::abs(a - b)) <= tolerance * largest;
}

kiln::Kernel reference_of(const std::string& name, std::vector<kiln::Define> defines) {
  // Cases that share a reference each build it.
  static int builds = 0;
  const bool rounds = has(kiln::default_device().info(kiln::ocl::device_info::single_fp_config),
                          kiln::ocl::FpConfig::correctly_rounded_divide_sqrt);
  const std::string options = "-DBUILD=" + std::to_string(++builds) +
                              (rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  return kiln::Module::from_embedded(name + ".cl",
                                     {.defines = std::move(defines), .build_options = options})
      .kernel(name);
}

Buffer<float> noise(std::size_t n, int seed) {
  Buffer<float> values(n);
  kiln::tabulate(values, [=](auto i) { return kiln::Rng(seed, i).uniform(); });
  return values;
}

Buffer<int> random_ints(std::size_t n, int bound, int seed) {
  return Buffer<int>(kiln::cast<int>(noise(n, seed) * static_cast<float>(bound)) % bound);
}

}  // namespace lambdas

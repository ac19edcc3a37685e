// Times the builds and the runs of one case.
#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace lambdas {
namespace {

// A kernel that is not specialised within this many times the measuring time counts as it is.
constexpr double patience = 10;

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

void Race::run(const Step& lambda, const Step& twin, const std::function<bool()>& agree) {
  const kiln::Executor& executor = kiln::default_executor();
  executor.finish();
  const std::size_t before = executor.stats().specialisations;
  outcome.twin_build = profiled(twin).building;
  Call call = profiled(lambda);
  outcome.general_build = call.building;
  outcome.agree = agree();

  std::vector<double> general;
  double spent = 0;
  for (double waited = 0; executor.stats().specialisations == before && waited < patience * seconds_;) {
    spent += general.emplace_back(call.running);
    call = profiled(lambda);
    waited += call.running + call.building;
  }
  if (executor.stats().specialisations != before) {
    outcome.until_specialised = spent;
    outcome.special_build = call.building;
  }

  // They take turns, so that other work on the machine slows both.
  std::vector<double> hot;
  std::vector<double> twins;
  for (double used = 0; hot.size() < 5 || used < seconds_;) {
    used += hot.emplace_back(timed(lambda)) + twins.emplace_back(timed(twin));
  }
  outcome.agree = outcome.agree && agree();
  outcome.hot = median(hot);
  outcome.twin = median(twins);
  outcome.general = general.empty() ? 0 : median(general);
}

bool Race::close(const std::vector<double>& a, const std::vector<double>& b, double tolerance) {
  double largest = 0;
  for (const double x : b) largest = std::max(largest, std::abs(x));
  return largest > 0 && std::ranges::equal(a, b, [&](double x, double y) {
           return std::abs(x - y) <= tolerance * largest;
         });
}

kiln::Kernel twin_of(const std::string& name, std::vector<kiln::Define> defines) {
  const bool rounds = has(kiln::default_device().info(kiln::ocl::device_info::single_fp_config),
                          kiln::ocl::FpConfig::correctly_rounded_divide_sqrt);
  return kiln::Module::from_embedded(
             name + ".cl", {.defines = std::move(defines),
                            .build_options = rounds ? "-cl-fp32-correctly-rounded-divide-sqrt" : ""})
      .kernel(name);
}

Buffer<float> noise(std::size_t n, int seed) {
  kiln::Rng random(seed, 0);
  std::vector<float> values(n);
  for (float& value : values) value = random.uniform();
  return Buffer<float>(values);
}

Buffer<int> random_ints(std::size_t n, int bound, int seed) {
  kiln::Rng random(seed, 0);
  std::vector<int> values(n);
  for (int& value : values) value = random.below(bound);
  return Buffer<int>(values);
}

}  // namespace lambdas

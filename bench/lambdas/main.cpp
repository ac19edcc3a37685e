// kiln-lambdas: runs plainly written lambdas beside their references in OpenCL C.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>

#include "race.hpp"

namespace lambdas {
namespace {

constexpr const char* usage =
    "Usage: kiln-lambdas [-n LOG2_ELEMENTS] [-t SECONDS] [CASE...]\n"
    "The defaults are 24 on a GPU and 22 on a CPU, and 0.5 seconds of timing for each case.\n";
constexpr std::string_view columns =
    "| {:<16} | {:>9} | {:>9} | {:>6} | {:>6} | {:>10} | {:>13} | {:>8} | {:>11} | {:>10} | {}\n";

std::map<std::string, void (*)(Race&)>& cases() {
  static std::map<std::string, void (*)(Race&)> all;
  return all;
}

// Builds are timed, so no cache may answer for them.
class EmptyCaches {
 public:
  EmptyCaches() {
    setenv("KILN_CACHE_DIR", "off", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("POCL_CACHE_DIR", folder_.c_str(), 1);
  }
  EmptyCaches(const EmptyCaches&) = delete;
  ~EmptyCaches() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  fmt::format("kiln-lambdas-{}", std::random_device{}());
};

std::string figure(double value, int decimals) {
  return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "";
}

int run_cases(const std::vector<std::string>& names, int log2_size, double seconds) {
  const EmptyCaches caches;
  const kiln::ocl::Device device = kiln::default_executor().device();
  if (log2_size == 0) log2_size = device.type() == kiln::ocl::DeviceType::cpu ? 22 : 24;
  // The first build of a process also loads the compiler.
  Buffer<float> first(1);
  first = first + 1;
  fmt::print("device: {}, 2^{} elements\n\n", device.name(), log2_size);
  fmt::print(columns, "case", "lambda ms", "OpenCL ms", "ratio", "queued", "general ms",
             "general for s", "build s", "specialised", "its build", "");
  fmt::print(columns, "---", "--:", "--:", "--:", "--:", "--:", "--:", "--:", "--:", "--:", "");
  double logs = 0;
  bool all_agree = true;
  for (const std::string& name : names) {
    Race race(std::size_t{1} << log2_size, seconds);
    cases().at(name)(race);
    const Outcome& o = race.outcome;
    fmt::print(columns, name, figure(o.hot * 1e3, 3), figure(o.reference * 1e3, 3),
               figure(o.reference / o.hot, 2), figure(o.queued_ratio, 2),
               figure(o.general * 1e3, 3), figure(o.until_specialised, 2),
               figure(o.general_build, 2), figure(o.special_build, 2), figure(o.reference_build, 2),
               o.agree ? "" : "WRONG RESULT");
    std::fflush(stdout);
    logs += std::log(o.reference / o.hot);
    all_agree = all_agree && o.agree;
  }
  fmt::print("\ngeometric mean: {:.2f}\n", std::exp(logs / static_cast<double>(names.size())));
  return all_agree ? 0 : 1;
}

int run_all(const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  int log2_size = 0;
  double seconds = 0.5;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const bool has_value = k + 1 < arguments.size();
    if (arguments[k] == "-n" && has_value) {
      log2_size = std::clamp(std::stoi(arguments[++k]), 12, 27);
    } else if (arguments[k] == "-t" && has_value) {
      seconds = std::stod(arguments[++k]);
    } else if (cases().contains(arguments[k])) {
      names.push_back(arguments[k]);
    } else {
      fmt::print(stderr, "{}Cases:", usage);
      for (const auto& [name, body] : cases()) fmt::print(stderr, " {}", name);
      fmt::print(stderr, "\n");
      return arguments[k] == "--help" ? 0 : 2;
    }
  }
  if (names.empty()) {
    for (const auto& [name, body] : cases()) names.push_back(name);
  }
  return run_cases(names, log2_size, seconds);
}

}  // namespace

bool add_case(const char* name, void (*body)(Race&)) { return cases().emplace(name, body).second; }

}  // namespace lambdas

int main(int argc, char** argv) {
  try {
    return lambdas::run_all({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "kiln-lambdas: {}\n", error.what());
    return 2;
  }
}

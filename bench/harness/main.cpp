// kiln-bench: runs Kiln beside its peers, and prints a table.
#include <fmt/core.h>
#include <fnmatch.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bench/harness/bench.hpp"
#include "runtime/exec/device_traits.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: kiln-bench [OPTION...] [CASE...]
Runs the cases that match a pattern such as 'sort*', or all of them, on Kiln's default device.

  -n, --size N         elements, as 1000000 or 2^20; may be repeated
                       (default: 2^28 on a GPU, 2^25 on a CPU)
  -p, --peer PATTERN   run only the peers that match; may be repeated
  -t, --seconds S      time spent measuring each contender (default: 0.5)
  -l, --list           list the cases and their contenders
  -h, --help           show this text
)";

struct Options {
  std::vector<std::string> cases;
  std::vector<std::string> peers;
  std::vector<std::size_t> sizes;
  double seconds = 0.5;
  bool list = false;
  bool help = false;
};

std::map<std::string, std::vector<Contender>>& registry() {
  static std::map<std::string, std::vector<Contender>> cases;
  return cases;
}

template <class T>
T parse_positive(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value > 0)) {
    throw std::invalid_argument(fmt::format("'{}' is not a positive number; see --help", text));
  }
  return value;
}

std::size_t parse_size(std::string_view text) {
  if (!text.starts_with("2^")) return parse_positive<std::size_t>(text);
  const auto power = parse_positive<unsigned>(text.substr(2));
  if (power > 40) throw std::invalid_argument("the largest size is 2^40");
  return std::size_t{1} << power;
}

Options parse_options(int argc, char** argv) {
  const option known[] = {
      {"size", required_argument, nullptr, 'n'},    {"peer", required_argument, nullptr, 'p'},
      {"seconds", required_argument, nullptr, 't'}, {"list", no_argument, nullptr, 'l'},
      {"help", no_argument, nullptr, 'h'},          {}};
  Options options;
  for (int code = 0; (code = getopt_long(argc, argv, "n:p:t:lh", known, nullptr)) != -1;) {
    switch (code) {
      case 'n': options.sizes.push_back(parse_size(optarg)); break;
      case 'p': options.peers.emplace_back(optarg); break;
      case 't': options.seconds = parse_positive<double>(optarg); break;
      case 'l': options.list = true; break;
      case 'h': options.help = true; break;
      default: throw std::invalid_argument("see --help");
    }
  }
  options.cases.assign(argv + optind, argv + argc);
  return options;
}

bool selected(const std::vector<std::string>& patterns, const char* name) {
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), [&](const auto& p) {
           return fnmatch(p.c_str(), name, FNM_CASEFOLD) == 0;
         });
}

bool competes(const Contender& contender, const kiln::detail::DeviceTraits& device,
              const Options& options) {
  if (contender.kind == Kind::kiln) return true;
  if (contender.kind == Kind::host && device.gpu) return false;
  if (contender.kind == Kind::cuda && device.driver != kiln::detail::DeviceTraits::Driver::nvidia) {
    return false;
  }
  return selected(options.peers, contender.name);
}

Result measure(const Contender& contender, const Problem& problem, double seconds) {
  Run run(seconds);
  try {
    contender.solve(problem, run);
  } catch (const std::exception& error) {
    return {0, "", fmt::format("FAILED: {}", error.what()), false};
  }
  return run.result();
}

// A row's ratio is its time over Kiln's, so a figure above 1 means that Kiln is faster.
void print_row(const Contender& contender, const Problem& problem, const Result& result,
               double kiln_seconds) {
  fmt::print("{:<22} {:>10}  {:<22}", contender.problem, problem.size, contender.name);
  if (result.skipped) {
    fmt::print(" skipped: {}\n", result.note);
  } else if (!result.failure.empty()) {
    fmt::print(" {}\n", result.failure);
  } else {
    const double rate = static_cast<double>(problem.bytes) / result.seconds / 1e9;
    fmt::print(" {:>11.4f} {:>8} {:>11}{}\n", result.seconds * 1e3,
               problem.bytes > 0 ? fmt::format("{:.1f}", rate) : "",
               kiln_seconds > 0 ? fmt::format("{:.2f} x", result.seconds / kiln_seconds) : "",
               result.note.empty() ? "" : "  " + result.note);
  }
  std::fflush(stdout);
}

// Returns whether every contender gave a right result.
bool run_case(const std::vector<Contender>& contenders, std::size_t size,
              const kiln::detail::DeviceTraits& device, const Options& options) {
  const auto problem = contenders.front().make(size);
  double kiln_seconds = 0;
  bool right = true;
  for (const Contender& contender : contenders) {
    if (!competes(contender, device, options)) continue;
    const Result result = measure(contender, *problem, options.seconds);
    print_row(contender, *problem, result, kiln_seconds);
    if (contender.kind == Kind::kiln && kiln_seconds == 0) kiln_seconds = result.seconds;
    right = right && result.failure.empty();
  }
  return right;
}

int run_all(Options options) {
  if (options.help) {
    fmt::print("{}", usage);
    return 0;
  }
  auto& cases = registry();
  std::erase_if(cases, [&](const auto& c) { return !selected(options.cases, c.first.c_str()); });
  if (cases.empty()) throw std::invalid_argument("no case matches; see --list");
  if (options.list) {
    for (const auto& [name, contenders] : cases) {
      for (const Contender& contender : contenders) fmt::print("{:<22} {}\n", name, contender.name);
    }
    return 0;
  }

  const auto& device = kiln::detail::traits_of(kiln::default_executor());
  if (options.sizes.empty()) options.sizes = {std::size_t{1} << (device.gpu ? 28 : 25)};
  fmt::print("device: {}\n\n{:<22} {:>10}  {:<22} {:>11} {:>8} {:>11}\n", device.name, "case",
             "size", "contender", "median ms", "GB/s", "peer / Kiln");
  bool right = true;
  for (const auto& [name, contenders] : cases) {
    for (const std::size_t size : options.sizes) {
      right = run_case(contenders, size, device, options) && right;
    }
  }
  return right ? 0 : 1;
}

}  // namespace

bool add(const Contender& contender) {
  auto& contenders = registry()[contender.problem];
  const auto later = std::find_if(contenders.begin(), contenders.end(),
                                  [&](const Contender& c) { return c.kind > contender.kind; });
  contenders.insert(later, contender);
  return true;
}

}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_all(bench::parse_options(argc, argv));
  } catch (const std::exception& error) {
    fmt::print(stderr, "kiln-bench: {}\n", error.what());
    return 2;
  }
}

// kiln-bench: runs Kiln beside its peers, and reports on them.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <stdexcept>
#include <vector>

#include "bench/harness/bench.hpp"
#include "bench/harness/copy_limit.hpp"
#include "bench/harness/memory.hpp"
#include "bench/harness/options.hpp"
#include "bench/harness/report.hpp"
#include "runtime/exec/device_traits.hpp"

namespace bench {
namespace {

using kiln::detail::DeviceTraits;
using Cases = std::map<std::string, std::vector<Contender>>;

Cases& registry() {
  static Cases cases;
  return cases;
}

bool competes(const Contender& contender, const DeviceTraits& device, const Options& options) {
  if (contender.kind == Kind::kiln) return true;
  if (contender.kind == Kind::host && device.gpu) return false;
  if (contender.kind == Kind::cuda && device.driver != DeviceTraits::Driver::nvidia) return false;
  return selected(options.peers, contender.name);
}

// Prints each row as it comes and, on a terminal, what is being measured below it.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}

  void start(const Contender& contender, std::size_t size) const {
    if (!terminal_) return;
    fmt::print(stderr, "\r\033[K[{}/{}] {} {} {}", done_ + 1, total_, contender.problem,
               size_text(size), contender.name);
  }

  void finish(const Row& row) {
    ++done_;
    if (terminal_) fmt::print(stderr, "\r\033[K");
    fmt::print("{}", table_line(row));
    std::fflush(stdout);
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::size_t total_;
  std::size_t done_ = 0;
};

Row measure(const Contender& contender, const Problem& problem, double seconds) {
  Row row;
  row.problem = contender.problem;
  row.size = problem.size;
  row.contender = contender.name;
  row.is_kiln = contender.kind == Kind::kiln;
  try {
    const MemoryMeter meter;
    Run run(seconds);
    contender.solve(problem, run);
    const Result& result = run.result();
    row.note = result.skipped ? "skipped: " + result.note : result.note;
    row.failure = result.failure;
    if (result.skipped || !result.failure.empty()) return row;
    row.seconds = result.seconds;
    row.peak_bytes = meter.peak_bytes();
    const double rate = static_cast<double>(problem.bytes) / row.seconds;
    row.gb_per_second = rate / 1e9;
    if (problem.bytes > 0) row.copy_share = rate / copy_rate(problem.bytes, seconds / 2);
  } catch (const std::exception& error) {
    row.failure = fmt::format("FAILED: {}", error.what());
  }
  return row;
}

// A failure in any turn is the outcome.
Row median_of(std::vector<Row> turns) {
  const auto failed = std::ranges::find_if(turns, [](const Row& r) { return !r.failure.empty(); });
  if (failed != turns.end()) return *failed;
  std::ranges::sort(turns, {}, &Row::seconds);
  return turns[turns.size() / 2];
}

void run_case(const std::vector<Contender>& contenders, std::size_t size, const Options& options,
              Progress& progress, Report& report) {
  progress.start(contenders.front(), size);
  const auto problem = contenders.front().make(size);
  std::vector<std::vector<Row>> turns(contenders.size());
  for (std::size_t round = 0; round < options.rounds; ++round) {
    for (std::size_t k = 0; k < contenders.size(); ++k) {
      progress.start(contenders[k], size);
      turns[k].push_back(measure(contenders[k], *problem, options.seconds));
    }
  }
  double kiln_seconds = 0;
  for (const std::vector<Row>& own : turns) {
    Row& row = report.rows.emplace_back(median_of(own));
    if (kiln_seconds > 0) row.ratio = row.seconds / kiln_seconds;
    if (row.is_kiln && kiln_seconds == 0) kiln_seconds = row.seconds;
    progress.finish(row);
  }
}

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

void write_files(const Report& report, const Options& options) {
  if (!options.json.empty()) write_file(options.json, to_json(report));
  if (!options.chart.empty()) write_file(options.chart, bar_chart(report));
  if (!options.sweep_chart.empty()) write_file(options.sweep_chart, sweep_chart(report));
}

void run_cases(Cases& cases, const Options& options, Report& report) {
  const DeviceTraits& device = kiln::detail::traits_of(kiln::default_executor());
  std::vector<std::size_t> sizes = options.sizes;
  if (sizes.empty()) sizes = {std::size_t{1} << (device.gpu ? 28 : 25)};
  std::size_t total = 0;
  for (auto& [name, contenders] : cases) {
    std::erase_if(contenders, [&](const Contender& c) { return !competes(c, device, options); });
    total += contenders.size() * sizes.size();
  }

  report.device = device.name;
  fmt::print("{}", table_head(report.device));
  Progress progress(total);
  for (const auto& [name, contenders] : cases) {
    if (contenders.empty()) continue;
    for (const std::size_t size : sizes) {
      run_case(contenders, size, options, progress, report);
      // A long run that is cut short keeps what it has.
      write_files(report, options);
    }
  }
}

void reread(const Options& options, Report& report) {
  for (const std::string& path : options.earlier) append_json(report, path);
  std::erase_if(report.rows, [&](const Row& row) {
    return !selected(options.cases, row.problem) ||
           !(row.is_kiln || selected(options.peers, row.contender)) ||
           !(options.sizes.empty() || std::ranges::count(options.sizes, row.size) > 0);
  });
  if (report.rows.empty()) throw std::invalid_argument("no result matches");
  fmt::print("{}", table_head(report.device));
  for (const Row& row : report.rows) fmt::print("{}", table_line(row));
  write_files(report, options);
}

int run_all(int argc, char** argv) {
  const std::string command = fmt::format("tools/bench {}", fmt::join(argv + 1, argv + argc, " "));
  const Options options = parse_options(argc, argv);
  if (options.help) {
    fmt::print("{}", usage);
    return 0;
  }
  Report report;
  if (!options.earlier.empty()) {
    reread(options, report);
    return 0;
  }

  Cases& cases = registry();
  std::erase_if(cases, [&](const auto& c) { return !selected(options.cases, c.first); });
  if (cases.empty()) throw std::invalid_argument("no case matches; see --list");
  if (options.list) {
    for (const auto& [name, contenders] : cases) {
      for (const Contender& contender : contenders) fmt::print("{:<24} {}\n", name, contender.name);
    }
    return 0;
  }
  report.commands = {command};
  run_cases(cases, options, report);
  return std::ranges::all_of(report.rows, [](const Row& r) { return r.failure.empty(); }) ? 0 : 1;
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
    return bench::run_all(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "kiln-bench: {}\n", error.what());
    return 2;
  }
}

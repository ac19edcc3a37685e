// kiln-programs: times whole programs with and without kiln::fuse.
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "bench/programs/programs.hpp"

namespace {

using Clock = std::chrono::steady_clock;

struct Result {
  double milliseconds = 0;
  std::size_t launches = 0;
  double checksum = 0;
};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// One form of a program, on data of its own.
class Runner {
 public:
  // The checksum is that of the first run.
  Runner(const std::function<void()>& body, const std::function<double()>& checksum, bool fused)
      : body_(body), fused_(fused) {
    const std::size_t before = kiln::default_executor().stats().launches;
    run();
    result_.launches = kiln::default_executor().stats().launches - before;
    result_.checksum = checksum();
  }

  void run() {
    const auto start = Clock::now();
    fused_ ? kiln::fuse(body_) : body_();
    kiln::default_executor().finish();
    times_.push_back(seconds_since(start));
  }

  /// The median of the runs since the last call.
  Result take_result() {
    std::ranges::sort(times_);
    result_.milliseconds = 1e3 * times_[times_.size() / 2];
    times_.clear();
    return result_;
  }

 private:
  const std::function<void()>& body_;
  bool fused_;
  Result result_;
  std::vector<double> times_;
};

// The two forms take turns, so that other work on the machine slows both. The first half of the
// time goes to warming up.
std::pair<Result, Result> time_program(const bench::Program& program, std::size_t n,
                                       double seconds) {
  std::pair<Result, Result> results;
  program.run(n, [&](const auto& plain_body, const auto& plain_checksum) {
    Runner plain(plain_body, plain_checksum, false);
    program.run(n, [&](const auto& body, const auto& checksum) {
      Runner fused(body, checksum, true);
      for (int half = 0; half < 2; ++half) {
        const auto start = Clock::now();
        for (int runs = 0; runs < 3 || seconds_since(start) < 2 * seconds; ++runs) {
          plain.run();
          fused.run();
        }
        results = {plain.take_result(), fused.take_result()};
      }
    });
  });
  kiln::default_executor().trim();
  return results;
}

void report_long_scope(std::size_t calls) {
  const auto peak_mebibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
  };
  bench::Floats x(256, 1.0f);
  fmt::print("\n| calls in one scope | peak host MiB | us a call |\n|--:|--:|--:|\n");
  kiln::fuse([&] {
    for (std::size_t made = 0, part = 1; part <= 5; ++part) {
      const auto start = Clock::now();
      for (; made < part * calls / 5; made += 2) {
        const auto total = kiln::async::sum(x);
        x *= 256 / total;
      }
      fmt::print("| {} | {:.1f} | {:.2f} |\n", 3 * made / 2, peak_mebibytes(),
                 seconds_since(start) / (0.3e-6 * static_cast<double>(calls)));
    }
  });
  if (x.get(0) != 1) throw std::runtime_error("WRONG RESULT after a long scope");
}

}  // namespace

int main(int argc, char** argv) try {
  const kiln::ocl::Device& device = kiln::default_executor().device();
  int log_size = device.type() == kiln::ocl::DeviceType::cpu ? 24 : 26;
  double seconds = 0.5;
  for (int option = 0; (option = getopt(argc, argv, "n:t:m:")) != -1;) {
    if (option == 'n') {
      log_size = std::clamp(std::stoi(optarg), 14, 29);
    } else if (option == 't') {
      seconds = std::stod(optarg);
    } else if (option == 'm') {
      report_long_scope(std::stoul(optarg) * 2 / 3);
      return 0;
    } else {
      std::puts(
          "Usage: kiln-programs [-n LOG2_ELEMENTS] [-t SECONDS] [PREFIX_OF_A_NAME...]\n"
          "       kiln-programs -m CALLS    shows the memory of so many calls in one scope");
      return 2;
    }
  }
  const std::vector<std::string> wanted(argv + optind, argv + argc);
  std::vector<bench::Program> programs = bench::peer_programs();
  std::ranges::move(bench::further_programs(), std::back_inserter(programs));

  fmt::print("device: {}, 2^{} elements\n\n", device.name(), log_size);
  fmt::print("| program | plain ms | launches | fused ms | launches | gain | checksum |\n");
  fmt::print("|---|--:|--:|--:|--:|--:|--:|\n");
  bool right = true;
  for (const bench::Program& program : programs) {
    const auto names = [&](const std::string& prefix) { return program.name.starts_with(prefix); };
    if (!wanted.empty() && std::ranges::none_of(wanted, names)) continue;
    const auto [plain, fused] = time_program(program, std::size_t{1} << log_size, seconds);
    const bool agree = std::abs(fused.checksum / plain.checksum - 1) < 1e-4;
    right = right && agree;
    fmt::print("| {:<14} | {:8.4f} | {:4} | {:8.4f} | {:3} | {:5.2f} | {:.7g}{} |\n", program.name,
               plain.milliseconds, plain.launches, fused.milliseconds, fused.launches,
               plain.milliseconds / fused.milliseconds, fused.checksum, agree ? "" : " WRONG");
    std::fflush(stdout);
  }
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

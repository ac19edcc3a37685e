// kiln-products: times each case in Kiln and in the peers that were found, and compares the
// results.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "bench/products/cases.hpp"

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A GPU's time is the median. A CPU shares its cores with other work, so its time is the least.
double milliseconds_of(const bench::Form& form, bool on_cpu) {
  std::vector<double> times;
  const auto time_once = [&] {
    const auto start = Clock::now();
    form.run();
    kiln::default_executor().finish();
    return seconds_since(start);
  };
  time_once();
  const auto start = Clock::now();
  while (times.size() < 5 || (on_cpu ? seconds_since(start) < 1 : times.size() < 21))
    times.push_back(time_once());
  std::ranges::sort(times);
  return 1e3 * times[on_cpu ? 0 : times.size() / 2];
}

// Returns whether the peers agree with Kiln.
bool print_row(const std::string& name, const std::vector<bench::Form>& forms, bool on_cpu) {
  const double own = milliseconds_of(forms[0], on_cpu);
  const std::size_t before = kiln::default_executor().stats().launches;
  forms[0].run();
  const std::size_t launches = kiln::default_executor().stats().launches - before;
  const double checksum = forms[0].checksum();
  fmt::print("| {:<34} | {:8.4f} | {} | {:.7g} |", name, own, launches, checksum);
  bool agree = true;
  for (const bench::Form& peer : std::span(forms).subspan(1)) {
    const double time = milliseconds_of(peer, on_cpu);
    const bool same = std::abs(peer.checksum() / checksum - 1) < 1e-4;
    fmt::print(" {} {:.4f} ({:.2f}){}", peer.name, time, time / own, same ? "" : " WRONG");
    agree = agree && same;
  }
  fmt::print(" |\n");
  std::fflush(stdout);
  return agree;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> wanted(argv + 1, argv + argc);
  constexpr std::string_view peer_option = "--peer=";
  std::string only_peer;
  if (argc > 1 && wanted[0].starts_with(peer_option)) {
    only_peer = wanted[0].substr(peer_option.size());
    wanted.erase(wanted.begin());
  }
  if (std::ranges::any_of(wanted, [](const std::string& word) { return word.starts_with('-'); })) {
    std::puts("Usage: kiln-products [--peer=OpenBLAS|CLBlast|none] [PREFIX_OF_A_NAME...]");
    return 2;
  }
  const kiln::ocl::Device& device = kiln::default_executor().device();
  const bool on_cpu = device.type() == kiln::ocl::DeviceType::cpu;
  fmt::print("device: {}\n\n", device.name());
  fmt::print(
      "| case | ms | launches | checksum | peers: ms (over Kiln's) |\n|---|--:|--:|--:|---|\n");
  bool right = true;
  for (const bench::CaseMaker make : bench::case_makers()) {
    for (const bench::Case& one : make(on_cpu)) {
      const auto names = [&](const std::string& prefix) { return one.name.starts_with(prefix); };
      if (!wanted.empty() && std::ranges::none_of(wanted, names)) continue;
      one.run([&](std::vector<bench::Form> forms) {
        std::erase_if(forms, [&](const bench::Form& form) {
          return !only_peer.empty() && form.name != only_peer && form.name != "Kiln";
        });
        right = print_row(one.name, forms, on_cpu) && right;
      });
      kiln::default_executor().trim();
    }
  }
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

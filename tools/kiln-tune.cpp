// kiln-tune: measures the candidates of each knob on the default device, and keeps the winners.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <map>
#include <vector>

#include <kiln/kiln.hpp>

#include "core/system.hpp"
#include "engine/tuning.hpp"
#include "runtime/exec/settings.hpp"

namespace {

using kiln::detail::DeviceTraits;
using Words = kiln::Buffer<std::uint32_t>;

constexpr const char* usage = R"(Usage: kiln-tune [--quick | --reset]
Measures tile shapes on the device that KILN_DEVICE names, or on the best one, and stores the
winners beside the kernel cache, where programs that use Kiln find them.
  --quick  try it on small inputs, and store nothing
  --reset  forget the stored choices for the device
)";

// Less than this may be noise.
constexpr double least_gain = 1.03;

// Each fills `out` from `in`, in the same way under any choices.
const std::map<std::string_view, void (*)(const Words& in, Words& out)> works = {
    {"transform", [](const Words& in, Words& out) { out = in * (in >> 7U) + (in ^ 5U); }},
    {"reduce", [](const Words& in, Words& out) { out.slice(0, 1) = kiln::async::sum(in); }},
    {"scan", [](const Words& in, Words& out) { kiln::inclusive_scan(in, out); }},
    {"compaction", [](const Words& in,
                      Words& out) { kiln::copy_if(in, out, [](auto v) { return v < 1U << 31; }); }},
    {"sort", [](const Words& in, Words& out) { kiln::sort(out = in); }},
    {"merge", [](const Words& in,
                 Words& out) { kiln::sort(out = in, [](auto a, auto b) { return a < b; }); }},
};

struct Measurement {
  double seconds;
  std::uint64_t checksum;
};

Measurement measure(const DeviceTraits& traits, std::string_view work, std::size_t n) {
  using Clock = std::chrono::steady_clock;
  const kiln::Executor executor = kiln::detail::make_executor(kiln::default_device(), traits);
  const auto indices = kiln::views::iota(std::size_t{0}, n);
  const Words in(executor,
                 indices | kiln::views::transform([](auto i) { return kiln::Rng(1, i).bits(); }));
  Words out(executor, n, 0);
  std::vector<double> times;
  for (double total = 0; times.size() < 4 || (total < 0.1 && times.size() < 200);) {
    executor.finish();
    const auto start = Clock::now();
    works.at(work)(in, out);
    executor.finish();
    times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    if (times.size() > 1) total += times.back();
  }
  std::ranges::sort(times);
  return {times[(times.size() - 1) / 2], kiln::sum(out * (indices + 1))};
}

// Takes the knobs one at a time, each with the winners of those before it.
kiln::detail::Tuning find_winners(DeviceTraits traits, std::size_t n) {
  for (const kiln::detail::Knob& knob : kiln::detail::knobs()) {
    const std::string name(knob.name);
    if (knob.gpu != traits.gpu) continue;
    const Measurement standard = measure(traits, knob.work, n);
    fmt::print("{:<24} default {:.3f} ms", name, 1e3 * standard.seconds);
    double to_beat = standard.seconds / least_gain;
    for (const std::size_t candidate : knob.candidates) {
      DeviceTraits tried = traits;
      tried.tuning[name] = candidate;
      fmt::print(" | {}: ", candidate);
      try {
        const Measurement found = measure(tried, knob.work, n);
        if (found.checksum != standard.checksum) throw kiln::UnsupportedError("a wrong result");
        fmt::print("{:.3f}", 1e3 * found.seconds);
        if (found.seconds < to_beat) {
          to_beat = found.seconds;
          traits = tried;
        }
      } catch (const kiln::Error& error) {
        fmt::print("failed ({:.60})", error.what());
      }
      std::fflush(stdout);
    }
    fmt::print(" -> {}\n",
               traits.tuning.contains(name) ? std::to_string(traits.tuning[name]) : "default");
  }
  return traits.tuning;
}

void tune(std::string_view option) {
  const kiln::ocl::Device device = kiln::default_device();
  const DeviceTraits traits = kiln::detail::read_traits(device);
  fmt::print("device: {}\n", device.name());
  if (option == "--quick") {
    find_winners(traits, 1 << 16);
    return;
  }
  const std::filesystem::path cache_dir = kiln::detail::read_settings().cache_dir;
  if (cache_dir.empty()) {
    throw kiln::UsageError(
        "The cache is off, so there is no place for the results. Set KILN_CACHE_DIR.");
  }
  const std::filesystem::path file = kiln::detail::tuning_path(cache_dir, device);
  if (option == "--reset") {
    fmt::print("{} {}\n", std::filesystem::remove(file) ? "removed" : "there is no",
               kiln::detail::os::text_of(file));
    return;
  }
  const std::size_t wanted = traits.gpu ? 1 << 26 : 1 << 23;
  kiln::detail::save_tuning(
      file, find_winners(traits, std::min(wanted, traits.max_allocation_bytes / 16)), device);
  fmt::print("saved {}\n", kiln::detail::os::text_of(file));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && option != "--quick" && option != "--reset")) {
    std::fputs(usage, option == "--help" ? stdout : stderr);
    return option == "--help" ? 0 : 2;
  }
  tune(option);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kiln-tune: %s\n", error.what());
  return 1;
}

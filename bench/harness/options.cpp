// Reads the command line of kiln-bench.
#include "bench/harness/options.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace bench {

const char* const usage = R"(Usage: kiln-bench [OPTION...] [CASE...]
Runs the cases that match a pattern such as 'sort*', or all of them, on Kiln's default device.

  -n, --size N          elements, as 1000000 or 2^20, or 2^10..2^28 for a sweep in steps of four;
                        may be repeated (default: 2^28 on a GPU, 2^25 on a CPU)
  -p, --peer PATTERN    run only the peers that match; may be repeated
  -t, --seconds S       time spent measuring each contender (default: 0.5)
  -r, --rounds N        let the contenders take N turns, and report each one's median turn, which
                        evens out a host whose speed drifts (default: 1)
      --json FILE       write the results as JSON
      --chart FILE      write an SVG with a bar for each contender, at the largest size
      --sweep-chart FILE  write an SVG with a curve for each contender, over the sizes
      --from FILE       run nothing, and report on an earlier --json; may be repeated
  -l, --list            list the cases and their contenders
  -h, --help            show this text

"of copy" is the rate over that of a plain copy which moves as many bytes on the same device.
"peak MiB" is the most device memory held at once: input, output and scratch.
"peer / Kiln" is a ratio of times: above 1, Kiln is faster.
)";

namespace {

template <class T>
T parse_positive(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value > 0) || !std::isfinite(value)) {
    throw std::invalid_argument(fmt::format("'{}' is not a positive number; see --help", text));
  }
  return value;
}

std::size_t parse_size(std::string_view text) {
  const std::size_t size = text.starts_with("2^")
                               ? std::size_t{1}
                                     << std::min(parse_positive<unsigned>(text.substr(2)), 63U)
                               : parse_positive<std::size_t>(text);
  if (size > std::size_t{1} << 40) throw std::invalid_argument("the largest size is 2^40");
  return size;
}

void add_sizes(std::vector<std::size_t>& sizes, std::string_view text) {
  const std::size_t dots = text.find("..");
  const std::size_t first = parse_size(text.substr(0, dots));
  const std::size_t last = dots == text.npos ? first : parse_size(text.substr(dots + 2));
  if (last < first) throw std::invalid_argument("a sweep goes from the smaller size to the larger");
  for (std::size_t size = first; size < last; size *= 4) sizes.push_back(size);
  sizes.push_back(last);
}

}  // namespace

Options parse_options(int argc, char** argv) {
  const option known[] = {{"size", required_argument, nullptr, 'n'},
                          {"peer", required_argument, nullptr, 'p'},
                          {"seconds", required_argument, nullptr, 't'},
                          {"rounds", required_argument, nullptr, 'r'},
                          {"json", required_argument, nullptr, 'j'},
                          {"chart", required_argument, nullptr, 'c'},
                          {"sweep-chart", required_argument, nullptr, 's'},
                          {"from", required_argument, nullptr, 'f'},
                          {"list", no_argument, nullptr, 'l'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  Options options;
  for (int code = 0; (code = getopt_long(argc, argv, "n:p:t:r:lh", known, nullptr)) != -1;) {
    switch (code) {
      case 'n': add_sizes(options.sizes, optarg); break;
      case 'p': options.peers.emplace_back(optarg); break;
      case 't': options.seconds = parse_positive<double>(optarg); break;
      case 'r': options.rounds = parse_positive<std::size_t>(optarg); break;
      case 'j': options.json = optarg; break;
      case 'c': options.chart = optarg; break;
      case 's': options.sweep_chart = optarg; break;
      case 'f': options.earlier.emplace_back(optarg); break;
      case 'l': options.list = true; break;
      case 'h': options.help = true; break;
      default: throw std::invalid_argument("see --help");
    }
  }
  options.cases.assign(argv + optind, argv + argc);
  return options;
}

bool selected(const std::vector<std::string>& patterns, const std::string& name) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
         });
}

}  // namespace bench

// The command line of kiln-bench.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

struct Options {
  std::vector<std::string> cases;
  std::vector<std::string> peers;
  std::vector<std::size_t> sizes;
  std::vector<std::string> earlier;  ///< JSON files to report on, in place of a run.
  std::string json;
  std::string chart;
  std::string sweep_chart;
  double seconds = 0.5;
  std::size_t rounds = 1;
  bool list = false;
  bool help = false;
};

extern const char* const usage;

/// Throws `std::invalid_argument` with the cause.
Options parse_options(int argc, char** argv);

/// Whether `name` matches one of the patterns, or there is none.
bool selected(const std::vector<std::string>& patterns, const std::string& name);

}  // namespace bench

// What the runtime costs: many small calls, and transfers between ordinary memory and the device.
#pragma once

#include <algorithm>

#include "bench/harness/bench.hpp"
#include "bench/harness/data.hpp"

namespace bench {

/// `calls` times y = a * x + y on 64 elements from y = 0, then one wait. The size is fixed.
struct Queued : Problem {
  static constexpr const char* name = "queued";

  explicit Queued(std::size_t) : Problem(64, 0), x(random_data<float>(size, 1)), zeros(size) {}

  [[nodiscard]] bool check(const std::vector<float>& y) const {
    return std::equal(y.begin(), y.end(), x.begin(), x.end(),
                      [&](float sum, float v) { return close(sum, 1.0 * calls * a * v, 1e-3); });
  }

  int calls = 1000;
  float a = 0.75f;
  std::vector<float> x, zeros;
};

/// One such call and the wait for it: the least that a result costs.
struct RoundTrip : Queued {
  static constexpr const char* name = "round_trip";

  explicit RoundTrip(std::size_t n) : Queued(n) { calls = 1; }
};

/// At most 256 MiB, in a `std::vector`.
struct HostData : Problem {
  static constexpr std::size_t most = std::size_t{1} << 26;

  explicit HostData(std::size_t n)
      : Problem(std::min(n, most), std::min(n, most) * sizeof(float)),
        host(random_data<float>(size, 1)) {}

  std::vector<float> host;
};

struct Upload : HostData {
  static constexpr const char* name = "upload";
  using HostData::HostData;
};

struct Download : HostData {
  static constexpr const char* name = "download";
  using HostData::HostData;
};

}  // namespace bench

// Whole programs, each of which is timed as it stands and inside kiln::fuse.
#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

namespace bench {

using Floats = kiln::Buffer<float>;

/// Takes a program, and a number that sums up what it has left behind.
using Measure = std::function<void(const std::function<void()>& program,
                                   const std::function<double()>& checksum)>;

struct Program {
  std::string name;
  /// Sets up its data, of about `n` elements for each buffer, and passes itself to `measure`.
  std::function<void(std::size_t n, const Measure& measure)> run;
};

/// Those that torch_peer.py has too.
std::vector<Program> peer_programs();
/// Those that show what `fuse` does where there is less to gain.
std::vector<Program> further_programs();

/// Numbers from 0 up to 1 that the peer can make too.
inline Floats pattern(std::size_t n, int seed) {
  Floats x(n);
  kiln::tabulate(x,
                 [=](auto i) { return kiln::cast<float>((i * 7919 + seed) % 10007) / 10007.0f; });
  return x;
}

/// The side of a square of at most `n` elements, a power of two.
inline std::size_t side_for(std::size_t n) { return std::size_t{1} << (std::bit_width(n) - 1) / 2; }

inline double product_sum(const Floats& a, const Floats& b) {
  return kiln::sum(kiln::cast<double>(a * b));
}

void softmax(std::size_t n, std::size_t width, const Measure& measure);

}  // namespace bench

// The cases of kiln-products, and the libraries that it times beside Kiln.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

namespace bench {

/// One way to do a case's work.
struct Form {
  std::string name;
  std::function<void()> run;
  /// A number that sums up what the last run has left behind.
  std::function<double()> checksum;
};

/// Takes Kiln's form, and then those of the peers.
using Measure = std::function<void(const std::vector<Form>&)>;

struct Case {
  /// What it is and its sizes, from which torch_peer.py makes the same work.
  std::string name;
  std::function<void(const Measure&)> run;
};

/// Each file adds its own before `main` starts. `small` is for a CPU.
using CaseMaker = std::vector<Case> (*)(bool small);
inline std::vector<CaseMaker>& case_makers() {
  static std::vector<CaseMaker> all;
  return all;
}

/// A plain product of floats or doubles, of which the right matrix may be stored turned.
template <class T>
struct Gemm {
  std::size_t batches, rows, columns, depth;
  bool turned;
  const kiln::Buffer<T>&a, &b;
};

/// Adds its form, if it has one on this device.
template <class T>
using Peer = void (*)(const Gemm<T>&, std::vector<Form>&);
template <class T>
std::vector<Peer<T>>& peers() {
  static std::vector<Peer<T>> all;
  return all;
}

/// Numbers from -0.5 up to 0.5 that torch_peer.py can make too.
template <class T>
kiln::Buffer<T> noise(std::size_t n, int seed) {
  kiln::Buffer<T> x(n);
  kiln::tabulate(x, [=](auto i) {
    const auto mixed = (i * 7919 + seed) % 1000003;
    return kiln::cast<float>(mixed * mixed % 10007) / 10007.0f - 0.5f;
  });
  return x;
}

/// It changes if elements change places.
double checksum_of(const auto& x) {
  return kiln::sum(kiln::abs(kiln::cast<double>(x)) *
                   (kiln::views::iota(std::size_t{0}, x.size()) % 7));
}

}  // namespace bench

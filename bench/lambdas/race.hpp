// Runs a lambda against its reference: the same work as one would first write it in OpenCL C.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

namespace lambdas {

namespace views = kiln::views;
using kiln::Buffer;
using Step = std::function<void()>;

/// Times are in seconds.
struct Outcome {
  double general = 0;
  double hot = 0;
  double reference = 0;
  double queued_ratio = 0;  ///< Of several calls in a row, which hides the tracing of all but one.
  double until_specialised = 0;  ///< The general program's whole time. Zero if it stayed.
  double general_build = 0;
  double special_build = 0;
  double reference_build = 0;
  bool agree = false;
};

class Race {
 public:
  Race(std::size_t elements, double seconds) : size(elements), seconds_(seconds) {}

  /// The side of a square or a cube of about `size` elements.
  [[nodiscard]] int side(int dimensions) const;

  /// `lambda` writes `ours`, and `reference` writes `theirs`. They may differ by `tolerance` times
  /// the largest element.
  template <class T>
  void run(const Step& lambda, const Step& reference, const Buffer<T>& ours,
           const Buffer<T>& theirs, double tolerance = 0) {
    run(lambda, reference, [&] { return close(as_doubles(ours), as_doubles(theirs), tolerance); });
  }
  void run(const Step& lambda, const Step& reference, const std::function<bool()>& agree);

  const std::size_t size;
  Outcome outcome;

 private:
  template <class T>
  static Buffer<double> as_doubles(const Buffer<T>& elements) {
    return kiln::transform(elements, [](auto v) {
      if constexpr (std::is_arithmetic_v<T>) {
        return kiln::cast<double>(v);
      } else {
        return v.x + 2.0 * v.y + 4.0 * v.z;
      }
    });
  }
  static bool close(const Buffer<double>& a, const Buffer<double>& b, double tolerance);

  double seconds_;
};

/// The kernel `name` of references/`name`.cl, with Kiln's rounding. Its sizes are literals:
/// `defines`.
kiln::Kernel reference_of(const std::string& name, std::vector<kiln::Define> defines);

/// Floats in [0, 1), and integers in [0, bound).
Buffer<float> noise(std::size_t n, int seed);
Buffer<int> random_ints(std::size_t n, int bound, int seed);

bool add_case(const char* name, void (*body)(Race&));

}  // namespace lambdas

/// Starts the body of a case, which sees `Race& race`.
#define RACE(name)                                                                           \
  static void race_##name(::lambdas::Race& race);                                            \
  [[maybe_unused]] static const bool added_##name = ::lambdas::add_case(#name, race_##name); \
  static void race_##name(::lambdas::Race& race)

// The kernels, tables and launches of one pass of a transform, as plain data from VkFFT.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace kiln::detail::fourier {

/// Transforms along the middle axis of `outer` x `length` x `inner`. A complex pass works in place.
/// A real one has an `inner` of 1 and an even length, and its inverse spoils the complex numbers.
struct Pass {
  std::size_t outer, length, inner;
  bool inverse, real, doubles;
};

struct Limits {
  std::uint32_t vendor;
  std::size_t group;
  std::array<std::size_t, 3> items;
  std::size_t local_bytes;
};

struct Recipe {
  /// The first buffers are the caller's.
  static constexpr std::size_t complex_data = 0, real_data = 1;

  struct Kernel {
    std::string name, source;
  };
  struct Launch {
    std::size_t kernel;
    /// Buffers. It reads the first and writes the second.
    std::vector<std::size_t> arguments;
    std::array<std::size_t, 3> global, group;
  };
  /// Gives a whole buffer its contents.
  struct Fill {
    std::size_t buffer;
    std::vector<std::byte> bytes;
  };

  std::vector<Kernel> kernels;
  std::vector<std::size_t> buffer_bytes = {0, 0};
  std::optional<std::size_t> scratch;  ///< The buffer whose contents need not last.
  std::vector<std::variant<Fill, Launch>> preparation;
  std::vector<Launch> launches;
};

/// Nothing if VkFFT has no way. It touches no device.
std::optional<Recipe> write_recipe(const Pass& pass, const Limits& limits);

}  // namespace kiln::detail::fourier

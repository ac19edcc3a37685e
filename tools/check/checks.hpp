// The checks of `kiln-info --check`. Each runs one skeleton, and compares it with the host.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string_view>

#include <kiln/exec/executor.hpp>

namespace kiln::check {

class WrongAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Check {
  std::string_view name;
  /// On about `n >= 1` elements. Throws `WrongAnswer`, or whatever Kiln throws.
  void (*run)(const Executor&, std::size_t n);
};

std::span<const Check> checks();

/// One element, part of a tile, a few tiles, and more than a thousand of the smallest.
inline constexpr std::size_t sizes[] = {1, 37, 20'011, 300'007};

/// Runs every check in every form, with progress on standard error, and prints the report. Returns
/// whether all were right.
bool check_device(const ocl::Device& device);

}  // namespace kiln::check

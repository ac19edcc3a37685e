// A builder for the options of OpenCL's compiler and linker.
#pragma once

#include <kiln/ocl/info.hpp>

namespace kiln::ocl {

/// `BuildOptions().define("RADIUS", 3).include_dir("cl")`. Names, values and paths stay text: what
/// an option string cannot carry throws `UsageError`.
class BuildOptions {
 public:
  BuildOptions() = default;
  /// Options as the driver takes them.
  BuildOptions(std::string text) : text_(std::move(text)) {}
  BuildOptions(const char* text) : text_(text) {}

  /// A macro, which is 1 unless it is given a value.
  BuildOptions& define(std::string_view name);
  BuildOptions& define(std::string_view name, std::string_view value);
  /// Numbers keep their type and their exact value, whatever the locale.
  template <class T>
  requires std::is_arithmetic_v<T> BuildOptions& define(std::string_view name, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return define_real(name, static_cast<double>(value), sizeof(T) == sizeof(float));
    } else {
      return define_integer(name, static_cast<std::uint64_t>(value),
                            std::is_unsigned_v<T> && sizeof(T) >= 4, sizeof(T) == 8);
    }
  }
  /// A folder in which `#include` looks.
  BuildOptions& include_dir(const std::string& folder);
  /// The version of OpenCL C. Without it drivers take their newest 1.x.
  BuildOptions& standard(Version version);

  /// Keeps what `RawKernel::parameter` reports. A build from source adds it by itself.
  BuildOptions& kernel_arg_info() { return add("-cl-kernel-arg-info"); }
  /// Each adds the standard option that it is named after.
  BuildOptions& fast_relaxed_math() { return add("-cl-fast-relaxed-math"); }
  BuildOptions& mad_enable() { return add("-cl-mad-enable"); }
  BuildOptions& correctly_rounded_divide_sqrt() {
    return add("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  BuildOptions& denorms_are_zero() { return add("-cl-denorms-are-zero"); }
  BuildOptions& no_optimization() { return add("-cl-opt-disable"); }
  BuildOptions& no_warnings() { return add("-w"); }
  BuildOptions& warnings_as_errors() { return add("-Werror"); }
  /// For `Program::link`: makes a library instead of an executable.
  BuildOptions& create_library() { return add("-create-library"); }
  /// Any other option, as the driver takes it.
  BuildOptions& add(std::string_view option);

  [[nodiscard]] const std::string& str() const noexcept { return text_; }

 private:
  BuildOptions& define_real(std::string_view name, double value, bool single);
  BuildOptions& define_integer(std::string_view name, std::uint64_t bits, bool is_unsigned,
                               bool is_long);

  std::string text_;
};

}  // namespace kiln::ocl

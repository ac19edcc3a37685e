// Build options as the driver of one program must be given them.
#pragma once

#include <kiln/ocl/program.hpp>

namespace kiln::ocl::detail {

/// Whether the compiler keeps the description of parameters that typed kernels are checked against.
enum class Describe : bool { no, yes };

/// Must live until the call to the compiler returns.
class DriverOptions {
 public:
  DriverOptions(const Program& program, const BuildOptions& options,
                Describe describe = Describe::yes);

  [[nodiscard]] const char* c_str() const { return text_.c_str(); }

 private:
  void rename_quoted_folders();

  std::string text_;
  std::vector<std::shared_ptr<void>> open_folders_;
};

}  // namespace kiln::ocl::detail

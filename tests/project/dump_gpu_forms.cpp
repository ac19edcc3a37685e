// Usage: KILN_DUMP=FOLDER dump_gpu_forms amd|intel|nvidia
// Writes the programs that the checks of kiln-info would give a GPU of that vendor, and builds
// none.
#include <fmt/core.h>

#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/program.hpp"
#include "tests/ocl/recorder.hpp"
#include "tools/check/checks.hpp"

int main(int argc, char** argv) try {
  namespace check = kiln::check;
  constexpr int refused = -3;  // CL_COMPILER_NOT_AVAILABLE
  if (argc != 2) throw std::invalid_argument("Name one vendor.");
  kiln::test::Recorder recorder({.vendor = &kiln::test::vendor_named(argv[1])});
  recorder.fail("clBuildProgram", refused, kiln::test::Recorder::always);
  const kiln::Executor executor(kiln::default_device());
  for (const check::Check& each : check::checks()) {
    for (const std::size_t n : check::sizes) {
      try {
        each.run(executor, n);
      } catch (const kiln::ClError& error) {
        // The source was dumped before that.
        if (error.status() != refused) throw;
      }
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}

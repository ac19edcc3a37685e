// The entry point of every test program.
#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdio>
#include <cstdlib>

#include <kiln/ocl/platform.hpp>

#include "tests/support/environment.hpp"
#include "tests/support/test.hpp"

void kiln::test::report_skip(const std::string& reason) {
  std::printf("SKIPPED %s: %s\n", Catch::getResultCapture().getCurrentTestName().c_str(),
              reason.c_str());
}

int main(int argc, char** argv) {
  // A run that is meant for one platform must not pass on another.
  if (const char* const wanted = std::getenv("KILN_TEST_PLATFORM")) {
    const auto platforms = kiln::ocl::platforms();
    if (platforms.size() != 1 || platforms.front().name() != wanted) {
      std::printf("FAILED: the only platform should be %s\n", wanted);
      return 1;
    }
    std::printf("platform: %s\n", wanted);
  }
  // A program that is run by hand keeps out of the user's cache too.
  if (std::getenv("KILN_CACHE_DIR") == nullptr)
    kiln::test::set_environment("KILN_CACHE_DIR", "off");
  return Catch::Session().run(argc, argv);
}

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

#include "tests/support/test.hpp"

void kiln::test::report_skip(const std::string& reason) {
  std::printf("SKIPPED %s: %s\n", Catch::getResultCapture().getCurrentTestName().c_str(),
              reason.c_str());
}

int main(int argc, char** argv) {
  // A program that is run by hand keeps out of the user's cache too.
  setenv("KILN_CACHE_DIR", "off", 0);
  return Catch::Session().run(argc, argv);
}

// The one header through which tests reach Catch2, version 2 or 3.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
#define KILN_TEST_CONTAINS Catch::Matchers::ContainsSubstring
#else
#include <catch2/catch.hpp>
#define KILN_TEST_CONTAINS Catch::Matchers::Contains
#endif

#include <sstream>
#include <string>

namespace kiln::test {
/// Prints the line that tools/test lists among the skipped cases.
void report_skip(const std::string& reason);
}  // namespace kiln::test

/// Leaves the calling function and reports `reason`, which may be chained with `<<`. Catch2 2 has
/// no such macro; this one serves both versions, so that their reports read alike.
#undef SKIP
#define SKIP(reason)                                                   \
  do {                                                                 \
    ::kiln::test::report_skip((std::ostringstream() << reason).str()); \
    return;                                                            \
  } while (false)

/// Matches a message that holds `text`. Combine with `&&`.
inline auto says(const std::string& text) { return KILN_TEST_CONTAINS(text); }

/// Checks that `expression` throws `Exception` with a message that `matcher` accepts.
#define CHECK_ERROR(expression, Exception, matcher)         \
  do {                                                      \
    try {                                                   \
      static_cast<void>(expression);                        \
      FAIL_CHECK(#expression " did not throw " #Exception); \
    } catch (const Exception& error) {                      \
      CHECK_THAT(std::string(error.what()), matcher);       \
    }                                                       \
  } while (false)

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
// Catch2 2 cannot skip, so the reason is reported as a warning.
#define SKIP(reason)             \
  do {                           \
    WARN("SKIPPED: " << reason); \
    return;                      \
  } while (false)
#endif

#include <string>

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

// Executors that specialise at once, for small inputs.
#pragma once

#include "runtime/exec/program.hpp"
#include "tests/dsl/support.hpp"

namespace kiln::test {

/// A new executor. It has one compute unit, so that a few thousand elements get the forms of many.
inline Executor specialising_executor(Form form,
                                      detail::Specialise when = detail::Specialise::always) {
  detail::DeviceTraits traits = traits_for(form);
  traits.compute_units = 1;
  Executor made = detail::make_executor(default_device(), traits);
  set_specialising(made, when);
  return made;
}

/// Checks that `run()` gives `expected` through the general program and through a specialised one.
/// Returns the source of the latter.
template <class T, class F>
std::string check_both_programs(const Executor& e, const std::vector<T>& expected, const F& run) {
  std::string source;
  for (const auto when : {detail::Specialise::off, detail::Specialise::always}) {
    set_specialising(e, when);
    std::vector<T> found;
    source = source_of([&] { found = run(); });
    INFO((when == detail::Specialise::off ? "general" : "specialised"));
    CHECK(std::ranges::mismatch(found, expected, same_bits<T>).in2 - expected.begin() ==
          std::ssize(expected));
  }
  return source;
}

}  // namespace kiln::test

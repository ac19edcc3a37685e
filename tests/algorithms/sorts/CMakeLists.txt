kiln_add_test(sorts
  SOURCES radix.cpp comparators.cpp merge.cpp selection.cpp large.cpp plans.cpp
  OCLGRIND "[races]")
kiln_mark_slow(sorts.oclgrind)
kiln_add_misuse_test(sorts misuse.cpp)

kiln_add_test(specialise
  SOURCES ../../dsl/optimise/index_program.cpp hot.cpp forms.cpp atomics.cpp history.cpp
  OCLGRIND "[races]" SLOW "[slow]")

# Intel's runtime would reorder this case's sum, so .ci/drivers runs it too.
kiln_add_device_test(specialise.order test_specialise [order])
set_property(TEST specialise.order APPEND PROPERTY LABELS drivers)

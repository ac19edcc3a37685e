kiln_add_test(passes SOURCES index_program.cpp passes.cpp ranges.cpp history.cpp)
kiln_add_test(specialise SOURCES index_program.cpp hot.cpp forms.cpp atomics.cpp OCLGRIND "[races]"
              SLOW "[slow]")

# Intel's runtime would reorder this case's sum, so .ci/drivers runs it too.
kiln_add_device_test(specialise.order $<TARGET_FILE:test_specialise> [order])
set_property(TEST specialise.order APPEND PROPERTY LABELS drivers)

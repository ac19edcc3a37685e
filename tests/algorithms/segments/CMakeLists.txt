kiln_add_test(segments SOURCES segmented_reduce.cpp axes.cpp uneven.cpp plans.cpp OCLGRIND "[races]")
kiln_mark_slow(segments.oclgrind)

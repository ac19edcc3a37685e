kiln_add_test(elementwise SOURCES transform.cpp lanes.cpp primitives.cpp tuning.cpp OCLGRIND "[races]")

add_subdirectory(specialise)

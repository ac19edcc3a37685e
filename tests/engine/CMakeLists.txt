kiln_add_test(elementwise SOURCES transform.cpp lanes.cpp OCLGRIND "[races]")

add_subdirectory(specialise)

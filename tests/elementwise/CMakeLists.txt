kiln_add_test(elementwise SOURCES transform.cpp reduce.cpp lanes.cpp launch.cpp OCLGRIND "[races]")
kiln_add_misuse_test(elementwise misuse.cpp)

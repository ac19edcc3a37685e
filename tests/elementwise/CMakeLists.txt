kiln_add_test(elementwise SOURCES transform.cpp reduce.cpp launch.cpp OCLGRIND "[races]")

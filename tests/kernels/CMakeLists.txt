kiln_add_test(launch SOURCES launch.cpp OCLGRIND "[races]")

add_subdirectory(module)

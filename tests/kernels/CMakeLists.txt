kiln_add_test(launch SOURCES sub_groups.cpp launch.cpp OCLGRIND "[races]")

add_subdirectory(module)

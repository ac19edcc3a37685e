# Raw OpenCL C. fuzz.cpp is built and run by .ci/fuzz.
# Oclgrind cannot take calls from several threads.
kiln_add_test(module SOURCES calls.cpp includes.cpp mixing.cpp OCLGRIND "~[threads]")
kiln_add_misuse_test(module misuse.cpp)

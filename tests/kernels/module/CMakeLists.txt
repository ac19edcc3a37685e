# Raw OpenCL C. fuzz.cpp is built and run by .ci/fuzz.
# Oclgrind cannot take calls from several threads.
kiln_add_test(module SOURCES calls.cpp includes.cpp mixing.cpp hooks.cpp OCLGRIND "~[threads]")
kiln_add_misuse_test(module misuse.cpp)

# The cases that .ci/drivers runs on the further drivers too.
kiln_add_device_test(module.drivers test_module [drivers])
set_property(TEST module.drivers APPEND PROPERTY LABELS drivers)

kiln_add_test(codegen SOURCES golden.cpp math_sweep.cpp vector_math.cpp)
target_compile_definitions(test_codegen PRIVATE KILN_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")

# So that .ci/drivers can run the sweep alone. PoCL's default run of it is part of the above.
kiln_add_device_test(codegen.sweep $<TARGET_FILE:test_codegen> [sweep])
set_property(TEST codegen.sweep APPEND PROPERTY LABELS drivers)

kiln_add_test(codegen SOURCES gathers.cpp golden.cpp math_sweep.cpp vector_math.cpp OCLGRIND "[races]"
              SLOW "[sweep]")
set_property(TEST codegen.slow APPEND PROPERTY LABELS drivers)
target_compile_definitions(test_codegen PRIVATE KILN_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")

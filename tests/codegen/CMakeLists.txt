kiln_add_test(codegen SOURCES golden.cpp vector_math.cpp)
target_compile_definitions(test_codegen PRIVATE KILN_GOLDEN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/golden")

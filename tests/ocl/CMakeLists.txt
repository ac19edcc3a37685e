# The recording driver of recorder.hpp. A test links it with LIBRARIES kiln::kiln kiln_test_recorder.
add_library(kiln_test_recorder OBJECT
  recorder/exports.cpp recorder/gl.cpp recorder/ledger.cpp recorder/pose.cpp)
target_compile_options(kiln_test_recorder PRIVATE -O0)
target_include_directories(kiln_test_recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_test_recorder PUBLIC kiln::ocl fmt::fmt ${CMAKE_DL_LIBS})
target_link_options(kiln_test_recorder INTERFACE "LINKER:--export-dynamic-symbol=cl[A-Z]*")
set_target_properties(kiln_test_recorder PROPERTIES UNITY_BUILD ${KILN_UNITY_BUILD})
kiln_set_warnings(kiln_test_recorder)

# tests/project/consumer has a program that links the wrapper alone.
kiln_add_test(ocl SOURCES objects.cpp memory.cpp programs.cpp recorded.cpp
  LIBRARIES kiln::kiln kiln_test_recorder)
set_property(TEST ocl APPEND PROPERTY LABELS drivers)
kiln_add_device_test(ocl.first $<TARGET_FILE:test_ocl> [first])
kiln_add_misuse_test(ocl misuse.cpp)
add_test(NAME ocl.coverage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/coverage.sh ${PROJECT_SOURCE_DIR}
                                   ${KILN_OPENCL_INCLUDE_DIR}/CL/cl.h)

# The recording driver of recorder.hpp. A test links it with LIBRARIES kiln::kiln kiln_test_recorder.
add_library(kiln_test_recorder OBJECT
  recorder/exports.cpp recorder/gl.cpp recorder/ledger.cpp recorder/pose.cpp)
target_compile_options(kiln_test_recorder PRIVATE -O0)
target_include_directories(kiln_test_recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_test_recorder PUBLIC kiln::ocl fmt::fmt ${CMAKE_DL_LIBS})
target_link_options(kiln_test_recorder INTERFACE "LINKER:--export-dynamic-symbol=cl[A-Z]*")
kiln_set_warnings(kiln_test_recorder)

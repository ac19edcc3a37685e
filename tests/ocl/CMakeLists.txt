# The recording driver of recorder.hpp. A test links it with LIBRARIES kiln::kiln kiln_test_recorder.
add_library(kiln_test_poses OBJECT
  recorder/exports.cpp recorder/gl.cpp recorder/pose.cpp recorder/vendors.cpp)
add_library(kiln_test_recorder OBJECT recorder/ledger.cpp)
target_sources(kiln_test_recorder INTERFACE $<TARGET_OBJECTS:kiln_test_poses>)
set(recording_targets kiln_test_poses kiln_test_recorder)
if(WIN32)
  # A program finds only those functions of its own that it exports.
  file(STRINGS ${PROJECT_SOURCE_DIR}/runtime/ocl/entry_points.inc entries REGEX "^KILN_ENTRY")
  list(TRANSFORM entries REPLACE "KILN_ENTRY\\((.*)\\)" "\\1\n")
  string(JOIN "" exports "EXPORTS\n" ${entries})
  file(CONFIGURE OUTPUT recorder.def CONTENT "${exports}")
  target_link_options(kiln_test_recorder INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/recorder.def)
elseif(APPLE)
  target_link_options(kiln_test_recorder INTERFACE LINKER:-export_dynamic)
else()
  target_link_options(kiln_test_recorder INTERFACE "LINKER:--export-dynamic-symbol=cl[A-Z]*")
  add_library(kiln_test_layer MODULE recorder/layer.cpp $<TARGET_OBJECTS:kiln_test_poses>)
  target_link_options(kiln_test_layer PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
  list(APPEND recording_targets kiln_test_layer)
endif()
foreach(target IN LISTS recording_targets)
  target_compile_options(${target} PRIVATE ${KILN_NO_OPTIMISATION})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC kiln::ocl fmt::fmt ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KILN_UNITY_BUILD}
                                             POSITION_INDEPENDENT_CODE ON)
  kiln_set_warnings(${target})
endforeach()

# tests/project/consumer has a program that links the wrapper alone.
kiln_add_test(ocl SOURCES objects.cpp memory.cpp programs.cpp recorded.cpp vendors.cpp
  LIBRARIES kiln::kiln kiln_test_recorder SLOW "[limits]")
set_property(TEST ocl APPEND PROPERTY LABELS drivers)
kiln_add_device_test(ocl.first test_ocl [first])
kiln_add_misuse_test(ocl misuse.cpp)
kiln_add_script_test(ocl.coverage ${CMAKE_CURRENT_SOURCE_DIR}/coverage.sh ${PROJECT_SOURCE_DIR}
                                   ${KILN_OPENCL_INCLUDE_DIR}/CL/cl.h)

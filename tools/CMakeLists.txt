# The tools.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(tool kiln-info kiln-tune)
  add_executable(${tool} ${tool}.cpp)
  target_include_directories(${tool} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${tool} PRIVATE kiln::kiln fmt::fmt)
  target_compile_options(${tool} PRIVATE $<$<NOT:$<CONFIG:Debug>>:${KILN_LIGHT_OPTIMISATION}>)
  kiln_set_warnings(${tool})
  if(BUILD_SHARED_LIBS)
    set_target_properties(${tool} PROPERTIES INSTALL_RPATH "${KILN_ORIGIN}/${libraries}")
  endif()
  if(KILN_INSTALL)
    install(TARGETS ${tool})
  endif()
endforeach()

# The checks spend their time in the driver's compiler.
add_library(kiln_checks OBJECT check/checks.cpp)
target_include_directories(kiln_checks PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_checks PUBLIC kiln::kiln fmt::fmt)
target_compile_options(kiln_checks PRIVATE ${KILN_NO_OPTIMISATION})
kiln_set_warnings(kiln_checks)
target_sources(kiln-info PRIVATE check/report.cpp)
target_link_libraries(kiln-info PRIVATE kiln_checks)
target_compile_definitions(kiln-info PRIVATE KILN_VERSION="${PROJECT_VERSION}"
  KILN_BUILT_FOR="${CMAKE_SYSTEM_NAME}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

if(KILN_BUILD_TESTS)
  kiln_add_script_test(kiln-info ${PROJECT_SOURCE_DIR}/tests/ocl/kiln-info.sh
                       $<TARGET_FILE:kiln-info> $<BOOL:${KILN_LINK_OPENCL}>)
  kiln_add_device_test(kiln-info.check kiln-info --check)
  kiln_mark_slow(kiln-info.check)
  set_property(TEST kiln-info.check APPEND PROPERTY LABELS drivers)
  kiln_add_device_test(kiln-tune kiln-tune --quick)
  set_tests_properties(kiln-tune PROPERTIES FAIL_REGULAR_EXPRESSION failed)

  # For .ci/offline.
  add_executable(dump_gpu_forms ${PROJECT_SOURCE_DIR}/tests/project/dump_gpu_forms.cpp)
  target_link_libraries(dump_gpu_forms PRIVATE kiln_checks kiln_test_recorder)
  target_compile_options(dump_gpu_forms PRIVATE ${KILN_NO_OPTIMISATION})
  kiln_set_warnings(dump_gpu_forms)
endif()

# The tools.
add_executable(kiln-info kiln-info.cpp)
target_link_libraries(kiln-info PRIVATE kiln::kiln fmt::fmt)
target_compile_options(kiln-info PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
kiln_set_warnings(kiln-info)

if(KILN_INSTALL)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  if(BUILD_SHARED_LIBS)
    set_target_properties(kiln-info PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
  endif()
  install(TARGETS kiln-info)
endif()
if(KILN_BUILD_TESTS)
  kiln_add_device_test(kiln-info ${PROJECT_SOURCE_DIR}/tests/ocl/kiln-info.sh
                       $<TARGET_FILE:kiln-info> $<BOOL:${KILN_LINK_OPENCL}>)
endif()

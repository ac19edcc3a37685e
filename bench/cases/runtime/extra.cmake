# kiln-costs replaces operator new and one OpenCL entry point, so it is a program of its own.
if(OpenCL_FOUND)
  add_executable(kiln-costs costs/main.cpp costs/probes.cpp costs/tracing.cpp)
  target_include_directories(kiln-costs PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(kiln-costs PRIVATE kiln::kiln fmt::fmt OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_link_options(kiln-costs PRIVATE LINKER:--export-dynamic-symbol=clEnqueueNDRangeKernel
                      LINKER:--no-as-needed)
  kiln_set_warnings(kiln-costs)
endif()

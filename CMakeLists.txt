cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.2.0 DESCRIPTION "C++ lambdas on any OpenCL device" LANGUAGES CXX)

option(KILN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_TOOLS "Build the command-line tools" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_BENCH "Build the benchmarks" OFF)
option(KILN_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(KILN_PRECOMPILE_HEADERS "Precompile headers for the tests, examples and benchmarks" OFF)
option(KILN_UNITY_BUILD "Compile each folder of the library, and each test program, as one unit" ON)
option(KILN_LINK_OPENCL "Link an OpenCL 3.0 loader instead of opening one at run time" OFF)
option(KILN_MPI "Build kiln::mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(KILN_FFT "Build kiln::fft if VkFFT is found" ON)
option(KILN_WERROR "Treat warnings in Kiln's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Only the libraries and the tests are written to be compiled as units.
set(CMAKE_UNITY_BUILD OFF)
# Windows finds a DLL beside the program.
if(WIN32 AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/kiln-embed-cl.cmake)
include(cmake/forwarding-headers.cmake)

# The wrapper works alone, so it is a library of its own.
kiln_add_library(kiln_ocl ocl core runtime/ocl)
target_link_libraries(kiln_ocl PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(kiln_ocl PRIVATE $<$<BOOL:${WIN32}>:_WIN32_WINNT=0x0A00>)
target_include_directories(kiln_ocl SYSTEM PUBLIC $<BUILD_INTERFACE:${KILN_OPENCL_INCLUDE_DIR}>)
if(KILN_LINK_OPENCL)
  find_package(OpenCL REQUIRED)
  target_link_libraries(kiln_ocl PRIVATE OpenCL::OpenCL)
  target_compile_definitions(kiln_ocl PRIVATE KILN_LINK_OPENCL)
endif()

kiln_add_library(kiln kiln dsl codegen runtime/exec engine ranges algorithms kernels distributed
                 EXCEPT distributed/mpi)
target_include_directories(kiln PUBLIC $<BUILD_INTERFACE:${KILN_FORWARDING_DIR}>)
target_link_libraries(kiln PUBLIC kiln_ocl Boost::headers)
target_include_directories(kiln SYSTEM PRIVATE ${KILN_JSON_INCLUDE_DIR} ${KILN_XXHASH_INCLUDE_DIR}
                           ${KILN_RANGE_V3_INCLUDE_DIR})
set_source_files_properties(runtime/exec/built_program.cpp PROPERTIES
  COMPILE_DEFINITIONS KILN_VERSION="${PROJECT_VERSION}")
# g++ 13 sees an overflow that is not there in the sprintf of fmt 9.
set_source_files_properties(dsl/print.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overflow>")
kiln_embed_sources(kiln codegen engine ranges algorithms kernels)
include(cmake/mpi.cmake)
include(cmake/fft.cmake)

if(KILN_INSTALL)
  include(cmake/install.cmake)
endif()

include(cmake/testing.cmake)
if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(KILN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KILN_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(KILN_BUILD_BENCH)
  add_subdirectory(bench)
endif()

# Builds the examples of the release on an installed Kiln, for .ci/released. The archive holds them
# exactly as they were, and is never edited.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)
enable_testing()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(kiln 0.1 REQUIRED COMPONENTS mpi)
find_package(CLBlast CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
include(../../../cmake/testing.cmake)
include(../../../cmake/mpi.cmake)

file(ARCHIVE_EXTRACT INPUT ${PROJECT_SOURCE_DIR}/examples.tar.gz DESTINATION ${PROJECT_BINARY_DIR})
set(folder ${PROJECT_BINARY_DIR}/examples)
add_compile_definitions(KILN_EXAMPLES_DIR="${folder}" CL_TARGET_OPENCL_VERSION=120)
link_libraries(kiln::mpi Eigen3::Eigen ${STB_LIBRARY})

file(CONFIGURE OUTPUT whole_library.cpp CONTENT "")
add_library(whole_library OBJECT ${PROJECT_BINARY_DIR}/whole_library.cpp)
target_precompile_headers(whole_library PRIVATE <kiln/kiln.hpp>)

file(GLOB sources ${folder}/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  # An example that includes less must compile with less.
  file(STRINGS ${source} includes_all REGEX "<kiln/kiln.hpp>")
  if(includes_all)
    target_precompile_headers(${name} REUSE_FROM whole_library)
  endif()
  if(name MATCHES "_mpi$")
    kiln_add_mpi_test(${name} 2 $<TARGET_FILE:${name}>)
  else()
    kiln_add_device_test(${name} ${name})
  endif()
endforeach()

target_link_libraries(30_clblast clblast)
# PoCL would spend most of a minute on optimising CLBlast's kernels.
set_property(TEST 30_clblast PROPERTY ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)

# The benchmarks. kiln-bench holds every folder of cases/, and the target bench_<folder> only one.
# A file's name says what it needs, and a peer whose tools are missing is left out:
#   *.cu               nvcc
#   host*.cpp          TBB, behind std::execution; built with KILN_BENCH_HOST_FLAGS
#   boost_compute*.cpp Boost.Compute and an OpenCL loader to link with
#   any other *.cpp    Kiln
set(KILN_BENCH_HOST_FLAGS -O3 -march=native CACHE STRING "Flags for the peers that run on the host")
option(KILN_BENCH_CUDA "Build the CUB and Thrust peers if nvcc is found" ON)

find_package(TBB CONFIG QUIET)
find_package(OpenCL QUIET)
if(KILN_BENCH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(KILN_BENCH_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 90)
  endif()
  enable_language(CUDA)
  set(cuda_found ON)
endif()

add_library(kiln_bench_harness OBJECT harness/device.cpp harness/main.cpp harness/run.cpp)
target_include_directories(kiln_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_bench_harness PRIVATE kiln::kiln fmt::fmt)
kiln_set_warnings(kiln_bench_harness)

add_executable(kiln-bench)
target_link_libraries(kiln-bench PRIVATE kiln_bench_harness)

# Adds the files of the current folder of cases that match `pattern` to both of its programs, as
# the target cases_<folder>_<part>. Takes them out of `files` even where `available` is false.
macro(kiln_add_bench_part part pattern available)
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "${pattern}")
  list(FILTER files EXCLUDE REGEX "${pattern}")
  set(target cases_${folder}_${part})
  if(sources AND ${available})
    add_library(${target} OBJECT ${sources})
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${target} PRIVATE ${ARGN})
    kiln_set_warnings(${target})
    target_link_libraries(bench_${folder} PRIVATE ${target})
    target_link_libraries(kiln-bench PRIVATE ${target})
  elseif(sources)
    message(STATUS "Benchmarks: the ${part} peers of ${folder} are left out")
  endif()
endmacro()

add_library(kiln_bench_host INTERFACE)
target_compile_options(kiln_bench_host INTERFACE ${KILN_BENCH_HOST_FLAGS})
add_library(kiln_bench_cuda INTERFACE)
target_compile_options(kiln_bench_cuda INTERFACE --extended-lambda)
add_library(kiln_bench_compute INTERFACE)
target_compile_definitions(kiln_bench_compute INTERFACE CL_TARGET_OPENCL_VERSION=120)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*)
foreach(folder IN LISTS folders)
  file(GLOB files CONFIGURE_DEPENDS cases/${folder}/*.cpp cases/${folder}/*.cu)
  add_executable(bench_${folder} EXCLUDE_FROM_ALL)
  target_link_libraries(bench_${folder} PRIVATE kiln_bench_harness)
  kiln_add_bench_part(cuda "\\.cu$" cuda_found kiln_bench_cuda)
  kiln_add_bench_part(host "/host[^/]*$" TBB_FOUND kiln_bench_host TBB::tbb)
  kiln_add_bench_part(boost_compute "/boost_compute[^/]*$" OpenCL_FOUND
                      kiln_bench_compute Boost::headers OpenCL::OpenCL)
  kiln_add_bench_part(kiln "\\.cpp$" TRUE kiln::kiln fmt::fmt)
  # What else a folder needs, for the targets above.
  include(cases/${folder}/extra.cmake OPTIONAL)
endforeach()

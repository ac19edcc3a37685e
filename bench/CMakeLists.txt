# The benchmarks. kiln-bench holds every folder of cases/, and the target bench_<folder> only one.
# A file's name says what it needs, and a peer whose tools are missing is left out:
#   *.cu               nvcc
#   host*.cpp          TBB, behind std::execution; built with KILN_BENCH_HOST_FLAGS
#   openmp*.cpp        OpenMP; built with those flags and -ffast-math, which vectorises <cmath>
#   vqsort*.cpp        Highway
#   abseil*.cpp        Abseil; built with KILN_BENCH_HOST_FLAGS
#   boost_compute*.cpp Boost.Compute and an OpenCL loader to link with
#   any other *.cpp    Kiln
set(KILN_BENCH_HOST_FLAGS -O3 -march=native CACHE STRING "Flags for the peers that run on the host")
option(KILN_BENCH_CUDA "Build the CUB and Thrust peers if nvcc is found" ON)

find_package(TBB CONFIG QUIET)
find_package(absl CONFIG QUIET)
find_package(OpenCL QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
find_library(KILN_HIGHWAY_LIBRARY hwy)
find_library(KILN_VQSORT_LIBRARY hwy_contrib)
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

add_library(kiln_bench_harness OBJECT harness/chart.cpp harness/copy_limit.cpp harness/device.cpp
            harness/main.cpp harness/memory.cpp harness/options.cpp harness/report.cpp
            harness/run.cpp)
target_include_directories(kiln_bench_harness SYSTEM PRIVATE ${KILN_JSON_INCLUDE_DIR})
target_include_directories(kiln_bench_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_bench_harness PRIVATE kiln::kiln fmt::fmt)
kiln_set_warnings(kiln_bench_harness)

kiln_add_shared_headers(kiln_bench_headers HEADERS <kiln/kiln.hpp> LIBRARIES kiln::kiln fmt::fmt)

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
add_library(kiln_bench_openmp INTERFACE)
target_compile_options(kiln_bench_openmp INTERFACE ${KILN_BENCH_HOST_FLAGS} -ffast-math)

# The peers' allocation calls are wrapped, to count their memory.
function(kiln_add_bench_wrapper target source)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARGN PREPEND "LINKER:--wrap=")
  target_link_options(${target} INTERFACE ${ARGN})
endfunction()
kiln_add_bench_wrapper(kiln_bench_cuda harness/wrap_cuda.cpp cudaMalloc cudaFree)
target_compile_options(kiln_bench_cuda INTERFACE --extended-lambda)
if(OpenCL_FOUND)
  kiln_add_bench_wrapper(kiln_bench_compute harness/wrap_opencl.cpp clCreateBuffer)
  target_compile_definitions(kiln_bench_compute PUBLIC CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(kiln_bench_compute PUBLIC Boost::headers OpenCL::OpenCL)
endif()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*)
foreach(folder IN LISTS folders)
  file(GLOB files CONFIGURE_DEPENDS cases/${folder}/*.cpp cases/${folder}/*.cu)
  add_executable(bench_${folder} EXCLUDE_FROM_ALL)
  target_link_libraries(bench_${folder} PRIVATE kiln_bench_harness)
  kiln_add_bench_part(cuda "\\.cu$" cuda_found kiln_bench_cuda)
  kiln_add_bench_part(host "/host[^/]*$" TBB_FOUND kiln_bench_host TBB::tbb)
  kiln_add_bench_part(abseil "/abseil[^/]*$" absl_FOUND kiln_bench_host absl::flat_hash_map
                      absl::flat_hash_set)
  kiln_add_bench_part(boost_compute "/boost_compute[^/]*$" OpenCL_FOUND kiln_bench_compute)
  # Highway picks its instructions at run time, and 1.0 refuses -march=native on some processors.
  kiln_add_bench_part(vqsort "/vqsort[^/]*$" KILN_VQSORT_LIBRARY
                      ${KILN_VQSORT_LIBRARY} ${KILN_HIGHWAY_LIBRARY})
  # OpenMP is linked last, so that no other peer gets its fast-math copy of an inline check.
  set(rest ${files})
  list(FILTER files EXCLUDE REGEX "/openmp[^/]*$")
  kiln_add_bench_part(kiln "\\.cpp$" TRUE kiln::kiln fmt::fmt)
  set(files ${rest})
  kiln_add_bench_part(openmp "/openmp[^/]*$" OpenMP_CXX_FOUND kiln_bench_openmp OpenMP::OpenMP_CXX)
  if(TARGET cases_${folder}_kiln)
    kiln_share_headers(cases_${folder}_kiln kiln_bench_headers)
  endif()
  # What else a folder needs, for the targets above.
  include(cases/${folder}/extra.cmake OPTIONAL)
endforeach()

# kiln-lambdas: plainly written lambdas beside their references in OpenCL C.
file(GLOB lambda_sources CONFIGURE_DEPENDS lambdas/*.cpp)
file(GLOB lambda_references CONFIGURE_DEPENDS lambdas/references/*.cl)
add_executable(kiln-lambdas)
target_include_directories(kiln-lambdas PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln-lambdas PRIVATE kiln::kiln fmt::fmt)
if(OpenMP_CXX_FOUND)
  # Without fast math, since Kiln runs with exact math.
  add_library(kiln_lambdas_host OBJECT lambdas/openmp/simulations.cpp)
  target_compile_features(kiln_lambdas_host PRIVATE cxx_std_20)
  target_include_directories(kiln_lambdas_host PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(kiln_lambdas_host PRIVATE kiln_bench_host OpenMP::OpenMP_CXX)
  kiln_set_warnings(kiln_lambdas_host)
  target_link_libraries(kiln-lambdas PRIVATE kiln_lambdas_host)
else()
  list(FILTER lambda_sources EXCLUDE REGEX /simulations.cpp$)
  message(STATUS "Benchmarks: the simulations are left out, since OpenMP is not installed")
endif()
target_sources(kiln-lambdas PRIVATE ${lambda_sources})
kiln_embed_cl(kiln-lambdas ${lambda_references} BASE_DIR lambdas/references)
kiln_set_warnings(kiln-lambdas)
kiln_share_headers(kiln-lambdas kiln_bench_headers)

# kiln-programs: whole programs with and without kiln::fuse.
add_executable(kiln-programs programs/main.cpp programs/peers.cpp programs/further.cpp)
target_include_directories(kiln-programs PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln-programs PRIVATE kiln::kiln fmt::fmt)
kiln_set_warnings(kiln-programs)
kiln_share_headers(kiln-programs kiln_bench_headers)

# kiln-gradients: gradients beside the values that they are of.
add_executable(kiln-gradients gradients/main.cpp gradients/losses.cpp)
target_include_directories(kiln-gradients PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln-gradients PRIVATE kiln::kiln fmt::fmt)
kiln_set_warnings(kiln-gradients)
kiln_share_headers(kiln-gradients kiln_bench_headers)

# kiln-products: matrix products, all-pairs reductions and Fourier transforms beside their peers.
add_executable(kiln-products products/main.cpp products/matrices.cpp products/pairs.cpp)
target_include_directories(kiln-products PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln-products PRIVATE kiln::kiln fmt::fmt)
kiln_set_warnings(kiln-products)
find_package(CLBlast QUIET)
find_package(OpenBLAS QUIET)
if(TARGET kiln::fft)
  target_sources(kiln-products PRIVATE products/transforms.cpp)
  target_link_libraries(kiln-products PRIVATE kiln::fft)
endif()
if(CLBlast_FOUND AND OpenCL_FOUND)
  target_sources(kiln-products PRIVATE products/clblast.cpp)
  target_link_libraries(kiln-products PRIVATE clblast OpenCL::OpenCL)
endif()
if(OpenBLAS_FOUND)
  target_sources(kiln-products PRIVATE products/openblas.cpp)
  target_include_directories(kiln-products SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(kiln-products PRIVATE ${OpenBLAS_LIBRARIES})
endif()

# A user's project. It takes Kiln from KILN_GIT_URL, from KILN_FOLDER, or from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(KILN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_GIT_URL} GIT_TAG ${KILN_GIT_TAG})
  FetchContent_MakeAvailable(kiln)
elseif(KILN_FOLDER)
  add_subdirectory(${KILN_FOLDER} _deps/kiln-build)
else()
  # It asks for the first release, which every later one must satisfy.
  find_package(kiln 0.1 REQUIRED OPTIONAL_COMPONENTS fft mpi)
endif()

foreach(target kiln_test_main example_01_photo kiln-bench)
  if(TARGET ${target})
    message(FATAL_ERROR "Kiln brought its target ${target} along.")
  endif()
endforeach()

# The header is embedded by a static library, and the kernel by the program.
add_library(shared_kernels STATIC)
target_link_libraries(shared_kernels PUBLIC kiln::kiln)
kiln_embed_cl(shared_kernels kernels/factor.h)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE shared_kernels)
target_compile_definitions(consumer PRIVATE EMBEDDED)
kiln_embed_cl(consumer kernels/scale.cl)

add_executable(wrapper_alone wrapper_alone.cpp)
target_link_libraries(wrapper_alone PRIVATE kiln::ocl)

if(TARGET kiln::fft)
  add_executable(spectrum spectrum.cpp)
  target_link_libraries(spectrum PRIVATE kiln::fft)
endif()

if(TARGET kiln::mpi)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE kiln::mpi)
endif()

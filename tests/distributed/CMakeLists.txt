# The same cases run on teams within a process and on teams of ranks.
add_library(distributed_cases OBJECT algorithms.cpp containers.cpp stencils.cpp)
target_link_libraries(distributed_cases PRIVATE kiln_test_main kiln::kiln)
set_target_properties(distributed_cases PROPERTIES UNITY_BUILD ${KILN_UNITY_BUILD})
kiln_set_warnings(distributed_cases)
kiln_share_headers(distributed_cases kiln_test_headers)

kiln_add_test(distributed SOURCES devices.cpp $<TARGET_OBJECTS:distributed_cases>)
kiln_add_misuse_test(distributed misuse.cpp)

if(TARGET kiln_mpi)
  add_executable(test_mpi ranks.cpp)
  target_link_libraries(test_mpi PRIVATE distributed_cases kiln_test_main kiln::mpi)
  kiln_set_warnings(test_mpi)
  kiln_add_mpi_test(mpi 8 $<TARGET_FILE:test_mpi>)
  # The driver's own cache then holds the kernels, so that eight ranks do not each compile them.
  set_property(TEST mpi PROPERTY DEPENDS distributed)
  kiln_add_mpi_test(mpi.agreement 2 $<TARGET_FILE:test_mpi> [agreement])
  set_property(TEST mpi.agreement APPEND PROPERTY LABELS drivers)
else()
  kiln_skip_test(mpi "MPI is not installed")
endif()

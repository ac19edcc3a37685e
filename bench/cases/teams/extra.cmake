# kiln-scaling runs under mpirun, so it is a program of its own.
if(TARGET kiln_mpi)
  add_executable(kiln-scaling scaling/main.cpp)
  target_link_libraries(kiln-scaling PRIVATE kiln::mpi fmt::fmt)
  kiln_set_warnings(kiln-scaling)
endif()

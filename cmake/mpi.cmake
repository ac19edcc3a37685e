# The optional library kiln::mpi, and the way that tests start ranks.
if(KILN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()

if(KILN_MPI AND MPI_CXX_FOUND)
  kiln_add_library(kiln_mpi mpi distributed/mpi)
  target_link_libraries(kiln_mpi PUBLIC kiln MPI::MPI_CXX)
endif()

# kiln_add_mpi_test(<name> <ranks> <command>...)
# The ranks run on this machine and talk through shared memory, however few cores it has.
# hwloc is kept from OpenCL, or a loader could cut OCL_ICD_FILENAMES short before the ranks start.
function(kiln_add_mpi_test name ranks)
  kiln_add_device_test(${name} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_property(TEST ${name} PROPERTY LABELS mpi)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe HWLOC_COMPONENTS=-opencl)
endfunction()

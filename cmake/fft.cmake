# The optional library kiln::fft. VkFFT is one header, which only this library's build needs.
if(KILN_FFT)
  find_path(KILN_VKFFT_INCLUDE_DIR vkFFT.h)
endif()

# fft/recorder.hpp stands in for the OpenCL calls of this version, and later ones make others.
if(KILN_FFT AND KILN_VKFFT_INCLUDE_DIR)
  file(STRINGS ${KILN_VKFFT_INCLUDE_DIR}/vkFFT.h kiln_vkfft_version REGEX "return 10226")
  if(NOT kiln_vkfft_version)
    message(STATUS "kiln::fft is left out, since it needs VkFFT 1.2.26")
  endif()
endif()

if(kiln_vkfft_version)
  kiln_add_library(kiln_fft fft fft)
  target_link_libraries(kiln_fft PUBLIC kiln)
  target_include_directories(kiln_fft SYSTEM PRIVATE ${KILN_VKFFT_INCLUDE_DIR})
  # Its 30,000 lines only print kernels, and would take a minute to optimise.
  set_source_files_properties(fft/vkfft.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "${KILN_NO_OPTIMISATION};-U_FORTIFY_SOURCE")
endif()

# The optional library kiln::fft. VkFFT is one header, which only this library's build needs.
if(KILN_FFT)
  find_path(KILN_VKFFT_INCLUDE_DIR vkFFT.h)
endif()

if(KILN_FFT AND KILN_VKFFT_INCLUDE_DIR)
  kiln_add_library(kiln_fft fft fft)
  target_link_libraries(kiln_fft PUBLIC kiln)
  target_include_directories(kiln_fft SYSTEM PRIVATE ${KILN_VKFFT_INCLUDE_DIR})
  # Its 30,000 lines only print kernels, and would take a minute to optimise.
  set_source_files_properties(fft/vkfft.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang>:-O0;-U_FORTIFY_SOURCE>")
endif()

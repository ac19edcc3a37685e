# One folder for each test program.
foreach(folder basics contractions fusion gradients scans segments sorts tables)
  add_subdirectory(${folder})
endforeach()

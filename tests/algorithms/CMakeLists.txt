# One folder for each test program.
foreach(folder basics contractions fusion scans segments sorts tables)
  add_subdirectory(${folder})
endforeach()

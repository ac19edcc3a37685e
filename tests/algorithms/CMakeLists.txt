# One folder for each test program.
foreach(folder basics fusion scans segments sorts)
  add_subdirectory(${folder})
endforeach()

# One folder for each test program.
foreach(folder basics scans segments sorts)
  add_subdirectory(${folder})
endforeach()

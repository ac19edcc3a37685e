kiln_add_test(scans
  SOURCES scan.cpp compaction.cpp by_key.cpp segmented_reduce.cpp histogram.cpp
  OCLGRIND "[races]")
kiln_add_misuse_test(scans misuse.cpp)

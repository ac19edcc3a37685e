kiln_add_test(basics SOURCES reductions.cpp searches.cpp rearrange.cpp reduce.cpp plans.cpp
              OCLGRIND "[races]")
kiln_add_misuse_test(basics misuse.cpp)

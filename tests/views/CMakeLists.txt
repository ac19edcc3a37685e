kiln_add_test(views SOURCES views.cpp reductions.cpp searches.cpp rearrange.cpp OCLGRIND "[races]")
kiln_add_misuse_test(views misuse.cpp)

kiln_add_test(views SOURCES views.cpp reductions.cpp OCLGRIND "[races]")

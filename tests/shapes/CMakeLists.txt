kiln_add_test(shapes SOURCES views.cpp axes.cpp OCLGRIND "[races]")
kiln_mark_slow(shapes.oclgrind)

kiln_add_test(views SOURCES views.cpp overlap.cpp moves.cpp OCLGRIND "[races]")
kiln_add_misuse_test(views misuse.cpp)

kiln_add_test(host_ranges SOURCES host_ranges.cpp)

kiln_add_test(shapes SOURCES shapes.cpp OCLGRIND "[races]")
kiln_mark_slow(shapes.oclgrind)

kiln_add_test(containers SOURCES containers.cpp LIBRARIES kiln::kiln kiln_test_recorder)

# The cases that .ci/drivers runs on the further drivers too.
kiln_add_device_test(views.drivers test_views [drivers])
kiln_add_device_test(shapes.drivers test_shapes [drivers])
set_property(TEST containers views.drivers shapes.drivers APPEND PROPERTY LABELS drivers)

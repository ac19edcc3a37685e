kiln_add_test(shapes SOURCES views.cpp axes.cpp OCLGRIND "[races]")
kiln_mark_slow(shapes.oclgrind)

# The cases that .ci/drivers runs on the further drivers too.
kiln_add_device_test(shapes.drivers $<TARGET_FILE:test_shapes> [drivers])
set_property(TEST shapes.drivers APPEND PROPERTY LABELS drivers)

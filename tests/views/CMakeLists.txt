kiln_add_test(views
  SOURCES views.cpp reductions.cpp searches.cpp rearrange.cpp overlap.cpp moves.cpp
  OCLGRIND "[races]")
kiln_add_misuse_test(views misuse.cpp)

# The cases that .ci/drivers runs on the further drivers too.
kiln_add_device_test(views.drivers $<TARGET_FILE:test_views> [drivers])
set_property(TEST views.drivers APPEND PROPERTY LABELS drivers)

kiln_add_test(scans
  SOURCES scan.cpp compaction.cpp by_key.cpp histogram.cpp sums.cpp odd_types.cpp operators.cpp plans.cpp
  OCLGRIND "[races]" SLOW "[folds]")
kiln_mark_slow(scans.oclgrind)
kiln_add_misuse_test(scans misuse.cpp)

# The one case that needs a further driver, so that .ci/drivers can run it alone.
kiln_add_device_test(scans.sub_groups test_scans [sub_groups])
set_property(TEST scans.sub_groups APPEND PROPERTY LABELS drivers)

# A driver may reorder float sums, so .ci/drivers runs these too.
set_property(TEST scans.slow APPEND PROPERTY LABELS drivers)

kiln_add_test(tables SOURCES hash_tables.cpp groups.cpp joins.cpp exact_sums.cpp growth.cpp projections.cpp plans.cpp
              OCLGRIND "[races]")
kiln_mark_slow(tables.oclgrind)

# Every driver must give the same bits.
kiln_add_device_test(tables.exact test_tables [exact])
set_property(TEST tables.exact APPEND PROPERTY LABELS drivers)

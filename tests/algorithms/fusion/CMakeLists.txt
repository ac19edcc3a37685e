kiln_add_test(fusion SOURCES planner.cpp random_programs.cpp forms.cpp scopes.cpp OCLGRIND "[races]"
              SLOW "[slow]")
set_property(TEST fusion APPEND PROPERTY LABELS drivers)

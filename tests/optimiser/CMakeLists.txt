kiln_add_test(passes SOURCES index_program.cpp passes.cpp ranges.cpp history.cpp)
kiln_add_test(specialise SOURCES index_program.cpp hot.cpp forms.cpp atomics.cpp OCLGRIND "[races]"
              SLOW "[slow]")

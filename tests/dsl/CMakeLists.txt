kiln_add_test(language SOURCES tracer.cpp numbers.cpp types.cpp random.cpp grad.cpp
              OCLGRIND "[races]")
kiln_add_test(answers SOURCES corners.cpp edges.cpp plain_locals.cpp references.cpp
              OCLGRIND "[races]")
set_property(TEST answers APPEND PROPERTY LABELS drivers)
kiln_add_test(ordinary SOURCES native_loops.cpp ordinary_types.cpp OCLGRIND "[races]")
set_property(TEST ordinary APPEND PROPERTY LABELS drivers)
find_package(Eigen3 3.4 CONFIG QUIET)
if(Eigen3_FOUND)
  kiln_add_test(libraries SOURCES libraries.cpp LIBRARIES kiln::kiln Eigen3::Eigen OCLGRIND "[races]")
else()
  kiln_skip_test(libraries "Eigen is not installed")
endif()
kiln_add_test(property SOURCES property.cpp random_lambda.cpp random_loops.cpp effects.cpp OCLGRIND "[races]"
              SLOW "[slow]")
kiln_add_misuse_test(language misuse.cpp)

kiln_add_test(passes SOURCES optimise/index_program.cpp optimise/passes.cpp optimise/ranges.cpp)

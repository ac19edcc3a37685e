kiln_add_test(language SOURCES tracer.cpp numbers.cpp types.cpp random.cpp grad.cpp
              OCLGRIND "[races]")
kiln_add_test(answers SOURCES corners.cpp edges.cpp plain_locals.cpp references.cpp
              OCLGRIND "[races]")
set_property(TEST answers APPEND PROPERTY LABELS drivers)
kiln_add_test(property SOURCES property.cpp random_lambda.cpp effects.cpp OCLGRIND "[races]"
              SLOW "[slow]")
kiln_add_misuse_test(language misuse.cpp)

kiln_add_test(passes SOURCES optimise/index_program.cpp optimise/passes.cpp optimise/ranges.cpp)

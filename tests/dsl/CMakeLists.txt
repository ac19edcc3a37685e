kiln_add_test(language SOURCES tracer.cpp numbers.cpp types.cpp random.cpp grad.cpp
              OCLGRIND "[races]")
kiln_add_test(property SOURCES property.cpp random_lambda.cpp effects.cpp OCLGRIND "[races]"
              SLOW "[slow]")
kiln_add_misuse_test(language misuse.cpp)

kiln_add_test(gradients SOURCES adjoints.cpp keyed.cpp random_programs.cpp rules.cpp scopes.cpp
              OCLGRIND "[races]")

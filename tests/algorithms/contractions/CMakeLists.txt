kiln_add_test(contractions SOURCES matmul.cpp lazy_products.cpp all_pairs.cpp plans.cpp
              OCLGRIND "[races]" SLOW "[slow]")
kiln_mark_slow(contractions.oclgrind)

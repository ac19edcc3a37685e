kiln_embed_cl(cases_kernels_kiln cases/kernels/by_hand.cl BASE_DIR cases/kernels)

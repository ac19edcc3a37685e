# Finds what the library itself needs.
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_path(KILN_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(KILN_RANGE_V3_INCLUDE_DIR range/v3/version.hpp REQUIRED)
find_path(KILN_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)

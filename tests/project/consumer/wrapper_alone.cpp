// Uses the OpenCL wrapper without the rest of Kiln.
#include <kiln/ocl/platform.hpp>

int main() { return kiln::ocl::platforms().empty() ? 1 : 0; }

// Hands Kiln's device to the peers that call OpenCL themselves.
#include <kiln/exec/executor.hpp>

namespace bench {

_cl_device_id* opencl_device() { return kiln::default_executor().device().native(); }

}  // namespace bench

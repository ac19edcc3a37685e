// Takes the ledger's place in libkiln_test_layer.so, which makes any program see another device:
//   LD_PRELOAD=libkiln_test_layer.so KILN_POSE=mali PROGRAM
// KILN_POSE_DRIVER changes only the driver's version, and KILN_POSE=unnamed only the platform's
// name.
#include <cstdio>
#include <cstdlib>

#include "core/system.hpp"
#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {

Word record(const Call& call) {
  // Never freed, since a program's globals call the driver as they are destroyed.
  static const auto& name = *new std::string(detail::os::environment("KILN_POSE"));
  static const auto& pose =
      *new Pose{.driver_version = detail::os::environment("KILN_POSE_DRIVER"),
                .vendor = name.empty() || name == "unnamed" ? nullptr : &vendor_named(name)};
  if (name == "unnamed" && call.name == "clGetPlatformInfo" && call.args[1] == CL_PLATFORM_NAME)
    return answer_text(call, "Unnamed");
  return posed(call, pose);
}

void note_violation(const std::string& text) {
  std::fprintf(stderr, "%s\n", text.c_str());
  std::abort();
}

}  // namespace kiln::test

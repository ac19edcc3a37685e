// What a driver says about a kernel's parameters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::detail {

struct Parameter {
  std::string name;
  std::string type_name;         ///< As written, with typedefs unresolved: "float*", "real".
  std::uint32_t address = 0;     ///< One of `CL_KERNEL_ARG_ADDRESS_*`.
  std::uint32_t access = 0;      ///< One of `CL_KERNEL_ARG_ACCESS_*`.
  std::uint64_t qualifiers = 0;  ///< Bits of `CL_KERNEL_ARG_TYPE_*`.

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct KernelSignature {
  std::string name;
  bool described = false;  ///< If not, the driver told only how many parameters there are.
  std::vector<Parameter> parameters;

  friend bool operator==(const KernelSignature&, const KernelSignature&) = default;
};

}  // namespace kiln::detail

// The OpenCL C spelling of scalar types and constants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <kiln/core/type.hpp>

namespace kiln::detail {

/// The type of a value in a variable. With several lanes, a bool is a mask of ints, each 0 or -1.
/// A half is its bits, so that it needs no extension.
std::string value_type(Kind kind, std::size_t lanes = 1);

/// The type of a value in memory or in a kernel's parameter, where a bool is a byte.
std::string memory_type(Kind kind, std::size_t lanes = 1);

/// The unsigned type that is as large as `kind` in memory.
std::string bits_type(Kind kind, std::size_t lanes = 1);

/// An expression of exactly this type and these bits, whatever the process's locale.
std::string literal(Kind kind, std::uint64_t bits);

}  // namespace kiln::detail

// Who may read and write a piece of memory, as part of its type.
#pragma once

namespace kiln {

/// Restrictions on a buffer, combined with `|`: at most one for the host and one for the device.
enum Access : unsigned {
  read_write = 0,          ///< No restriction.
  host_read_only = 1,      ///< The host may not write.
  host_write_only = 2,     ///< The host may not read.
  host_no_access = 4,      ///< The host may do neither.
  device_read_only = 8,    ///< Kernels may not write.
  device_write_only = 16,  ///< Kernels may not read.
};

/// Both restrictions.
constexpr Access operator|(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

namespace detail {

constexpr bool host_reads(Access a) { return (a & (host_write_only | host_no_access)) == 0; }
constexpr bool host_writes(Access a) { return (a & (host_read_only | host_no_access)) == 0; }
constexpr bool device_reads(Access a) { return (a & device_write_only) == 0; }
constexpr bool device_writes(Access a) { return (a & device_read_only) == 0; }

/// Whether `a` holds at most one restriction for each side.
constexpr bool consistent(Access a) {
  const unsigned host = a & (host_read_only | host_write_only | host_no_access);
  return (host & (host - 1)) == 0 && (device_reads(a) || device_writes(a));
}

}  // namespace detail
}  // namespace kiln

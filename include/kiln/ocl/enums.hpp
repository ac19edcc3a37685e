// OpenCL's enumerations as distinct types. The values are those of the C API.
#pragma once

#include <cstdint>

namespace kiln::ocl {

/// The cache in front of a device's global memory.
enum class CacheType : std::uint32_t { none = 0, read_only = 1, read_write = 2 };

/// Whether local memory is dedicated or a part of global memory.
enum class LocalMemoryType : std::uint32_t { none = 0, local = 1, global = 2 };

/// Kinds of memory object.
enum class MemoryType : std::uint32_t {
  buffer = 0x10F0,
  image2d = 0x10F1,
  image3d = 0x10F2,
  image2d_array = 0x10F3,
  image1d = 0x10F4,
  image1d_array = 0x10F5,
  image1d_buffer = 0x10F6,
  pipe = 0x10F7
};

/// The channels of a pixel.
enum class ChannelOrder : std::uint32_t {
  r = 0x10B0,
  a = 0x10B1,
  rg = 0x10B2,
  ra = 0x10B3,
  rgb = 0x10B4,
  rgba = 0x10B5,
  bgra = 0x10B6,
  argb = 0x10B7,
  intensity = 0x10B8,
  luminance = 0x10B9,
  rx = 0x10BA,
  rgx = 0x10BB,
  rgbx = 0x10BC,
  depth = 0x10BD,
  srgb = 0x10BF,
  srgbx = 0x10C0,
  srgba = 0x10C1,
  sbgra = 0x10C2,
  abgr = 0x10C3
};

/// How a pixel's channels are stored.
enum class ChannelType : std::uint32_t {
  snorm_int8 = 0x10D0,
  snorm_int16 = 0x10D1,
  unorm_int8 = 0x10D2,
  unorm_int16 = 0x10D3,
  unorm_short_565 = 0x10D4,
  unorm_short_555 = 0x10D5,
  unorm_int_101010 = 0x10D6,
  signed_int8 = 0x10D7,
  signed_int16 = 0x10D8,
  signed_int32 = 0x10D9,
  unsigned_int8 = 0x10DA,
  unsigned_int16 = 0x10DB,
  unsigned_int32 = 0x10DC,
  half_float = 0x10DD,
  float32 = 0x10DE,
  unorm_int_101010_2 = 0x10E0
};

/// What a sampler reads outside an image.
enum class Addressing : std::uint32_t {
  none = 0x1130,
  clamp_to_edge = 0x1131,
  clamp = 0x1132,
  repeat = 0x1133,
  mirrored_repeat = 0x1134
};

/// What a sampler reads between pixels.
enum class Filter : std::uint32_t { nearest = 0x1140, linear = 0x1141 };

/// The state of a program's last build on one device.
enum class BuildStatus : std::int32_t { success = 0, none = -1, error = -2, in_progress = -3 };

/// What a program holds for one device.
enum class BinaryType : std::uint32_t {
  none = 0,
  compiled_object = 1,
  library = 2,
  executable = 4
};

/// The address space of a kernel parameter. A value is `private_memory`.
enum class AddressSpace : std::uint32_t {
  global = 0x119B,
  local = 0x119C,
  constant = 0x119D,
  private_memory = 0x119E
};

/// The access qualifier of an image or pipe parameter.
enum class AccessQualifier : std::uint32_t {
  read_only = 0x11A0,
  write_only = 0x11A1,
  read_write = 0x11A2,
  none = 0x11A3
};

/// How far a command has come. A negative value is the status that it failed with.
enum class EventStatus : std::int32_t { complete = 0, running = 1, submitted = 2, queued = 3 };

/// The command behind an event.
enum class CommandType : std::uint32_t {
  ndrange_kernel = 0x11F0,
  task = 0x11F1,
  native_kernel = 0x11F2,
  read_buffer = 0x11F3,
  write_buffer = 0x11F4,
  copy_buffer = 0x11F5,
  read_image = 0x11F6,
  write_image = 0x11F7,
  copy_image = 0x11F8,
  copy_image_to_buffer = 0x11F9,
  copy_buffer_to_image = 0x11FA,
  map_buffer = 0x11FB,
  map_image = 0x11FC,
  unmap_mem_object = 0x11FD,
  marker = 0x11FE,
  acquire_gl_objects = 0x11FF,
  release_gl_objects = 0x1200,
  read_buffer_rect = 0x1201,
  write_buffer_rect = 0x1202,
  copy_buffer_rect = 0x1203,
  user = 0x1204,
  barrier = 0x1205,
  migrate_mem_objects = 0x1206,
  fill_buffer = 0x1207,
  fill_image = 0x1208,
  svm_free = 0x1209,
  svm_memcpy = 0x120A,
  svm_memfill = 0x120B,
  svm_map = 0x120C,
  svm_unmap = 0x120D,
  svm_migrate_mem = 0x120E,
  command_buffer = 0x12A8
};

}  // namespace kiln::ocl

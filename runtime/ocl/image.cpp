// Makes images and samplers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/ocl/access.hpp"
#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/host_room.hpp"

namespace kiln::ocl {
namespace {

std::size_t channel_count(ChannelOrder order) {
  using enum ChannelOrder;
  switch (order) {
    case r:
    case a:
    case intensity:
    case luminance:
    case depth: return 1;
    case rg:
    case ra:
    case rx: return 2;
    case rgb:
    case rgx:
    case srgb: return 3;
    case rgba:
    case bgra:
    case argb:
    case abgr:
    case rgbx:
    case srgbx:
    case srgba:
    case sbgra: return 4;
  }
  return 0;
}

cl_image_desc describe(const ImageShape& shape) {
  cl_image_desc description{};
  description.image_type = static_cast<cl_mem_object_type>(shape.type);
  description.image_width = shape.size[0];
  description.image_height = shape.type == MemoryType::image1d_array ? 1 : shape.size[1];
  description.image_depth = shape.type == MemoryType::image3d ? shape.size[2] : 1;
  if (shape.type == MemoryType::image1d_array) description.image_array_size = shape.size[1];
  if (shape.type == MemoryType::image2d_array) description.image_array_size = shape.size[2];
  description.image_row_pitch = shape.row_pitch;
  description.image_slice_pitch = shape.slice_pitch;
  description.buffer = shape.parent.native();
  return description;
}

Handle<_cl_mem> make_image(const Context& context, ImageFormat format, const ImageShape& shape,
                           Access access, HostMemory host, const Properties& properties) {
  detail::need_capability(context, Capability::images);
  const std::string subject = fmt::format("{} pixels", fmt::join(shape.size.values, " x "));
  if (shape.size[0] == 0 || shape.size[1] == 0 || shape.size[2] == 0) {
    throw UsageError(fmt::format("OpenCL has no empty image, but this one has {}.", subject));
  }
  const detail::HostRoom room(context);
  const cl_mem_flags given = detail::flags_of(access, host);
  const cl_mem_flags flags = shape.parent ? given : room.eager(given);
  const cl_image_format raw_format{static_cast<cl_channel_order>(format.order),
                                   static_cast<cl_channel_type>(format.type)};
  const cl_image_desc description = describe(shape);
  const auto create = [&] {
    if (properties.empty()) {
      const auto entry = KILN_CL(clCreateImage).about(subject);
      return entry.create(context.native(), flags, &raw_format, &description, host.data);
    }
    detail::need_version(detail::version_of(context.native()), {3, 0}, "an image's properties");
    const auto list = detail::property_list<cl_mem_properties>(properties);
    const auto entry = KILN_CL(clCreateImageWithProperties).about(subject);
    return entry.create(context.native(), list.data(), flags, &raw_format, &description, host.data);
  };
  try {
    Handle<_cl_mem> image = create();
    room.check_reserve();
    return image;
  } catch (const ClError& error) {
    if (error.status() != CL_IMAGE_FORMAT_NOT_SUPPORTED) throw;
    throw UnsupportedError(fmt::format(
        "{} has no image format with the order {:#x} and the type {:#x}. image_formats lists the "
        "{} that it has.",
        to_string(context.devices().at(0)), raw_format.image_channel_order,
        raw_format.image_channel_data_type, image_formats(context, shape.type, access).size()));
  }
}

Handle<_cl_sampler> make_sampler(const Context& context, SamplerOptions options) {
  detail::need_capability(context, Capability::images);
  const bool repeats =
      options.addressing == Addressing::repeat || options.addressing == Addressing::mirrored_repeat;
  if (repeats && !options.normalized) {
    throw UsageError("A sampler that repeats needs normalized coordinates.");
  }
  const cl_bool normalized = options.normalized ? CL_TRUE : CL_FALSE;
  const auto addressing = static_cast<cl_addressing_mode>(options.addressing);
  const auto filter = static_cast<cl_filter_mode>(options.filter);
  if (detail::version_of(context.native()) < Version{2, 0}) {
    return KILN_CL(clCreateSampler).create(context.native(), normalized, addressing, filter);
  }
  const auto list =
      detail::property_list<cl_sampler_properties>({{CL_SAMPLER_NORMALIZED_COORDS, normalized},
                                                    {CL_SAMPLER_ADDRESSING_MODE, addressing},
                                                    {CL_SAMPLER_FILTER_MODE, filter}});
  return KILN_CL(clCreateSamplerWithProperties).create(context.native(), list.data());
}

}  // namespace

std::size_t ImageFormat::pixel_size() const {
  using enum ChannelType;
  const std::size_t channels = channel_count(order);
  switch (type) {
    case unorm_short_565:
    case unorm_short_555: return 2;
    case unorm_int_101010:
    case unorm_int_101010_2: return 4;
    case snorm_int8:
    case unorm_int8:
    case signed_int8:
    case unsigned_int8: return channels;
    case snorm_int16:
    case unorm_int16:
    case signed_int16:
    case unsigned_int16:
    case half_float: return 2 * channels;
    case signed_int32:
    case unsigned_int32:
    case float32: return 4 * channels;
  }
  return 0;
}

std::vector<ImageFormat> image_formats(const Context& context, MemoryType type, Access access) {
  const auto list = KILN_CL(clGetSupportedImageFormats);
  const cl_mem_flags flags = detail::flags_of(detail::device_part(access));
  const auto kind = static_cast<cl_mem_object_type>(type);
  cl_uint count = 0;
  list(context.native(), flags, kind, 0U, nullptr, &count);
  std::vector<cl_image_format> raw(count);
  if (count != 0) list(context.native(), flags, kind, count, raw.data(), nullptr);
  std::vector<ImageFormat> formats;
  formats.reserve(count);
  for (const auto& [order, data_type] : raw) {
    formats.push_back({static_cast<ChannelOrder>(order), static_cast<ChannelType>(data_type)});
  }
  return formats;
}

RawImage::RawImage(Handle<_cl_mem> handle) : Memory(std::move(handle)) {
  if (!*this) return;
  type_ = info(memory_info::type);
  pixel_size_ = info(image_info::element_size);
  size_ = {info(image_info::width)};
  const auto add = [&](image_info::Key<std::size_t> key) {
    size_.values[size_.dimensions++] = info(key);
  };
  using enum MemoryType;
  if (type_ == image2d || type_ == image2d_array || type_ == image3d) add(image_info::height);
  if (type_ == image3d) add(image_info::depth);
  if (type_ == image1d_array || type_ == image2d_array) add(image_info::array_size);
}

RawImage::RawImage(const Context& context, ImageFormat format, const ImageShape& shape,
                   Access restrictions, HostMemory host, const Properties& properties)
    : RawImage(make_image(context, format, shape, restrictions, host, properties)) {}

detail::Answer RawImage::query(std::uint32_t id) const {
  return KILN_CL(clGetImageInfo).ask(native(), id);
}

HostMemory detail::initial_pixels(ImageFormat format, const ImageShape& shape,
                                  std::span<const std::byte> bytes) {
  const std::size_t pixel = format.pixel_size();
  if (pixel == 0) {
    throw UsageError("The size of a vendor's pixel is unknown. Pass HostMemory::copy instead.");
  }
  // Drivers copy whole rows and slices, with the padding after the last.
  const Pitch pitch =
      host_pitch(shape.type, shape.size, pixel, {shape.row_pitch, shape.slice_pitch});
  const std::size_t needed = bytes_of(pitch.slice, shape.size[2]);
  if (bytes.size() != needed) {
    throw UsageError(
        fmt::format("An image of {} pixels starts from {} bytes, but the range has {}.",
                    fmt::join(shape.size.values, " x "), needed, bytes.size()));
  }
  return HostMemory::copy(bytes.data());
}

Sampler::Sampler(const Context& context, SamplerOptions options)
    : Object(make_sampler(context, options)) {}

}  // namespace kiln::ocl

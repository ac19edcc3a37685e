// Records reads and writes of images, as calls of OpenCL's own functions.
#include <kiln/kernels/image.hpp>

#include <fmt/core.h>

#include <algorithm>

#include <kiln/ocl/image.hpp>
#include <kiln/ocl/sampler.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

struct ImageKind {
  ocl::MemoryType type;
  std::size_t coordinates;
  const char* to_read;
  const char* to_write;
};

constexpr ImageKind image_kinds[] = {
    {ocl::MemoryType::image1d, 1, "read_only image1d_t", "write_only image1d_t"},
    {ocl::MemoryType::image1d_buffer, 1, "read_only image1d_buffer_t",
     "write_only image1d_buffer_t"},
    {ocl::MemoryType::image1d_array, 2, "read_only image1d_array_t", "write_only image1d_array_t"},
    {ocl::MemoryType::image2d, 2, "read_only image2d_t", "write_only image2d_t"},
    {ocl::MemoryType::image2d_array, 3, "read_only image2d_array_t", "write_only image2d_array_t"},
    {ocl::MemoryType::image3d, 3, "read_only image3d_t", "write_only image3d_t"}};

Kind channel_of(ocl::ChannelType type) {
  using enum ocl::ChannelType;
  if (type == signed_int8 || type == signed_int16 || type == signed_int32) return Kind::i32;
  if (type == unsigned_int8 || type == unsigned_int16 || type == unsigned_int32) return Kind::u32;
  return Kind::f32;
}

template <class T>
const Type* lanes_type(std::size_t lanes) {
  return lanes == 1 ? &type_of<T>() : lanes == 2 ? &type_of<Vec<T, 2>>() : &type_of<Vec<T, 4>>();
}

const Type* pixel_type(Kind channel) {
  return channel == Kind::f32   ? lanes_type<float>(4)
         : channel == Kind::i32 ? lanes_type<int>(4)
                                : lanes_type<unsigned>(4);
}

template <class Object>
ResourceId use_handle(const Object& object, const ocl::Context& context, const char* type,
                      bool output) {
  Recording& r = recording_for("An image");
  for (const Resource& other : r.resources) {
    if (other.owner.get() == object.native() && other.output != output) {
      r.fail("One kernel cannot both read and write an image. Write to a second one.");
    }
  }
  return use_resource({.space = Resource::Space::handle,
                       .owner = std::shared_ptr<void>(object.native(), [object](void*) {}),
                       .first = reinterpret_cast<std::uintptr_t>(object.native()),
                       .handle_type = type,
                       .context = context.native(),
                       .output = output});
}

// One call of read_image or write_image, as it is put together.
struct ImageCall {
  ImageCall(const ocl::RawImage& image, bool writes, std::initializer_list<Term> coordinates,
            Kind coordinate, Kind channel) {
    const ImageKind& kind = *std::ranges::find(image_kinds, image.type(), &ImageKind::type);
    if (coordinates.size() != kind.coordinates) {
      refuse(fmt::format("This image takes {} coordinates, not {}.", kind.coordinates,
                         coordinates.size())
                 .c_str());
    }
    if (const Kind held = channel_of(image.format().type); held != channel) {
      refuse(fmt::format("The channels of this image are read and written as {}, not as {}.",
                         name_of(held), name_of(channel))
                 .c_str());
    }
    handles.push_back(
        use_handle(image, image.context(), writes ? kind.to_write : kind.to_read, writes));
    for (const Term& x : coordinates) arguments.push_back(convert(x, coordinate));
    if (arguments.size() == 3) arguments.push_back({.kind = coordinate, .baked = true});
    function.name = fmt::format("{}_image{}", writes ? "write" : "read",
                                channel == Kind::f32   ? "f"
                                : channel == Kind::i32 ? "i"
                                                       : "ui");
    function.parameters = {coordinate == Kind::f32 ? lanes_type<float>(arguments.size())
                                                   : lanes_type<int>(arguments.size())};
  }

  void record(std::span<Term> results) const {
    call_external(std::make_shared<External>(function), handles, arguments, results);
  }

  External function;
  std::vector<ResourceId> handles;
  std::vector<Term> arguments;
};

}  // namespace

void read_image(const ocl::RawImage& image, const ocl::Sampler* sampler,
                std::initializer_list<Term> coordinates, Kind channel, std::span<Term, 4> pixel) {
  ImageCall call(image, false, coordinates, sampler != nullptr ? Kind::f32 : Kind::i32, channel);
  if (sampler != nullptr) {
    if (image.type() == ocl::MemoryType::image1d_buffer) {
      refuse("An image over a buffer cannot be sampled. Use kiln::read_pixel.");
    }
    if (channel != Kind::f32 &&
        sampler->info(ocl::sampler_info::filter_mode) != ocl::Filter::nearest) {
      refuse("An image of integers can only be sampled with Filter::nearest.");
    }
    call.handles.push_back(
        use_handle(*sampler, sampler->info(ocl::sampler_info::context), "sampler_t", false));
  }
  call.function.result = pixel_type(channel);
  call.record(pixel);
}

void write_image(const ocl::RawImage& image, std::initializer_list<Term> coordinates,
                 std::span<const Term, 4> pixel) {
  ImageCall call(image, true, coordinates, Kind::i32, pixel[0].kind);
  if (image.type() == ocl::MemoryType::image3d) {
    call.function.source = "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
  }
  call.function.parameters.push_back(pixel_type(pixel[0].kind));
  call.arguments.insert(call.arguments.end(), pixel.begin(), pixel.end());
  call.record({});
}

}  // namespace kiln::detail

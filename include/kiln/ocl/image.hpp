// Images of one to three dimensions, and arrays of them.
#pragma once

#include <kiln/ocl/buffer.hpp>
#include <kiln/ocl/range.hpp>

namespace kiln::ocl {

/// The channels of a pixel, and how they are stored.
struct ImageFormat {
  ChannelOrder order = ChannelOrder::rgba;
  ChannelType type = ChannelType::unorm_int8;

  /// The bytes of one pixel; zero for a vendor's format.
  [[nodiscard]] std::size_t pixel_size() const;
  friend bool operator==(const ImageFormat&, const ImageFormat&) = default;
};

/// The kind and size of an image.
struct ImageShape {
  /// One, two and three dimensions, and arrays of the first two.
  static ImageShape d1(std::size_t width) { return {MemoryType::image1d, {width}}; }
  static ImageShape d2(std::size_t width, std::size_t height) {
    return {MemoryType::image2d, {width, height}};
  }
  static ImageShape d3(std::size_t width, std::size_t height, std::size_t depth) {
    return {MemoryType::image3d, {width, height, depth}};
  }
  static ImageShape d1_array(std::size_t width, std::size_t layers) {
    return {MemoryType::image1d_array, {width, layers}};
  }
  static ImageShape d2_array(std::size_t width, std::size_t height, std::size_t layers) {
    return {MemoryType::image2d_array, {width, height, layers}};
  }
  /// A row of pixels that lives in `buffer`.
  static ImageShape d1_over(const RawBuffer& buffer, std::size_t width) {
    return {MemoryType::image1d_buffer, {width}, 0, 0, buffer};
  }

  MemoryType type = MemoryType::image2d;
  Extent size = {};             ///< An array's layers follow its last spatial size.
  std::size_t row_pitch = 0;    ///< Of the host memory or buffer, in bytes; zero if packed.
  std::size_t slice_pitch = 0;  ///< Likewise.
  Memory parent = {};           ///< The buffer or image that holds the pixels, if any.
};

/// The formats that all of the context's devices have for a kind of image.
std::vector<ImageFormat> image_formats(const Context& context,
                                       MemoryType type = MemoryType::image2d,
                                       Access access = read_write);

/// An image whose access only the driver checks.
class RawImage : public Memory, public detail::FromNative<RawImage, _cl_mem> {
 public:
  static constexpr Access access = read_write;

  RawImage() = default;
  explicit RawImage(Handle<_cl_mem> handle);
  /// `properties` need OpenCL 3.0.
  RawImage(const Context& context, ImageFormat format, const ImageShape& shape,
           Access restrictions = read_write, HostMemory host = {},
           const Properties& properties = {});

  [[nodiscard]] MemoryType type() const noexcept { return type_; }
  /// In pixels, as in `ImageShape`.
  [[nodiscard]] Extent size() const noexcept { return size_; }
  [[nodiscard]] std::size_t pixel_size() const noexcept { return pixel_size_; }
  [[nodiscard]] ImageFormat format() const { return info(image_info::format); }

  using Memory::info;
  template <class T>
  [[nodiscard]] T info(image_info::Key<T> key) const {
    return detail::decode<T>(query(key.id));
  }

 private:
  [[nodiscard]] detail::Answer query(std::uint32_t id) const;

  MemoryType type_ = MemoryType::image2d;
  Extent size_;
  std::size_t pixel_size_ = 0;
};

namespace detail {
/// Throws `UsageError` unless `bytes` are what an image of that format and shape starts from.
HostMemory initial_pixels(ImageFormat format, const ImageShape& shape,
                          std::span<const std::byte> bytes);

/// A contiguous host range, such as a vector, an array or a span.
template <class R>
concept HostSpan = requires(R& range) {
  std::as_bytes(std::span(range));
};
}  // namespace detail

/// An image. Transfers that `A` forbids do not compile.
template <Access A = read_write>
class Image : public RawImage {
 public:
  static constexpr Access access = (detail::need_consistent<A>(), A);

  Image() = default;
  Image(const Context& context, ImageFormat format, const ImageShape& shape, HostMemory host = {},
        const Properties& properties = {})
      : RawImage(context, format, shape, access, host, properties) {}
  /// A copy of `pixels`.
  template <detail::HostSpan R>
  Image(const Context& context, ImageFormat format, const ImageShape& shape, const R& pixels)
      : Image(context, format, shape,
              detail::initial_pixels(format, shape, std::as_bytes(std::span(pixels)))) {}
  /// Throws `UsageError` if `raw` has a restriction that `A` lacks.
  explicit Image(RawImage raw) : RawImage(std::move(raw)) { detail::check_access(*this, access); }

  /// As for any `Object`. Both throw `UsageError` if the image has a restriction that `A` lacks.
  [[nodiscard]] static Image adopt(_cl_mem* raw) { return Image(RawImage::adopt(raw)); }
  [[nodiscard]] static Image retain(_cl_mem* raw) { return Image(RawImage::retain(raw)); }
};

}  // namespace kiln::ocl

// Images inside a lambda. <kiln/ocl.hpp> has the classes, which are made with `executor.context()`.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>

#include <kiln/core/access.hpp>
#include <kiln/core/vec.hpp>
#include <kiln/dsl/value.hpp>

namespace kiln {
namespace ocl {
class RawImage;
class Sampler;
}  // namespace ocl

namespace detail {

/// What a pixel's channels become: floats for the normalised and floating formats.
template <class T>
concept Channel = std::same_as<T, float> || std::same_as<T, int> || std::same_as<T, unsigned>;

/// Without a sampler, the coordinates are integers.
void read_image(const ocl::RawImage& image, const ocl::Sampler* sampler,
                std::initializer_list<Term> coordinates, Kind channel, std::span<Term, 4> pixel);
void write_image(const ocl::RawImage& image, std::initializer_list<Term> coordinates,
                 std::span<const Term, 4> pixel);

template <class T, class I>
Value<Vec<T, 4>> pixel_of(const I& image, const ocl::Sampler* sampler,
                          std::initializer_list<Term> coordinates) {
  static_assert(device_reads(I::access), "This image is device_write_only.");
  Terms<Vec<T, 4>> pixel;
  read_image(image, sampler, coordinates, kind_of<T>, pixel);
  return from_terms<Value<Vec<T, 4>>>(pixel.data());
}

}  // namespace detail

/// The pixel that `sampler` finds at a place: one coordinate for each dimension, then the layer of
/// an array. The centre of the first pixel is at 0.5, unless the sampler is normalised.
template <detail::Channel T = float, std::derived_from<ocl::RawImage> I, detail::ScalarOperand... X>
[[nodiscard]] Value<Vec<T, 4>> sample(const I& image, const ocl::Sampler& sampler,
                                      const X&... coordinates) {
  return detail::pixel_of<T>(image, &sampler, {detail::term(coordinates)...});
}

/// The pixel at whole coordinates, which must lie inside the image.
template <detail::Channel T = float, std::derived_from<ocl::RawImage> I,
          detail::IntegerOperand... X>
[[nodiscard]] Value<Vec<T, 4>> read_pixel(const I& image, const X&... coordinates) {
  return detail::pixel_of<T>(image, nullptr, {detail::term(coordinates)...});
}

/// Stores a vector of four channels. One kernel cannot both read and write an image.
template <std::derived_from<ocl::RawImage> I, detail::OperandOf<detail::Family::vec> P,
          detail::IntegerOperand... X>
void write_pixel(const I& image, const P& pixel, const X&... coordinates) {
  using T = detail::MemberType<detail::ElementOf<P>, 0>;
  static_assert(detail::device_writes(I::access), "This image is device_read_only.");
  static_assert(detail::Channel<T> && detail::leaf_count<detail::ElementOf<P>> == 4,
                "A pixel is a kiln::Vec of four floats, ints or unsigneds.");
  detail::write_image(image, {detail::term(coordinates)...}, detail::terms<Vec<T, 4>>(pixel));
}

}  // namespace kiln

// A sampler: how a kernel reads an image.
#pragma once

#include <kiln/ocl/context.hpp>

namespace kiln::ocl {

/// How a sampler turns coordinates into a pixel.
struct SamplerOptions {
  bool normalized = false;  ///< Whether coordinates run from 0 to 1. Repeating needs that.
  Addressing addressing = Addressing::clamp_to_edge;
  Filter filter = Filter::nearest;
};

/// The argument of a `sampler_t` parameter. Needs `Capability::images`.
class Sampler : public Object<_cl_sampler>, public detail::FromNative<Sampler, _cl_sampler> {
 public:
  using Object::Object;
  explicit Sampler(const Context& context, SamplerOptions options = {});
};

}  // namespace kiln::ocl

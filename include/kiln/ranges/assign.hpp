// Writes one device range into another, which all element-wise work comes down to.
#pragma once

#include <cstddef>
#include <utility>

#include <kiln/engine/elementwise.hpp>
#include <kiln/ranges/shape.hpp>

namespace kiln::detail {

/// A value that stands for every element: plain, a `constant`, or one that lies on the device.
template <class X>
concept OnDevice = requires(const X& x) {
  x.detail_value();
};
template <class X>
concept Broadcast = (Operand<X> && !Strict<X>) || OnDevice<std::remove_cvref_t<X>>;

/// What the range or broadcast value `x` gives at `i`, in a trace.
template <class X>
decltype(auto) operand_at(const X& x, const IndexValue& i) {
  if constexpr (DeviceRange<X>) {
    return load_element(x, i);
  } else if constexpr (OnDevice<X>) {
    return x.detail_value();
  } else {
    return x;
  }
}

/// The broadcast value `x` in its own type, in a trace.
template <Broadcast X>
auto broadcast_value(const X& x) {
  if constexpr (OnDevice<X>) {
    return Value<ElementOf<decltype(x.detail_value())>>(x.detail_value());
  } else {
    return Value<ElementOf<X>>(x);
  }
}

/// The predicate that an element equals the broadcast `value`, for the length of one call.
template <Broadcast X>
auto equals(const X& value) {
  return [&value](const auto& v) { return v == broadcast_value(value); };
}

template <class X>
concept Source = DeviceRange<X> || Broadcast<X>;

/// `out = in`. `what` names the operation in an error.
template <OutputRange Out, Source In>
void assign(Out&& out, const In& in, const char* what, CallSite site) {
  check_writable<Out>();
  if constexpr (DeviceRange<In>) {
    check_stores<RangeValue<In>, Out>();
    require_same_size(what, in.size(), out.size());
    copy_range(AnyRange::input<RangeValue<Out>>(in), AnyRange::output(out), site);
  } else {
    // A plain bool here is the user's own value, which must not be baked in.
    const auto value = [&](const IndexValue&) { return broadcast_value(in); };
    assign(out, tabulated(out.size(), value), what, site);
  }
}

/// `out = in` as the operator does it, which also compares shapes.
template <class Out, class In>
void assign_operand(const Out& out, const In& in, CallSite site) {
  if constexpr (ShapedRange<Out> && ShapedRange<In>) {
    require_same_shape(out.detail_extents(), in.detail_extents());
  }
  assign(out, in, "An assignment", site);
}

/// An operator cannot take a defaulted parameter, but the conversion of its operand can: this notes
/// the line that `y = expression` stands on.
template <class Out>
class Assigned {
 public:
  template <Computed In>
  Assigned(const In& in, CallSite site = {})
      : in_(&in), site_(site), write_([](const Out& out, const void* source, CallSite where) {
          assign_operand(out, *static_cast<const In*>(source), where);
        }) {}

  void write(const Out& out) const { write_(out, in_, site_); }

 private:
  const void* in_;
  CallSite site_;
  void (*write_)(const Out&, const void*, CallSite);
};

/// The right side of `=` that is not `Assigned`.
template <class X>
concept StoredOrBroadcast = Spanned<X> || Broadcast<X>;

}  // namespace kiln::detail

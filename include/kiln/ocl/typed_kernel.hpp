// A kernel with its parameters in its type.
#pragma once

#include <kiln/ocl/pipe.hpp>
#include <kiln/ocl/program.hpp>
#include <kiln/ocl/queue.hpp>

namespace kiln::ocl {

/// Stands for a `constant T*` among a kernel's parameters. Its argument is a buffer of `T`.
template <Plain T>
struct Constant {};

namespace detail {

/// What a C++ type says about a parameter.
struct Declared {
  enum class Form { value, buffer, constant, local, image, sampler, pipe, queue };
  enum class Number { other, signed_integer, unsigned_integer, real };

  Form form;
  Access access = read_write;
  Number number = Number::other;
  std::size_t size = 0;  ///< Of the value or of one element; zero for plain bytes.
};

template <class T>
constexpr Declared declared(Declared::Form form, Access access = read_write) {
  using enum Declared::Number;
  if constexpr (std::is_enum_v<T>) {
    return declared<std::underlying_type_t<T>>(form, access);
  } else if constexpr (std::is_integral_v<T>) {
    return {form, access, std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  } else {
    return {form, access, std::is_floating_point_v<T> ? real : other, sizeof(T)};
  }
}

/// Any buffer of `T` that allows the device what `A` does.
template <class T, Access A>
struct BufferFor {
  template <Access B>
  BufferFor(const Buffer<T, B>& given) : buffer(given) {
    static_assert(kiln::detail::device_reads(B) || !kiln::detail::device_reads(A),
                  "the kernel reads this parameter, but the buffer is device_write_only");
    static_assert(kiln::detail::device_writes(B) || !kiln::detail::device_writes(A),
                  "the kernel may write this parameter, but the buffer is device_read_only");
  }
  const RawBuffer& buffer;
};

/// Gives `Passed`, which a call takes for a parameter, and `description`.
template <class Arg>
struct ParameterTraits {
  using Passed = Arg;
  static constexpr Declared description = [] {
    using enum Declared::Form;
    if constexpr (std::same_as<Arg, RawBuffer> || std::same_as<Arg, SvmMemory>) {
      return Declared{buffer};
    } else if constexpr (std::derived_from<Arg, RawImage>) {
      return Declared{image, Arg::access};
    } else if constexpr (std::derived_from<Arg, RawPipe>) {
      return Declared{pipe};
    } else if constexpr (std::same_as<Arg, Sampler>) {
      return Declared{sampler};
    } else if constexpr (std::same_as<Arg, Queue>) {
      return Declared{queue};
    } else {
      static_assert(Plain<Arg>,
                    "a kernel's parameter is a value, Buffer, Constant, Local, Image, Sampler, "
                    "Pipe, SvmMemory or Queue");
      return declared<Arg>(value);
    }
  }();
};
template <class T, Access A>
struct ParameterTraits<Buffer<T, A>> {
  using Passed = BufferFor<T, A>;
  static constexpr Declared description = declared<T>(Declared::Form::buffer, A);
};
template <class T>
struct ParameterTraits<Constant<T>> {
  using Passed = BufferFor<T, device_read_only>;
  static constexpr Declared description = declared<T>(Declared::Form::constant, device_read_only);
};
template <class T>
struct ParameterTraits<Local<T>> {
  using Passed = Local<T>;
  static constexpr Declared description = declared<T>(Declared::Form::local);
};

template <class Arg>
using Passed = typename ParameterTraits<Arg>::Passed;

/// Throws `UsageError` unless the kernel has such parameters. Returns the most bytes that a
/// `Constant` among them may hold.
std::size_t check_signature(const RawKernel& kernel, std::initializer_list<Declared> parameters);
[[noreturn]] void throw_large_constant(const RawKernel& kernel, unsigned index, std::size_t bytes,
                                       std::size_t limit);

}  // namespace detail

/// `Kernel<Buffer<float>, Constant<float>, int> add(program, "add")`. The types are checked against
/// the source once, as far as the driver describes it, and the compiler checks each call. As with
/// `RawKernel`, each thread needs its own.
template <class... Args>
class Kernel {
 public:
  explicit Kernel(RawKernel kernel)
      : kernel_(std::move(kernel)),
        constant_limit_(
            detail::check_signature(kernel_, {detail::ParameterTraits<Args>::description...})) {}
  Kernel(const Program& program, const std::string& name) : Kernel(program.kernel(name)) {}

  /// Sets the arguments and launches.
  Event operator()(const Queue& queue, const NdRange& range, const detail::Passed<Args>&... args,
                   WaitList wait = {}) const {
    return queue.launch(bind(args...), range, wait);
  }

  /// Sets the arguments, for `Queue::launch`, `Queue::task` or `CommandBuffer::launch`.
  const RawKernel& bind(const detail::Passed<Args>&... args) const {
    [[maybe_unused]] unsigned index = 0;
    (set<Args>(index++, args), ...);
    return kernel_;
  }

  /// A separate kernel with the same arguments. Needs OpenCL 2.1.
  [[nodiscard]] Kernel clone() const {
    Kernel copy = *this;
    copy.kernel_ = kernel_.clone();
    return copy;
  }

  /// The same kernel without the types, for its queries.
  [[nodiscard]] const RawKernel& raw() const noexcept { return kernel_; }

 private:
  template <class Arg>
  void set(unsigned index, const detail::Passed<Arg>& arg) const {
    if constexpr (detail::ParameterTraits<Arg>::description.form ==
                  detail::Declared::Form::constant) {
      const std::size_t bytes = arg.buffer.bytes();
      if (bytes > constant_limit_)
        detail::throw_large_constant(kernel_, index, bytes, constant_limit_);
    }
    if constexpr (std::same_as<Arg, detail::Passed<Arg>>) {
      kernel_.set_arg(index, arg);
    } else {
      kernel_.set_arg(index, arg.buffer);
    }
  }

  RawKernel kernel_;
  std::size_t constant_limit_;
};

}  // namespace kiln::ocl

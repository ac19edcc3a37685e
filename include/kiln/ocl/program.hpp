// A program: source or binaries, and their builds.
#pragma once

#include <kiln/ocl/build_options.hpp>
#include <kiln/ocl/kernel.hpp>

namespace kiln::ocl {

/// A driver's own form of a program for one device, or a SPIR-V module.
using Binary = std::vector<std::byte>;

/// Source that `Program::compile` offers to `#include` under a name.
struct Header {
  std::string name;
  Object<_cl_program> source;  ///< A `Program` made from source.
};

/// Device code, and its build for each device of a context.
class Program : public Object<_cl_program>, public detail::FromNative<Program, _cl_program> {
 public:
  using Object::Object;

  /// A byte-order mark is dropped, here and from files.
  [[nodiscard]] static Program from_source(const Context& context, std::string_view source);
  /// Build logs name the file and its lines. Its includes need `BuildOptions::include_dir`.
  [[nodiscard]] static Program from_file(const Context& context, const std::string& path);
  /// The files, one after the other, as one source.
  [[nodiscard]] static Program from_files(const Context& context,
                                          const std::vector<std::string>& paths);
  /// A program from a binary still needs `build`.
  [[nodiscard]] static Program from_binary(const Context& context, const Device& device,
                                           std::span<const std::byte> binary);
  [[nodiscard]] static Program from_binaries(const Context& context,
                                             const std::vector<Device>& devices,
                                             const std::vector<Binary>& binaries);
  /// Needs `Capability::spirv`.
  [[nodiscard]] static Program from_spirv(const Context& context,
                                          std::span<const std::byte> module);
  /// Kernels that `device_info::built_in_kernels` lists.
  [[nodiscard]] static Program from_built_in_kernels(const Context& context,
                                                     const std::vector<Device>& devices,
                                                     const std::vector<std::string>& names);

  /// Builds for `devices`, or for all of the program's. Throws `BuildError` with the log.
  Program build(const BuildOptions& options = {}, const std::vector<Device>& devices = {}) const;
  /// Compiles without linking. `#include` finds `headers` by their names.
  Program compile(const BuildOptions& options = {}, const std::vector<Header>& headers = {},
                  const std::vector<Device>& devices = {}) const;
  /// Links compiled programs and libraries of one context.
  [[nodiscard]] static Program link(const std::vector<Program>& inputs,
                                    const BuildOptions& options = {},
                                    const std::vector<Device>& devices = {});

  /// The same three, which may return before the work is done. `done` is called once, unless they
  /// throw; it learns the outcome from `status` and `log`.
  using Done = Callback<const Program&>;
  void build_async(Done done, const BuildOptions& options = {},
                   const std::vector<Device>& devices = {}) const;
  void compile_async(Done done, const BuildOptions& options = {},
                     const std::vector<Header>& headers = {},
                     const std::vector<Device>& devices = {}) const;
  static void link_async(Done done, const std::vector<Program>& inputs,
                         const BuildOptions& options = {}, const std::vector<Device>& devices = {});

  /// Sets a specialisation constant of a SPIR-V program for the next build. Needs OpenCL 2.2.
  template <Plain T>
  void specialize(std::uint32_t id, const T& value) const {
    specialize_bytes(id, &value, sizeof value);
  }

  [[nodiscard]] Context context() const;
  [[nodiscard]] std::vector<Device> devices() const;
  [[nodiscard]] BuildStatus status(const Device& device) const;
  [[nodiscard]] std::string log(const Device& device) const;
  /// The logs of all devices.
  [[nodiscard]] std::string log() const;
  /// One for each of `devices()`; empty where nothing was built.
  [[nodiscard]] std::vector<Binary> binaries() const;

  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// A new kernel object. An unknown name throws `UsageError` with the known ones.
  [[nodiscard]] RawKernel kernel(const std::string& name) const;
  /// A new object for each kernel.
  [[nodiscard]] std::vector<RawKernel> kernels() const;

  using Object::info;
  template <class T>
  [[nodiscard]] T info(build_info::Key<T> key, const Device& device) const {
    return detail::decode<T>(query(device, key.id, key.since));
  }

 private:
  Program(Context context, Handle<_cl_program> handle)
      : Object(std::move(handle)), context_(std::move(context)) {}
  [[nodiscard]] detail::Answer query(const Device& device, std::uint32_t id, Version since) const;
  void specialize_bytes(std::uint32_t id, const void* value, std::size_t size) const;

  Context context_;
};

}  // namespace kiln::ocl

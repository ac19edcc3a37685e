// Makes programs, and takes their binaries and kernels.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <kiln/ocl/program.hpp>
#include <system_error>

#include "core/system.hpp"
#include "runtime/ocl/api.hpp"
#include "runtime/ocl/kernel_state.hpp"

namespace kiln::ocl {
namespace {

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

void refuse_nul(std::string_view text, std::string_view what) {
  const std::size_t at = text.find('\0');
  if (at == std::string_view::npos) return;
  throw UsageError(
      fmt::format("{} has a NUL at byte {}, so it is not OpenCL C in UTF-8.", what, at));
}

std::string read_file(const std::string& path) {
  const auto file = kiln::detail::os::open_to_read(kiln::detail::os::path_from(path));
  std::string text;
  std::array<char, 1 << 14> piece{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::string_view got(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
    text += got;
    if (got.find('\0') != std::string_view::npos) refuse_nul(text, path);
  }
  if (file && std::ferror(file.get()) == 0) return text;
  throw UsageError(
      fmt::format("Cannot read {}: {}.", path, std::generic_category().message(errno)));
}

std::string line_directive(const std::string& path) {
  std::string text = "#line 1 \"";
  for (const char c : path) {
    // A question mark could start a trigraph.
    const bool special = c == '"' || c == '\\' || c == '?' || static_cast<unsigned char>(c) < ' ';
    text += special ? fmt::format("\\{:03o}", static_cast<unsigned>(c)) : std::string(1, c);
  }
  return text + "\"\n";
}

const unsigned char* as_chars(const std::byte* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}

const RawKernel& holding(const Program& program, const RawKernel& kernel) {
  kernel.detail_state().program = program;
  return kernel;
}

}  // namespace

Program Program::from_source(const Context& context, std::string_view source) {
  refuse_nul(source, "The source");
  source = without_bom(source);
  // A length of zero would ask the driver to look for a NUL.
  if (source.empty()) source = "\n";
  const char* text = source.data();
  const std::size_t size = source.size();
  return Program(context,
                 KILN_CL(clCreateProgramWithSource).create(context.native(), 1U, &text, &size));
}

Program Program::from_file(const Context& context, const std::string& path) {
  return from_files(context, {path});
}

Program Program::from_files(const Context& context, const std::vector<std::string>& paths) {
  if (paths.empty()) throw UsageError("A program needs at least one file.");
  std::string source;
  for (const std::string& path : paths) {
    // The second line end stops a backslash at the end of the file.
    source += fmt::format("{}{}\n\n", line_directive(path), without_bom(read_file(path)));
  }
  return from_source(context, source);
}

Program Program::from_binary(const Context& context, const Device& device,
                             std::span<const std::byte> binary) {
  return from_binaries(context, {device}, {Binary(binary.begin(), binary.end())});
}

Program Program::from_binaries(const Context& context, const std::vector<Device>& devices,
                               const std::vector<Binary>& binaries) {
  if (devices.size() != binaries.size()) {
    throw UsageError(fmt::format("Give one binary for each device, not {} for {}.", binaries.size(),
                                 devices.size()));
  }
  std::vector<std::size_t> sizes;
  std::vector<const unsigned char*> starts;
  for (const Binary& binary : binaries) {
    sizes.push_back(binary.size());
    starts.push_back(as_chars(binary.data()));
  }
  const auto ids = detail::natives(devices);
  return Program(context, KILN_CL(clCreateProgramWithBinary)
                              .create(context.native(), detail::count_of(ids), detail::data_of(ids),
                                      sizes.data(), starts.data(), nullptr));
}

Program Program::from_spirv(const Context& context, std::span<const std::byte> module) {
  detail::need_capability(context, Capability::spirv);
  return Program(
      context,
      KILN_CL(clCreateProgramWithIL).create(context.native(), module.data(), module.size()));
}

Program Program::from_built_in_kernels(const Context& context, const std::vector<Device>& devices,
                                       const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const Device& device : devices) {
    const std::vector<std::string> more = device.info(device_info::built_in_kernels);
    known.insert(known.end(), more.begin(), more.end());
  }
  for (const std::string& name : names) {
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    throw UnsupportedError(
        fmt::format("No device given has the built-in kernel \"{}\". They have: {}.", name,
                    known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "))));
  }
  const std::string list = fmt::to_string(fmt::join(names, ";"));
  const auto ids = detail::natives(devices);
  const auto entry = KILN_CL(clCreateProgramWithBuiltInKernels).about(list);
  return Program(context, entry.create(context.native(), detail::count_of(ids),
                                       detail::data_of(ids), list.c_str()));
}

void Program::specialize_bytes(std::uint32_t id, const void* value, std::size_t size) const {
  detail::need_version(detail::version_of(native()), {2, 2}, "Program::specialize");
  detail::need_capability(context(), Capability::spirv);
  const std::string subject = fmt::format("the constant {}", id);
  KILN_CL(clSetProgramSpecializationConstant).about(subject)(native(), id, size, value);
}

Context Program::context() const { return info(program_info::context); }
std::vector<Device> Program::devices() const { return info(program_info::devices); }
std::vector<std::string> Program::kernel_names() const { return info(program_info::kernel_names); }

std::vector<Binary> Program::binaries() const {
  std::vector<Binary> list;
  for (const std::size_t size : info(program_info::binary_sizes)) list.emplace_back(size);
  std::vector<std::byte*> starts;
  starts.reserve(list.size());
  for (Binary& binary : list) starts.push_back(binary.empty() ? nullptr : binary.data());
  const auto ask = KILN_CL(clGetProgramInfo);
  ask(native(), CL_PROGRAM_BINARIES, starts.size() * sizeof(void*), starts.data(), nullptr);
  return list;
}

RawKernel Program::kernel(const std::string& name) const {
  try {
    return holding(
        *this,
        RawKernel(
            KILN_CL(clCreateKernel).about("the kernel " + name).create(native(), name.c_str())));
  } catch (const ClError& error) {
    if (error.status() == CL_INVALID_PROGRAM_EXECUTABLE) {
      throw UsageError(fmt::format("The kernel {} needs a built program. Call build first.", name));
    }
    if (error.status() != CL_INVALID_KERNEL_NAME) throw;
  }
  const std::vector<std::string> known = kernel_names();
  throw UsageError(fmt::format("The program has no kernel named \"{}\". It has: {}.", name,
                               known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "))));
}

std::vector<RawKernel> Program::kernels() const {
  cl_uint count = 0;
  KILN_CL(clCreateKernelsInProgram)(native(), 0U, nullptr, &count);
  std::vector<cl_kernel> raw(count);
  if (count != 0) KILN_CL(clCreateKernelsInProgram)(native(), count, raw.data(), nullptr);
  std::vector<RawKernel> all = detail::adopt_all<RawKernel>(raw);
  for (const RawKernel& kernel : all) {
    // Oclgrind reports success for a kernel that it cannot run, and gives none.
    if (!kernel)
      detail::throw_status(CL_INVALID_KERNEL_DEFINITION, "clCreateKernelsInProgram",
                           "a kernel that the driver cannot run");
    holding(*this, kernel);
  }
  return all;
}

}  // namespace kiln::ocl

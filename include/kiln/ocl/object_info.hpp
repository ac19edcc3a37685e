// The queries that contexts and their objects answer, each with its C++ type.
#pragma once

#include <kiln/ocl/enums.hpp>
#include <kiln/ocl/flags.hpp>
#include <kiln/ocl/info.hpp>

namespace kiln::ocl {

class Context;
class Device;
class Program;
class Queue;
class RawBuffer;
struct ImageFormat;

namespace detail {
struct ImageQuery;
struct PipeQuery;
struct BuildQuery;
struct WorkGroupQuery;
}  // namespace detail

/// For `Context::info`.
namespace context_info {
template <class T>
using Key = Info<_cl_context, T>;
inline constexpr Key<std::uint32_t> reference_count{0x1080};
inline constexpr Key<std::uint32_t> num_devices{0x1083};
inline constexpr Key<std::vector<Device>> devices{0x1081};
inline constexpr Key<std::vector<std::intptr_t>> properties{0x1082};
}  // namespace context_info

/// For `Queue::info`.
namespace queue_info {
template <class T>
using Key = Info<_cl_command_queue, T>;
inline constexpr Key<Context> context{0x1090};
inline constexpr Key<Device> device{0x1091};
inline constexpr Key<std::uint32_t> reference_count{0x1092};
inline constexpr Key<std::uint32_t> size{0x1094, {2, 0}};
inline constexpr Key<QueueFlags> properties{0x1093};
inline constexpr Key<Queue> device_default{0x1095, {2, 1}};
inline constexpr Key<std::vector<std::uint64_t>> properties_array{0x1098, {3, 0}};
}  // namespace queue_info

/// For `Memory::info`.
namespace memory_info {
template <class T>
using Key = Info<_cl_mem, T>;
inline constexpr Key<MemoryType> type{0x1100};
inline constexpr Key<MemoryFlags> flags{0x1101};
inline constexpr Key<std::size_t> size{0x1102};
inline constexpr Key<std::size_t> offset{0x1108};
inline constexpr Key<void*> host_ptr{0x1103};
inline constexpr Key<std::uint32_t> map_count{0x1104};
inline constexpr Key<std::uint32_t> reference_count{0x1105};
inline constexpr Key<Context> context{0x1106};
inline constexpr Key<RawBuffer> associated_memobject{0x1107};
inline constexpr Key<bool> uses_svm_pointer{0x1109, {2, 0}};
inline constexpr Key<std::vector<std::uint64_t>> properties{0x110A, {3, 0}};
}  // namespace memory_info

/// For `RawImage::info`.
namespace image_info {
template <class T>
using Key = Info<detail::ImageQuery, T>;
inline constexpr Key<ImageFormat> format{0x1110};
inline constexpr Key<std::size_t> element_size{0x1111};
inline constexpr Key<std::size_t> row_pitch{0x1112};
inline constexpr Key<std::size_t> slice_pitch{0x1113};
inline constexpr Key<std::size_t> width{0x1114};
inline constexpr Key<std::size_t> height{0x1115};
inline constexpr Key<std::size_t> depth{0x1116};
inline constexpr Key<std::size_t> array_size{0x1117};
inline constexpr Key<RawBuffer> buffer{0x1118};
inline constexpr Key<std::uint32_t> num_mip_levels{0x1119};
inline constexpr Key<std::uint32_t> num_samples{0x111A};
}  // namespace image_info

/// For `RawPipe::info`.
namespace pipe_info {
template <class T>
using Key = Info<detail::PipeQuery, T>;
inline constexpr Key<std::uint32_t> packet_size{0x1120, {2, 0}};
inline constexpr Key<std::uint32_t> max_packets{0x1121, {2, 0}};
inline constexpr Key<std::vector<std::intptr_t>> properties{0x1122, {3, 0}};
}  // namespace pipe_info

/// For `Sampler::info`.
namespace sampler_info {
template <class T>
using Key = Info<_cl_sampler, T>;
inline constexpr Key<std::uint32_t> reference_count{0x1150};
inline constexpr Key<Context> context{0x1151};
inline constexpr Key<bool> normalized_coords{0x1152};
inline constexpr Key<Addressing> addressing_mode{0x1153};
inline constexpr Key<Filter> filter_mode{0x1154};
inline constexpr Key<std::vector<std::uint64_t>> properties{0x1158, {3, 0}};
}  // namespace sampler_info

/// For `Program::info`. The binaries come from `Program::binaries`.
namespace program_info {
template <class T>
using Key = Info<_cl_program, T>;
inline constexpr Key<std::uint32_t> reference_count{0x1160};
inline constexpr Key<std::uint32_t> num_devices{0x1162};
inline constexpr Key<Context> context{0x1161};
inline constexpr Key<std::vector<Device>> devices{0x1163};
inline constexpr Key<std::string> source{0x1164};
inline constexpr Key<std::vector<std::byte>> il{0x1169, {2, 1}};
inline constexpr Key<std::vector<std::size_t>> binary_sizes{0x1165};
inline constexpr Key<std::size_t> num_kernels{0x1167};
inline constexpr Key<std::vector<std::string>> kernel_names{0x1168};
inline constexpr Key<bool> scope_global_ctors_present{0x116A, {2, 2}};
inline constexpr Key<bool> scope_global_dtors_present{0x116B, {2, 2}};
}  // namespace program_info

/// For `Program::info` with a device.
namespace build_info {
template <class T>
using Key = Info<detail::BuildQuery, T>;
inline constexpr Key<BuildStatus> status{0x1181};
inline constexpr Key<std::string> options{0x1182};
inline constexpr Key<std::string> log{0x1183};
inline constexpr Key<BinaryType> binary_type{0x1184};
inline constexpr Key<std::size_t> global_variable_total_size{0x1185, {2, 0}};
}  // namespace build_info

/// For `RawKernel::info`. Parameters and sub-groups have functions of their own.
namespace kernel_info {
template <class T>
using Key = Info<_cl_kernel, T>;
inline constexpr Key<std::string> function_name{0x1190};
inline constexpr Key<std::string> attributes{0x1195};
inline constexpr Key<std::uint32_t> num_args{0x1191};
inline constexpr Key<std::uint32_t> reference_count{0x1192};
inline constexpr Key<Context> context{0x1193};
inline constexpr Key<Program> program{0x1194};
}  // namespace kernel_info

/// For `RawKernel::info` with a device.
namespace work_group_info {
template <class T>
using Key = Info<detail::WorkGroupQuery, T>;
inline constexpr Key<std::size_t> work_group_size{0x11B0};
inline constexpr Key<std::size_t> preferred_work_group_size_multiple{0x11B3};
inline constexpr Key<std::array<std::size_t, 3>> compile_work_group_size{0x11B1};
inline constexpr Key<std::array<std::size_t, 3>> global_work_size{0x11B5};
inline constexpr Key<std::uint64_t> local_mem_size{0x11B2};
inline constexpr Key<std::uint64_t> private_mem_size{0x11B4};
}  // namespace work_group_info

/// For `Event::info`.
namespace event_info {
template <class T>
using Key = Info<_cl_event, T>;
inline constexpr Key<Queue> command_queue{0x11D0};
inline constexpr Key<Context> context{0x11D4};
inline constexpr Key<CommandType> command_type{0x11D1};
inline constexpr Key<EventStatus> command_execution_status{0x11D3};
inline constexpr Key<std::uint32_t> reference_count{0x11D2};
}  // namespace event_info

}  // namespace kiln::ocl

// The queries that platforms and devices answer, each with its C++ type.
#pragma once

#include <kiln/ocl/enums.hpp>
#include <kiln/ocl/flags.hpp>
#include <kiln/ocl/info.hpp>

namespace kiln::ocl {

class Device;
class Platform;

/// For `Platform::info`: `CL_PLATFORM_NAME` is `platform_info::name`, and so on.
namespace platform_info {
template <class T>
using Key = Info<_cl_platform_id, T>;
inline constexpr Key<std::string> profile{0x900};
inline constexpr Key<std::string> version{0x901};
inline constexpr Key<std::string> name{0x902};
inline constexpr Key<std::string> vendor{0x903};
inline constexpr Key<std::vector<std::string>> extensions{0x904};
inline constexpr Key<std::uint64_t> host_timer_resolution{0x905, {2, 1}};
inline constexpr Key<Version> numeric_version{0x906, {3, 0}};
inline constexpr Key<std::vector<NamedVersion>> extensions_with_version{0x907, {3, 0}};
}  // namespace platform_info

/// For `Device::info`: `CL_DEVICE_NAME` is `device_info::name`, and so on.
namespace device_info {
template <class T>
using Key = Info<_cl_device_id, T>;
inline constexpr Key<std::string> name{0x102B};
inline constexpr Key<std::string> vendor{0x102C};
inline constexpr Key<std::string> profile{0x102E};
inline constexpr Key<std::string> version{0x102F};
inline constexpr Key<std::string> opencl_c_version{0x103D};
inline constexpr Key<std::string> driver_version{0x102D};
inline constexpr Key<std::string> latest_conformance_version_passed{0x1072, {3, 0}};
inline constexpr Key<DeviceType> type{0x1000};
inline constexpr Key<Platform> platform{0x1031};
inline constexpr Key<std::uint32_t> vendor_id{0x1001};
inline constexpr Key<std::uint32_t> reference_count{0x1047};
inline constexpr Key<Version> numeric_version{0x105E, {3, 0}};
inline constexpr Key<bool> available{0x1027};
inline constexpr Key<bool> compiler_available{0x1028};
inline constexpr Key<bool> linker_available{0x103E};
inline constexpr Key<bool> endian_little{0x1026};
inline constexpr Key<bool> error_correction_support{0x1024};
inline constexpr Key<bool> host_unified_memory{0x1035};
inline constexpr Key<bool> preferred_interop_user_sync{0x1048};
inline constexpr Key<std::vector<std::string>> extensions{0x1030};
inline constexpr Key<std::vector<std::string>> built_in_kernels{0x103F};
inline constexpr Key<std::vector<std::string>> il_version{0x105B, {2, 1}};
inline constexpr Key<std::vector<NamedVersion>> extensions_with_version{0x1060, {3, 0}};
inline constexpr Key<std::vector<NamedVersion>> built_in_kernels_with_version{0x1062, {3, 0}};
inline constexpr Key<std::vector<NamedVersion>> ils_with_version{0x1061, {3, 0}};
inline constexpr Key<std::vector<NamedVersion>> opencl_c_all_versions{0x1066, {3, 0}};
inline constexpr Key<std::vector<NamedVersion>> opencl_c_features{0x106F, {3, 0}};
inline constexpr Key<std::uint32_t> max_compute_units{0x1002};
inline constexpr Key<std::uint32_t> max_clock_frequency{0x100C};
inline constexpr Key<std::uint32_t> address_bits{0x100D};
inline constexpr Key<std::uint32_t> max_work_item_dimensions{0x1003};
inline constexpr Key<std::vector<std::size_t>> max_work_item_sizes{0x1005};
inline constexpr Key<std::size_t> max_work_group_size{0x1004};
inline constexpr Key<std::size_t> preferred_work_group_size_multiple{0x1067, {3, 0}};
inline constexpr Key<std::size_t> max_parameter_size{0x1017};
inline constexpr Key<std::size_t> printf_buffer_size{0x1049};
inline constexpr Key<std::size_t> profiling_timer_resolution{0x1025};
inline constexpr Key<std::uint32_t> max_num_sub_groups{0x105C, {2, 1}};
inline constexpr Key<bool> sub_group_independent_forward_progress{0x105D, {2, 1}};
inline constexpr Key<bool> non_uniform_work_group_support{0x1065, {3, 0}};
inline constexpr Key<bool> work_group_collective_functions_support{0x1068, {3, 0}};
inline constexpr Key<bool> generic_address_space_support{0x1069, {3, 0}};
inline constexpr Key<ExecCapabilities> execution_capabilities{0x1029};
inline constexpr Key<std::uint32_t> preferred_vector_width_char{0x1006};
inline constexpr Key<std::uint32_t> preferred_vector_width_short{0x1007};
inline constexpr Key<std::uint32_t> preferred_vector_width_int{0x1008};
inline constexpr Key<std::uint32_t> preferred_vector_width_long{0x1009};
inline constexpr Key<std::uint32_t> preferred_vector_width_half{0x1034};
inline constexpr Key<std::uint32_t> preferred_vector_width_float{0x100A};
inline constexpr Key<std::uint32_t> preferred_vector_width_double{0x100B};
inline constexpr Key<std::uint32_t> native_vector_width_char{0x1036};
inline constexpr Key<std::uint32_t> native_vector_width_short{0x1037};
inline constexpr Key<std::uint32_t> native_vector_width_int{0x1038};
inline constexpr Key<std::uint32_t> native_vector_width_long{0x1039};
inline constexpr Key<std::uint32_t> native_vector_width_half{0x103C};
inline constexpr Key<std::uint32_t> native_vector_width_float{0x103A};
inline constexpr Key<std::uint32_t> native_vector_width_double{0x103B};
inline constexpr Key<FpConfig> half_fp_config{0x1033};
inline constexpr Key<FpConfig> single_fp_config{0x101B};
inline constexpr Key<FpConfig> double_fp_config{0x1032};
inline constexpr Key<std::uint64_t> global_mem_size{0x101F};
inline constexpr Key<std::uint64_t> max_mem_alloc_size{0x1010};
inline constexpr Key<std::uint64_t> global_mem_cache_size{0x101E};
inline constexpr Key<std::uint64_t> max_constant_buffer_size{0x1020};
inline constexpr Key<std::uint64_t> local_mem_size{0x1023};
inline constexpr Key<std::uint32_t> global_mem_cacheline_size{0x101D};
inline constexpr Key<std::uint32_t> mem_base_addr_align{0x1019};
inline constexpr Key<std::uint32_t> min_data_type_align_size{0x101A};
inline constexpr Key<std::uint32_t> max_constant_args{0x1021};
inline constexpr Key<CacheType> global_mem_cache_type{0x101C};
inline constexpr Key<LocalMemoryType> local_mem_type{0x1022};
inline constexpr Key<std::size_t> max_global_variable_size{0x104D, {2, 0}};
inline constexpr Key<std::size_t> global_variable_preferred_total_size{0x1054, {2, 0}};
inline constexpr Key<SvmCapabilities> svm_capabilities{0x1053, {2, 0}};
inline constexpr Key<AtomicCapabilities> atomic_memory_capabilities{0x1063, {3, 0}};
inline constexpr Key<AtomicCapabilities> atomic_fence_capabilities{0x1064, {3, 0}};
inline constexpr Key<std::uint32_t> preferred_platform_atomic_alignment{0x1058, {2, 0}};
inline constexpr Key<std::uint32_t> preferred_global_atomic_alignment{0x1059, {2, 0}};
inline constexpr Key<std::uint32_t> preferred_local_atomic_alignment{0x105A, {2, 0}};
inline constexpr Key<bool> image_support{0x1016};
inline constexpr Key<std::uint32_t> max_samplers{0x1018};
inline constexpr Key<std::uint32_t> max_read_image_args{0x100E};
inline constexpr Key<std::uint32_t> max_write_image_args{0x100F};
inline constexpr Key<std::uint32_t> max_read_write_image_args{0x104C, {2, 0}};
inline constexpr Key<std::uint32_t> image_pitch_alignment{0x104A, {2, 0}};
inline constexpr Key<std::uint32_t> image_base_address_alignment{0x104B, {2, 0}};
inline constexpr Key<std::size_t> image2d_max_width{0x1011};
inline constexpr Key<std::size_t> image2d_max_height{0x1012};
inline constexpr Key<std::size_t> image3d_max_width{0x1013};
inline constexpr Key<std::size_t> image3d_max_height{0x1014};
inline constexpr Key<std::size_t> image3d_max_depth{0x1015};
inline constexpr Key<std::size_t> image_max_buffer_size{0x1040};
inline constexpr Key<std::size_t> image_max_array_size{0x1041};
inline constexpr Key<bool> pipe_support{0x1071, {3, 0}};
inline constexpr Key<std::uint32_t> max_pipe_args{0x1055, {2, 0}};
inline constexpr Key<std::uint32_t> pipe_max_active_reservations{0x1056, {2, 0}};
inline constexpr Key<std::uint32_t> pipe_max_packet_size{0x1057, {2, 0}};
inline constexpr Key<QueueFlags> queue_on_host_properties{0x102A};
inline constexpr Key<QueueFlags> queue_on_device_properties{0x104E, {2, 0}};
inline constexpr Key<DeviceEnqueueCapabilities> device_enqueue_capabilities{0x1070, {3, 0}};
inline constexpr Key<std::uint32_t> queue_on_device_preferred_size{0x104F, {2, 0}};
inline constexpr Key<std::uint32_t> queue_on_device_max_size{0x1050, {2, 0}};
inline constexpr Key<std::uint32_t> max_on_device_queues{0x1051, {2, 0}};
inline constexpr Key<std::uint32_t> max_on_device_events{0x1052, {2, 0}};
inline constexpr Key<Device> parent_device{0x1042};
inline constexpr Key<std::uint32_t> partition_max_sub_devices{0x1043};
inline constexpr Key<std::vector<std::intptr_t>> partition_properties{0x1044};
inline constexpr Key<std::vector<std::intptr_t>> partition_type{0x1046};
inline constexpr Key<AffinityDomain> partition_affinity_domain{0x1045};
}  // namespace device_info

}  // namespace kiln::ocl

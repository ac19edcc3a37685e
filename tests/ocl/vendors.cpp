// What Kiln makes of other vendors' drivers, and of kernels that allow less than their device.
#include <kiln/kiln.hpp>

#include "runtime/exec/device_traits.hpp"
#include "tests/ocl/fixture.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {
namespace {

using GroupForm = detail::DeviceTraits::GroupForm;

detail::DeviceTraits traits_as(std::string_view vendor) {
  const ocl::Device device = default_device();
  const Recorder recorder({.vendor = &vendor_named(vendor)});
  return detail::read_traits(device);
}

TEST_CASE("Sub-groups are found under each of their names, with the language that has them") {
  if (default_device().version() < ocl::Version{3, 0}) SKIP("these poses need OpenCL 3.0");
  CHECK(traits_as("apple").group_form == GroupForm::local_memory);
  const auto [vendor, name, options] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"mali", "cl_khr_subgroup_shuffle", "-cl-std=CL3.0"},
           {"amd", "ds_bpermute", "-cl-std=CL2.0"},
           {"intel", "cl_intel_subgroups", ""}}));
  const detail::DeviceTraits traits = traits_as(vendor);
  CHECK(traits.group_form == GroupForm::sub_groups);
  CHECK(traits.sub_groups.name == name);
  CHECK(traits.sub_groups.options.substr(0, 13) == options);
  CHECK(!traits.group_progress);
  CHECK(!traits.device_fence);
}

TEST_CASE("A device without 64-bit integers is refused by name") {
  const ocl::Device device = default_device();
  const Recorder recorder({.embedded_without_int64 = true});
  CHECK(devices().empty());
  CHECK_ERROR(default_device(), UnsupportedError, says(device.name()) && says("cles_khr_int64"));
  CHECK_ERROR(Executor(device), UnsupportedError, says("64-bit integers"));
}

void check_algorithms(const Executor& e) {
  using Word = std::uint32_t;
  auto host = random_vector<Word>(5003, 1, 0, 1000);
  Buffer<Word> x(e, host), out(e, host.size());
  x += 1U;
  for (Word& v : host) ++v;
  CHECK(sum(x) == std::accumulate(host.begin(), host.end(), std::uint64_t{0}));
  CHECK(fuse([&] {
          out = x * 2U;
          return async::sum(out);
        }).get() == 2 * sum(x));
  CHECK(std::cmp_equal(copy_if(x, out, [](auto v) { return v < 300; }),
                       std::ranges::count_if(host, [](Word v) { return v < 300; })));
  kiln::sort(x);
  std::ranges::sort(host);
  inclusive_scan(x, out);
  std::partial_sum(host.begin(), host.end(), host.begin());
  CHECK((out.to_vector() == host));
}

TEST_CASE("A kernel that allows smaller groups than its device is built again", "[limits]") {
  detail::DeviceTraits traits = traits_for(Form::gpu);
  traits.kernel_limits_hold = true;
  traits.max_group_size = std::min<std::size_t>(traits.max_group_size, 128);
  const Recorder recorder({.kernel_group_size = 48});
  const Executor e = detail::make_executor(default_device(), traits);
  check_algorithms(e);
  const Executor::Stats first = e.stats();
  check_algorithms(e);
  CHECK(e.stats().builds == first.builds);
}

TEST_CASE("A kernel whose local memory does not fit is built with a smaller tile", "[limits]") {
  detail::DeviceTraits traits = traits_for(Form::gpu_group_64);
  if (!traits.gpu) SKIP("the driver cannot run the forms of a GPU");
  traits.kernel_limits_hold = true;
  traits.local_memory_bytes = 16 << 10;
  const std::size_t all = default_device().info(ocl::device_info::local_mem_size);
  const auto kept_with_room = [&](std::size_t bytes) {
    const Recorder recorder({.extra_local_bytes = all - bytes});
    const Executor e = detail::make_executor(default_device(), traits);
    Buffer<int> x(e, counting(5003)), out(e, x.size());
    return copy_if(x, out, [](auto v) { return v % 2 == 0; });
  };
  CHECK(kept_with_room(5000) == 2502);
  CHECK_ERROR(kept_with_room(0), UnsupportedError, says("bytes of local memory"));
}

}  // namespace
}  // namespace kiln::test

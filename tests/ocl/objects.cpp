// Tests of the loader, platforms, devices, contexts, queues and events.
#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "runtime/ocl/driver.hpp"
#include "tests/ocl/fixture.hpp"
#include "tests/support/drivers.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/start_line.hpp"

using namespace kiln;
using namespace kiln::ocl;
using namespace kiln::test;

// This needs a process of its own.
TEST_CASE("Eight threads may all be the first to use OpenCL", "[.first]") {
  kiln::test::StartLine start(8);
  std::vector<std::size_t> found(8);
  std::vector<std::thread> threads;
  threads.reserve(found.size());
  for (std::size_t& count : found) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      count = ocl::devices().size();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(found == std::vector<std::size_t>(8, ocl::devices().size()));
  CHECK(found[0] >= 1);
}

TEST_CASE("Without a platform or a device the lists are empty") {
  CHECK(loader().version >= Version{1, 2});
  {
    const Recorder recorder({.no_platform = true});
    CHECK(platforms().empty());
    CHECK(ocl::devices().empty());
    CHECK_ERROR(Context(DeviceType::all), UnsupportedError, says("No platform has a device"));
  }
  const Recorder recorder({.no_device = true});
  CHECK(platforms().at(0).devices().empty());
  CHECK(ocl::devices().empty());
}

TEST_CASE_METHOD(Fixture, "Devices describe, compare and filter") {
  const Platform platform = device.platform();
  for (const std::string& name :
       {device.name(), device.vendor(), platform.name(), platform.vendor()}) {
    CHECK((!name.empty() && name.find('\0') == std::string::npos));
  }
  CHECK_THAT((std::ostringstream() << device).str(),
             says(device.name()) && says("OpenCL " + to_string(device.version())));
  CHECK(device.info(device_info::max_work_item_sizes).size() ==
        device.info(device_info::max_work_item_dimensions));
  CHECK(device.info(device_info::available));
  CHECK_FALSE(device.info(device_info::parent_device));
  CHECK(device.has_extension("cl_khr_byte_addressable_store"));
  CHECK_FALSE(device.has_extension("cl_khr_byte"));
  CHECK_FALSE(device.extension_version("cl_none"));
  if (device.version() >= Version{3, 0})
    CHECK(device.info(device_info::numeric_version).major == device.version().major);

  CHECK(std::unordered_set<Device>{device, default_device(), Device()}.size() == 2);
  CHECK(std::ranges::count(devices(device.type(), device.capabilities()), device) == 1);
  CHECK(devices(DeviceType::custom).empty());
  CHECK(platform.extension_function("clNoSuchFunction") == nullptr);
  CHECK_ERROR(device.info(device_info::Key<int>{0x7FFF}), ClError,
              says("clGetDeviceInfo failed with CL_INVALID_VALUE (-30)"));
  platform.unload_compiler();
  CHECK(recorder.count("clUnloadPlatformCompiler") == 1);
}

TEST_CASE("A missing feature is filtered out, or named with what there is") {
  const Fixture f({.no_fp64 = true, .no_images = true});
  CHECK(devices(DeviceType::all, Capability::fp64).empty());
  CHECK_ERROR(f.device.require(Capability::fp64), UnsupportedError,
              says("lacks fp64, which needs cl_khr_fp64. It has: "));
  CHECK_ERROR(Sampler(f.context), UnsupportedError, says("lacks images"));
  CHECK_ERROR(Image<>(f.context, {}, ImageShape::d1(4)), UnsupportedError, says("lacks images"));
}

// Not watched for leaks: on PoCL a sub-device that has had a queue is never released.
TEST_CASE("Sub-devices share a context") {
  const Device device = default_device();
  NEED(sub_devices);
  const std::vector<Device> parts = device.partition_by_counts({1, 1});
  REQUIRE(parts.size() == 2);
  CHECK(parts[1].info(device_info::parent_device) == device);
  CHECK(parts[1].info(device_info::max_compute_units) == 1);
  CHECK(device.partition_equally(1).size() == device.info(device_info::max_compute_units));
  CHECK_ERROR(device.partition_by_counts({1, 0, 1}), UsageError, says("at least one compute unit"));
  if (device.info(device_info::partition_affinity_domain) == AffinityDomain::none) {
    CHECK_ERROR(device.partition_by_affinity(AffinityDomain::numa), UnsupportedError,
                says("AFFINITY"));
  }
  const Context both(parts);
  // PoCL lists the parent in their place.
  CHECK((both.devices() == parts || both.devices() == std::vector{device}));
  const Buffer<int> shared(both, 2);
  const Queue first(both, parts[0]), second(both, parts[1]);
  const Event filled = first.fill(shared, 7);
  first.flush();
  CHECK(second.to_vector(shared, filled) == Ints{7, 7});
}

TEST_CASE("On PoCL a sub-device outlives its name, for the sake of its queue's events") {
  const Device device = default_device();
  NEED(sub_devices);
  if (ocl::detail::driver_of(device) != ocl::detail::Driver::pocl) SKIP("the driver is not PoCL");
  const auto references = [](const Device& of) { return of.info(device_info::reference_count); };
  Device part = device.partition_by_counts({1}).at(0);
  const unsigned at_first = references(part);
  const Event marker = Queue(Context(part), part).marker();
  REQUIRE(references(part) > at_first);
  part = {};
  marker.wait();
  CHECK(marker.info(event_info::command_queue).device().info(device_info::max_compute_units) == 1);
}

TEST_CASE_METHOD(Fixture, "The timers advance") {
  NEED(timers);
  const Timestamps before = device.timestamps();
  CHECK(eventually([&] {
    return device.host_time() > before.host && device.timestamps().device > before.device;
  }));
}

TEST_CASE_METHOD(Fixture, "Contexts take a type, properties and callbacks") {
  CHECK(Context(device.platform(), device.type()).devices().at(0) == device);
  CHECK(Context(device.type()).devices().at(0).type() == device.type());
  CHECK_ERROR(Context(std::vector<Device>{}), UsageError, says("at least one device"));
  CHECK_ERROR(Context(device, {.properties = {{0x7FFF, 1}}}), ClError, says("clCreateContext"));
  CHECK(context.info(context_info::properties).size() == 3);

  if (device.version() < Version{3, 0}) SKIP("a context's destructor callback needs OpenCL 3.0");
  const auto witness = std::make_shared<std::atomic<int>>(0);
  Context(device, {.on_error = [witness](std::string_view) {}}).on_destroy([witness] {
    ++*witness;
  });
  CHECK(eventually([&] { return *witness == 1 && witness.use_count() == 1; }));
}

TEST_CASE_METHOD(Fixture, "Objects adopt, retain and give out their handles") {
  Buffer<int> buffer(context, 4);
  const auto references = [&] { return buffer.info(memory_info::reference_count); };
  const unsigned at_first = references();
  auto second = Buffer<int>::retain(buffer.native());
  CHECK((second == buffer && second.size() == 4 && references() == at_first + 1));
  auto third = Buffer<int>::adopt(second.detach());
  CHECK((!second && second.size() == 0 && references() == at_first + 1));
  third = {};
  CHECK(references() == at_first);

  CHECK(Queue::retain(queue.native()).context() == Context::retain(context.native()));
  CHECK(queue.device() == Device::retain(device.native()));
  CHECK(buffer.context() == context);
  CHECK_ERROR(Queue().finish(), ClError, says("CL_INVALID_COMMAND_QUEUE"));
}

TEST_CASE_METHOD(Fixture, "An object outlives the name of what it was made from") {
  const Queue lone{Context(device)};
  const Buffer<int> window = Buffer<int>(lone.context(), counting(8)).sub_buffer(0, 4);
  CHECK(lone.to_vector(window.sub_buffer(0, 2)) == Ints{0, 1});
  const RawKernel kernel =
      Program::from_source(Context(device), kernels_source).build().kernel("copy");
  CHECK(kernel.info(kernel_info::program).context().devices() == std::vector{device});
}

TEST_CASE_METHOD(Fixture, "Commands wait for events, and call back") {
  if (under_wine()) return report_skip("Wine's loader passes on no callback of an event");
  const Buffer<int> buffer = buffer_of({0, 0});
  const UserEvent gate(context);
  std::vector<Event> many(40, gate);
  many.emplace_back();
  const Event filled = queue.fill(buffer, 3, 0, rest, many);
  std::atomic<int> seen = -100;
  filled.on_complete([&, move_only = std::make_unique<int>(5)](EventStatus status) {
    seen = *move_only + static_cast<int>(status);
  });
  queue.flush();
  CHECK_FALSE(filled.done());
  gate.complete();
  wait({filled, Event(), queue.marker(), queue.barrier(filled)});
  CHECK(filled.status() == EventStatus::complete);
  CHECK(filled.info(event_info::command_type) == CommandType::fill_buffer);
  CHECK(eventually([&] { return seen == 5; }));
  CHECK(queue.to_vector(buffer) == Ints{3, 3});
  CHECK_FALSE(queue.fill(buffer, 1, 0, rest, no_event));
  // Mesa answers for any queue.
  if (!is_mesa(device)) CHECK_ERROR(filled.profile(), UsageError, says("QueueFlags::profiling"));

  const UserEvent broken(context);
  CHECK_ERROR(broken.fail(1), UsageError, says("negative"));
  broken.fail(-5);
  CHECK_ERROR(broken.wait(), ClError, says("CL_OUT_OF_RESOURCES (-5)"));
}

TEST_CASE_METHOD(Fixture, "An out-of-order queue keeps the order of events, and gives times") {
  NEED(out_of_order);
  const Queue loose(context, QueueFlags::out_of_order | QueueFlags::profiling);
  CHECK(has(loose.info(queue_info::properties), QueueFlags::out_of_order));
  const Buffer<int> a(context, 1 << 16), b(context, 1 << 16);
  const Event copied = loose.copy(a, b, 0, 0, rest, loose.fill(a, 9));
  CHECK(loose.to_vector(b, copied) == Ints(1 << 16, 9));
  const Profile times = copied.profile();
  CHECK(std::ranges::is_sorted(
      std::array{times.queued, times.submitted, times.started, times.ended, times.completed}));
  CHECK(times.ended > times.queued);
}

TEST_CASE_METHOD(Fixture, "A kernel queues work on a queue on the device") {
  NEED(device_queues);
  const Queue inner(context, device, QueueFlags::on_device_default, 1 << 14);
  inner.make_device_default();
  CHECK(queue.info(queue_info::device_default) == inner);
  const Kernel<Queue, Buffer<int>> parent(built(R"(kernel void parent(queue_t q, global int* x) {
      enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(2), ^{ x[get_global_id(0)] = 8; });
    })",
                                                BuildOptions().standard({2, 0})),
                                          "parent");
  const Buffer<int> x = buffer_of({0, 0});
  parent(queue, 1, inner, x);
  CHECK(queue.to_vector(x) == Ints{8, 8});
}

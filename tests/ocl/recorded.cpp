// Tests that need a driver which no machine has: an old one, a failing one, one with OpenGL.
#include <set>

#include "tests/ocl/fixture.hpp"

using namespace kiln;
using namespace kiln::ocl;
using namespace kiln::test;

namespace {

/// Makes and uses every kind of object that the device has. `program` spares each run a build.
Ints tour(const Program& program, Capability able) {
  const Context context = program.context();
  const Device device = context.devices().at(0);
  const Queue queue(context, QueueFlags::profiling);
  const Program unbuilt = Program::from_source(context, kernels_source);
  if (has(able, Capability::sub_devices)) (void)device.partition_equally(1);

  const Buffer<int> a(context, counting(4)), b(context, 4);
  a.on_destroy([] {});
  const std::vector<RawKernel> kernels = program.kernels();
  const Kernel<Buffer<int>, int> scale(program, "scale");
  const UserEvent gate(context);
  gate.complete();
  const Event scaled = scale(queue, 4, a, 3, {gate, queue.fill(b, 0)});
  scaled.on_complete([](EventStatus) {});
  (void)scaled.profile();
  queue.copy(a.sub_buffer(0, 2), b);
  Mapping<int> mapping = queue.map(b);
  mapping[3] = 1;
  mapping.unmap();
  if (has(able, Capability::images)) {
    const Sampler sampler(context);
    queue.fill_image(Image<>(context, {}, ImageShape::d2(2, 2)), {}).wait();
  }
  if (has(able, Capability::svm)) {
    const SvmMemory shared(context, 8);
    queue.svm_fill(shared, 1);
    scale.raw().clone().set_arg(0, shared);
  }
  if (has(able, Capability::command_buffers)) {
    const CommandBuffer commands(queue);
    commands.fill(a, 0);
    commands.submit();
  }
  if (has(able, Capability::native_kernels)) queue.native_kernel([](auto) {}).wait();
  Ints result = queue.to_vector(b);
  // This is slow on a GPU, so it comes where the fewest runs reach it.
  const Queue elsewhere{Context(device, {.on_error = [](std::string_view) {}})};
  return result;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "A failure of any call is reported and leaks nothing") {
  const Program program = built();
  const Capability able = device.capabilities();
  const std::string held = recorder.leaks();
  std::set<std::string> failed;
  for (std::size_t n = 0;; ++n) {
    recorder.fail_nth(n, Recorder::out_of_host_memory);
    std::string message;
    try {
      const Ints result = tour(program, able);
      REQUIRE(result == Ints{0, 3, 0, 1});
    } catch (const Error& error) {
      message = error.what();
    }
    recorder.stop_failing();
    const std::string call = recorder.failed_call();
    CAPTURE(n, call, message);
    REQUIRE(recorder.leaks() == held);
    REQUIRE(recorder.open_maps() == 0);
    // A look-up has no status, so its failure reads as a missing function.
    const std::string named = call.starts_with("clGetExtension") ? "is missing" : call;
    REQUIRE((message.empty() || (!call.empty() && message.find(named) != std::string::npos)));
    if (call.empty()) break;
    failed.insert(call);
  }
  CHECK(failed.size() >= 30);
}

TEST_CASE("The recorder sees a leak") {
  Recorder recorder;
  _cl_context* const raw = Context(default_device()).detach();
  CHECK_THAT(recorder.leaks(), says("clCreateContext: +1"));
  (void)Context::adopt(raw);
  CHECK(recorder.leaks() == "");
}

TEST_CASE("An OpenCL 1.2 driver works, and is spared every newer call") {
  const Fixture f({.opencl_1_2 = true});
  const Program program = f.built();
  CHECK(tour(program, f.device.capabilities()) == Ints{0, 3, 0, 1});
  CHECK(f.recorder.count("clCreateCommandQueue") == 3);

  const auto too_old = says("but the driver offers OpenCL 1.2");
  CHECK_ERROR(program.kernel("scale").clone(), UnsupportedError,
              says("OpenCL 2.1 is needed") && too_old);
  CHECK_ERROR(f.device.info(device_info::numeric_version), UnsupportedError, too_old);
  CHECK_ERROR(f.context.on_destroy([] {}), UnsupportedError, too_old);
  CHECK_ERROR(program.specialize(1, 1), UnsupportedError, too_old);
  CHECK_ERROR(Buffer<int>(f.context, 1, {}, {{1, 1}}), UnsupportedError, too_old);
  CHECK_ERROR(SvmMemory(f.context, 4), UnsupportedError, says("lacks svm") && says("OpenCL 1.2"));
  CHECK_ERROR(Pipe<int>(f.context, 4), UnsupportedError, says("lacks pipes"));
  CHECK_ERROR(Program::from_spirv(f.context, {}), UnsupportedError, says("lacks spirv"));
  CHECK_ERROR(f.device.timestamps(), UnsupportedError, says("lacks timers"));
  CHECK_ERROR(CommandBuffer(f.queue), UnsupportedError, says("lacks command_buffers"));
  CHECK_ERROR(Queue(f.context, QueueFlags::on_device), UnsupportedError,
              says("lacks device_queues"));
  CHECK_ERROR(program.kernel("scale").sub_group_count(f.device, 1), UnsupportedError,
              says("lacks sub_groups"));
}

TEST_CASE("OpenGL's objects are shared, acquired and released") {
  const Fixture f({.gl_sharing = true});
  int gl_context = 0, display = 0;
  const Properties sharing =
      gl::properties(GENERATE(gl::Binding::egl, gl::Binding::glx), &gl_context, &display);
  CHECK(gl::current_device(f.device.platform(), sharing) == f.device);
  CHECK(gl::devices(f.device.platform(), sharing) == std::vector{f.device});
  const Context context(f.device, {.properties = sharing});
  const Queue queue(context);

  constexpr unsigned gl_texture_2d = 0x0DE1;
  const auto vertices = gl::buffer<int, host_read_only>(context, 11);
  const auto texture = gl::texture<device_write_only>(context, gl_texture_2d, 12, 3);
  const auto screen = gl::renderbuffer(context, 13);
  const gl::ObjectInfo about = gl::object_info(texture);
  CHECK((about.type == gl::ObjectType::texture2d && about.name == 12 &&
         about.target == gl_texture_2d && about.mip_level == 3));
  CHECK(gl::object_info(vertices).name == 11);
  CHECK(gl::object_info(screen).type == gl::ObjectType::renderbuffer);
  CHECK(screen.size() == Extent{4, 2});
  {
    const gl::Acquired held(queue, {vertices, texture});
    queue.fill(vertices, 4, 0, rest, held.event());
    CHECK(queue.to_vector(vertices) == Ints(16, 4));
  }
  gl::release(queue, {vertices}, gl::acquire(queue, {vertices})).wait();
  CHECK(f.recorder.count("clEnqueueReleaseGLObjects") == 2);

  CHECK_ERROR(gl::buffer<int>(context, 0), ClError,
              says("CL_INVALID_GL_OBJECT (-60) for the OpenGL object 0"));
  CHECK_ERROR(gl::acquire(queue, {Buffer<int>(context, 1)}), ClError, says("CL_INVALID_GL_OBJECT"));
  CHECK_ERROR(gl::properties(gl::Binding::egl, nullptr, &display), UsageError, says("current"));
}

TEST_CASE_METHOD(Fixture, "A device without OpenGL sharing says so") {
  if (device.supports(Capability::gl_sharing)) SKIP("the device has OpenGL sharing");
  int handle = 0;
  const Properties sharing = gl::properties(gl::Binding::glx, &handle, &handle);
  CHECK_FALSE(gl::current_device(device.platform(), sharing));
  CHECK_ERROR(Context(device, {.properties = sharing}), UnsupportedError,
              says("cl_khr_gl_sharing"));
  CHECK_ERROR(gl::buffer<int>(context, 1), UnsupportedError, says("cl_khr_gl_sharing"));
}

// Tests of programs, kernels and command buffers.
#include <algorithm>
#include <atomic>
#include <limits>

#include "tests/ocl/fixture.hpp"
#include "tests/support/drivers.hpp"
#include "tests/support/temp_folder.hpp"

using namespace kiln;
using namespace kiln::ocl;
using namespace kiln::test;

namespace {

/// SPIR-V for: kernel void answer(global uint* out) { *out = (specialisation constant 1, or 7); }
constexpr std::uint32_t answer_module[] = {
    0x07230203, 0x00010000, 0x00070000, 0x00000009, 0x00000000, 0x00020011, 0x00000004, 0x00020011,
    0x00000006, 0x0003000e, 0x00000002, 0x00000002, 0x0005000f, 0x00000006, 0x00000001, 0x77736e61,
    0x00007265, 0x00040047, 0x00000002, 0x00000001, 0x00000001, 0x00020013, 0x00000003, 0x00040015,
    0x00000004, 0x00000020, 0x00000000, 0x00040020, 0x00000005, 0x00000005, 0x00000004, 0x00040021,
    0x00000006, 0x00000003, 0x00000005, 0x00040032, 0x00000004, 0x00000002, 0x00000007, 0x00050036,
    0x00000003, 0x00000001, 0x00000000, 0x00000006, 0x00030037, 0x00000005, 0x00000007, 0x000200f8,
    0x00000008, 0x0003003e, 0x00000007, 0x00000002, 0x000100fd, 0x00010038};

int task_result(const Fixture& f, const RawKernel& kernel) {
  const Buffer<int> out = f.buffer_of({-1});
  f.queue.task(kernel.set_args(out));
  return f.queue.to_vector(out)[0];
}

}  // namespace

TEST_CASE_METHOD(Fixture, "A program lists its kernels, and comes back from its binary") {
  const Program program = built();
  CHECK(program.status(device) == BuildStatus::success);
  CHECK(std::ranges::is_permutation(program.kernel_names(),
                                    std::vector<std::string>{"scale", "copy"}));
  CHECK(program.kernels().size() == 2);
  CHECK(program.kernel("scale").name() == "scale");
  CHECK_ERROR(program.kernel("scal"), UsageError, says("no kernel named \"scal\"") && says("copy"));
  CHECK_ERROR(Program::from_source(context, kernels_source).kernel("scale"), UsageError,
              says("Call build first"));

  const Program again = Program::from_binary(context, device, program.binaries().at(0)).build();
  const Buffer<int> x = buffer_of({1, 2});
  Kernel<Buffer<int>, int>(again, "scale")(queue, 2, x, 3);
  CHECK(queue.to_vector(x) == Ints{3, 6});
  CHECK_ERROR(Program::from_binaries(context, {device}, {}), UsageError,
              says("one binary for each"));
  CHECK_ERROR(Program::from_binary(context, device, {}), ClError,
              says("clCreateProgramWithBinary"));
}

TEST_CASE_METHOD(Fixture, "Files, folders and defines reach the compiler as they are") {
  const TempFolder folder;
  const auto first = folder.write(
      "my kernels/é.cl", "\xEF\xBB\xBF#include \"two.h\"\r\ntypedef WORD word; // no line end");
  const auto second = folder.write("my kernels/main.cl", R"(kernel void check(global int* out) {
    *out = TWO == 2 && sizeof(word) == 4 && (word)-1 > 0 && SUM == 7 && 1 -NEGATIVE == 4 &&
           as_uint(THIRD) == 0x3EAAAAAB && sizeof(LEAST) == 4 && LEAST == INT_MIN &&
           MOST == ULONG_MAX && ENDLESS < -FLT_MAX && FLAG;
  })");
  folder.write("headers/two.h", "#define TWO 2\n");
  BuildOptions options;
  options.include_dir(folder.text("headers"))
      .define("WORD", "unsigned int")
      .define("SUM", "(8 / 2 * 1 + 3)")
      .define("NEGATIVE", -3)
      .define("THIRD", 1.0f / 3)
      .define("LEAST", INT32_MIN)
      .define("MOST", UINT64_MAX)
      .define("ENDLESS", -std::numeric_limits<float>::infinity())
      .define("FLAG");
  CHECK(task_result(*this,
                    Program::from_files(context, {first, second}).build(options).kernel("check")) ==
        1);

  const auto bad = folder.write("my kernels/bad.cl", "\nkernel void f() { undeclared = 1; }");
  CHECK_ERROR(Program::from_file(context, bad).build(), BuildError,
              says("bad.cl:2") && says("undeclared"));
  CHECK_ERROR(Program::from_file(context, folder.text("none.cl")), UsageError,
              says("none.cl: No such file"));
  CHECK_ERROR(Program::from_file(context, folder.text()), UsageError, says("Is a directory"));
  CHECK_ERROR(Program::from_file(context, folder.write("wide.cl", {"k\0e\0", 4})), UsageError,
              says("NUL at byte 1"));
  CHECK_ERROR(built(kernels_source, "-no-such-option"), BuildError,
              says(is_mesa(device) ? "Clang invocation" : "-no-such-option"));
  CHECK_ERROR(options.define("A B"), UsageError, says("cannot name a macro"));
  CHECK_ERROR(options.define("A", "\" -w"), UsageError, says("cannot carry"));
  CHECK_ERROR(options.include_dir("a\" -w \""), UsageError, says("cannot carry"));

  folder.write("my headers/three.h", "#define THREE 3\n");
  const Program included = built("#include <three.h>\nkernel void f(global int* x) { *x = THREE; }",
                                 BuildOptions().include_dir(folder.text("my headers")));
  CHECK(task_result(*this, included.kernel("f")) == 3);
}

TEST_CASE_METHOD(Fixture, "Programs compile and link, with or without waiting") {
  if (is_mesa(device))
    SKIP("Mesa 25 cannot link two programs to which it gave different SPIR-V versions");
  const Program library = Program::from_source(context, "int twice(int x) { return 2 * x; }");
  const Program user = Program::from_source(
      context, "#include \"twice.h\"\nkernel void f(global int* x) { *x = twice(21); }");
  user.compile({}, {{"twice.h", Program::from_source(context, "int twice(int);\n")}});
  std::atomic<int> calls = 0;
  Program given;
  const auto done = [&](const Program& program) {
    given = program;
    ++calls;
  };
  library.compile_async(done);
  REQUIRE(eventually([&] { return calls == 1; }));
  CHECK(given.info(build_info::binary_type, device) == BinaryType::compiled_object);
  CHECK(task_result(*this, Program::link({user, library}).kernel("f")) == 42);

  Program::link_async(done, {user, library});
  REQUIRE(eventually([&] { return calls == 2; }));
  CHECK(given.kernel_names() == std::vector<std::string>{"f"});
  Program::from_source(context, "nonsense").build_async(done);
  REQUIRE(eventually([&] { return calls == 3; }));
  CHECK(given.status(device) == BuildStatus::error);
  CHECK_THAT(given.log(), says("nonsense"));
  CHECK_ERROR(Program::link({}), UsageError, says("at least one"));
}

TEST_CASE_METHOD(Fixture, "SPIR-V builds, with a specialisation constant") {
  NEED(spirv);
  const auto module = std::as_bytes(std::span(answer_module));
  CHECK(task_result(*this, Program::from_spirv(context, module).build().kernel("answer")) == 7);
  const Program special = Program::from_spirv(context, module);
  special.specialize(1, 99U);
  CHECK(task_result(*this, special.build().kernel("answer")) == 99);
}

TEST_CASE_METHOD(Fixture, "A built-in kernel runs") {
  CHECK_ERROR(Program::from_built_in_kernels(context, {device}, {"abacus"}), UnsupportedError,
              says("\"abacus\""));
  if (std::ranges::count(device.info(device_info::built_in_kernels), "pocl.add.i8") == 0)
    SKIP("the device lacks pocl.add.i8");
  const Program program = Program::from_built_in_kernels(context, {device}, {"pocl.add.i8"});
  CHECK(program.devices() == std::vector{device});
  try {
    program.build();
  } catch (const BuildError&) {
    SKIP("this PoCL was packaged without the source of its built-in kernels");
  }
  const RawKernel add = program.kernels().at(0);
  const Buffer<int> sum(context, 1);
  queue.launch(add.set_args(buffer_of({0x01020304}), buffer_of({0x10101010}), sum), 4);
  CHECK(queue.to_vector(sum) == Ints{0x11121314});
}

TEST_CASE_METHOD(Fixture, "Arguments stay alive, and errors name the kernel") {
  const Program program = built();
  const RawKernel copy = program.kernel("copy");
  const Buffer<int> to = buffer_of({0, 0});
  CHECK_ERROR(
      queue.launch(copy, 2), ClError,
      says("clEnqueueNDRangeKernel failed with CL_INVALID_KERNEL_ARGS (-52) for the kernel copy"));
  std::atomic<bool> gone = false;
  {
    const Buffer<int> temporary = buffer_of({4, 5});
    temporary.on_destroy([&] { gone = true; });
    copy.set_args(to, temporary);
  }
  CHECK_FALSE(gone);
  queue.launch(copy, 2);
  CHECK(queue.to_vector(to) == Ints{4, 5});
  copy.set_arg(1, to);
  CHECK(eventually([&] { return gone.load(); }));

  CHECK_ERROR(copy.set_args(to), UsageError, says("takes 2 arguments, but got 1"));
  CHECK_ERROR(copy.set_arg(2, to), UsageError, says("index 2"));
  CHECK_ERROR(program.kernel("scale").set_arg(1, 2.0), ClError,
              says("argument 1 of the kernel scale"));
  CHECK_ERROR(queue.launch(copy, NdRange(2).with_group({1, 1})), UsageError, says("dimensions"));
  CHECK_ERROR(queue.launch(RawKernel(), 1), UsageError, says("empty"));
  queue.launch(copy, NdRange(0, 4)).wait();

  if (device.version() < Version{2, 1}) SKIP("clones need OpenCL 2.1");
  const RawKernel scale = program.kernel("scale");
  const RawKernel clone = scale.set_args(to, 2).clone();
  scale.set_arg(1, 100);
  queue.launch(clone, 2);
  CHECK(queue.to_vector(to) == Ints{8, 10});
}

TEST_CASE_METHOD(Fixture, "A typed kernel is checked once, and runs in three dimensions") {
  const RawKernel raw = built(R"(
    typedef uint count;
    kernel void ids(global int* out, constant int2* weights, local int* shared, count base) {
      shared[get_local_id(0)] = weights->x * get_global_id(0) + weights->y * get_global_id(1) + get_global_id(2);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[(get_global_id(2) - 3) * 2 + get_local_id(0)] = base + shared[1 - get_local_id(0)];
    })")
                            .kernel("ids");
  const Parameter weights = raw.parameter(1).value();
  CHECK((weights.name == "weights" && weights.type == "int2*" &&
         weights.space == AddressSpace::constant));
  CHECK(raw.max_group_size(device) >= 2);

  const Kernel<Buffer<int>, Constant<int>, Local<int>, unsigned> ids(raw);
  const Buffer<int> out(context, 4);
  const std::size_t queries = recorder.count("clGetKernelArgInfo");
  ids(queue, NdRange(2, 1, 2).with_group({2}).with_offset({1, 2, 3}), out, buffer_of({100, 10}),
      Local<int>(2), 1000);
  CHECK(queue.to_vector(out) == Ints{1223, 1123, 1224, 1124});
  CHECK(recorder.count("clGetKernelArgInfo") == queries);
  const Buffer<int> large(context, device.info(device_info::max_constant_buffer_size) / 4 + 1);
  CHECK_ERROR(ids.bind(out, large, Local<int>(2), 0), UsageError, says("in constant memory"));

  using In = Constant<int>;
  CHECK_ERROR(Kernel<Buffer<int>>(raw), UsageError,
              says("has 4 parameters, but its C++ type lists 1"));
  CHECK_ERROR((Kernel<Buffer<float>, In, Local<int>, int>(raw)), UsageError,
              says("`int* out`: the C++ type has float"));
  CHECK_ERROR((Kernel<Buffer<int, device_read_only>, In, Local<int>, int>(raw)), UsageError,
              says("may write it"));
  CHECK_ERROR((Kernel<Buffer<int>, Constant<std::array<int, 3>>, Local<int>, int>(raw)), UsageError,
              says("12 bytes"));
  CHECK_ERROR((Kernel<Buffer<int>, In, Buffer<int>, int>(raw)), UsageError,
              says("takes a Local, not a Buffer"));
}

TEST_CASE_METHOD(Fixture, "A kernel knows its sub-groups") {
  NEED(sub_groups);
  const RawKernel kernel = built().kernel("scale");
  const std::size_t size = kernel.max_sub_group_size(device, 32);
  CHECK(kernel.sub_group_count(device, 32) == (32 + size - 1) / size);
  CHECK(kernel.sub_group_count(device, kernel.group_for_sub_groups(device, 1)) == 1);
  CHECK(kernel.required_sub_group_count(device) == 0);
  if (is_pocl(device, 5) || is_pocl(device, 6)) {
    SKIP("PoCL 5 and 6 answer that a kernel can have no sub-groups");
  }
  CHECK(kernel.max_sub_group_count(device) >= 1);
}

TEST_CASE_METHOD(Fixture, "A native kernel runs host code on buffers") {
  NEED(native_kernels);
  const Buffer<int> a = buffer_of({1}), b = buffer_of({2});
  const auto witness = std::make_shared<int>(10);
  queue.native_kernel(
      [witness](std::span<void* const> at) {
        *static_cast<int*>(at[0]) += *witness * *static_cast<int*>(at[1]);
      },
      {a, b});
  CHECK(queue.to_vector(a) == Ints{21});
  CHECK(eventually([&] { return witness.use_count() == 1; }));
}

TEST_CASE_METHOD(Fixture, "A command buffer replays its commands") {
  NEED(command_buffers);
  const Buffer<int> x = buffer_of({1, 1, 1, 1}), y = buffer_of(Ints(4, 0));
  const CommandBuffer commands(queue);
  const Kernel<Buffer<int>, int> scale(built(), "scale");
  const SyncPoint scaled = commands.launch(scale.bind(x, 2), 4);
  const SyncPoint filled = commands.fill(y, 7, 0, rest, {scaled});
  const SyncPoint copied = commands.copy(x, y, 0, 1, 1, {commands.barrier({filled})});
  commands.copy_rect(buffer_of({5}), {}, y, {{1, 1}, 2}, {1, 1}, {copied});
  CHECK_ERROR(commands.copy(x, y, 0, 1), UsageError, says("do not fit"));
  CHECK_FALSE(commands.finalized());
  for (int i = 0; i < 3; ++i) commands.submit(no_event);
  CHECK(queue.to_vector(y) == Ints{7, 8, 7, 5});
  CHECK_ERROR(commands.barrier(), UsageError, says("finalized"));

  queue.finish();
  const CommandBuffer shared = CommandBuffer::retain(queue, commands.native());
  CHECK((shared.finalized() && shared.reference_count() >= 2));
  CHECK(queue.to_vector(x, shared.submit()) == Ints(4, 16));
}

TEST_CASE_METHOD(Fixture, "A command buffer takes images and shared memory") {
  NEED(command_buffers);
  NEED(images);
  const ImageFormat format{ChannelOrder::rgba, ChannelType::signed_int32};
  const Image<> a(context, format, ImageShape::d2(2, 1)), b(context, format, ImageShape::d2(2, 1));
  const Buffer<int> x = buffer_of(counting(8));
  const CommandBuffer commands(queue);
  SyncPoint last = commands.copy_buffer_to_image(x, a);
  last = commands.fill_image(a, {9, 9, 9, 9}, {{1}}, {last});
  last = commands.copy_image(a, b, {}, {}, {last});
  commands.copy_image_to_buffer(b, x, {}, 0, {last});
  CHECK(queue.to_vector(x, commands.submit()) == Ints{0, 1, 2, 3, 9, 9, 9, 9});

  NEED(svm);
  const CommandBuffer more(queue);
  const SvmMemory from(context, 4), to(context, 4);
  if (more.version() < Version{0, 9, 4}) {
    CHECK_ERROR(more.svm_fill(from, 3), UnsupportedError, says("clCommandSVMMemFillKHR"));
    return;
  }
  more.svm_copy(from, to, {more.svm_fill(from, 3)});
  int copied = 0;
  queue.svm_read(to, &copied, more.submit());
  CHECK(copied == 3);
}

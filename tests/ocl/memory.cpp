// Tests of buffers, images, pipes and shared virtual memory.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "tests/ocl/fixture.hpp"

using namespace kiln;
using namespace kiln::ocl;
using namespace kiln::test;

namespace {
constexpr ImageFormat four_ints{ChannelOrder::rgba, ChannelType::signed_int32};
}

TEST_CASE_METHOD(Fixture, "Buffers are read, written, copied, filled and mapped") {
  const Buffer<int> a = buffer_of(counting(6)), b(context, 6, HostMemory::pinned());
  queue.fill(b, -1);
  queue.copy(a, b, 1, 2, 3);
  queue.write(b, Ints{7}, 5);
  queue.migrate({a, b}, MigrateFlags::host);
  CHECK(queue.to_vector(b) == Ints{-1, -1, 1, 2, 3, 7});
  {
    const Mapping<int> part = queue.map(b, 1, 2);
    CHECK(Ints(part.begin(), part.end()) == Ints{-1, 1});
    part[0] = 50;
  }
  Ints two(2);
  queue.read(b, two, 1, {}, Blocking::no).wait();
  CHECK(two == Ints{50, 1});
  Mapping<int> late = queue.map(b, 0, rest, {}, Blocking::no);
  late.event().wait();
  CHECK(late[5] == 7);
  late.unmap().wait();
  CHECK(late.size() == 0);

  queue.fill(b, 0, 6).wait();
  CHECK(queue.map(b, 6).size() == 0);
  CHECK_ERROR(queue.read(b, two, 5), UsageError, says("2 elements from index 5") && says("of 6"));
  CHECK_ERROR(queue.copy(a, b, 0, 1), UsageError, says("do not fit"));
  CHECK_ERROR(queue.read_bytes(b, rest, two.data(), 2), UsageError, says("do not fit"));
  CHECK_ERROR(Buffer<int>(context, 0), UsageError, says("no empty buffer"));
  CHECK_ERROR(Buffer<int>(context, rest / 2), OutOfMemoryError, says("address space"));
  CHECK_THROWS_AS(queue.fill(Buffer<int>(context, std::size_t{1} << 44), 0).wait(),
                  OutOfMemoryError);
}

TEST_CASE_METHOD(Fixture, "Boxes move between buffers and the host") {
  const Buffer<int> cube = buffer_of(counting(4 * 3 * 2)), flat = buffer_of(Ints(6, -1));
  const Rect corner{{1, 1, 0}, 4, 12};
  Ints box(8);
  queue.read_rect(cube, corner, box, {}, {2, 2, 2});
  CHECK(box == Ints{5, 6, 9, 10, 17, 18, 21, 22});
  queue.copy_rect(cube, corner, flat, {{1, 0}, 3}, {2, 2});
  queue.write_rect(flat, {{}, 3}, box, {{3, 0}, 4}, {1, 2});
  CHECK(queue.to_vector(flat) == Ints{10, 5, 6, 22, 9, 10});

  CHECK_ERROR(queue.read_rect(cube, corner, box, {}, {3, 2, 2}), UsageError,
              says("needs 12 host elements"));
  CHECK_ERROR(queue.read_rect(cube, corner, box, {}, {1, 1, 3}), UsageError,
              says("the buffer has 96"));
  CHECK_ERROR(queue.read_rect(cube, {{}, 1}, box, {}, {2, 2}), UsageError, says("pitches"));
  CHECK_ERROR(queue.read_rect(cube, {{0, rest}, 4}, box, {}, {2, 2}), UsageError,
              says("address space"));
  CHECK_ERROR(Extent(2, -1), UsageError, says("negative"));
}

TEST_CASE_METHOD(Fixture, "Sub-buffers nest, and access cannot be shed") {
  const std::size_t step = device.info(device_info::mem_base_addr_align) / 8;
  const Buffer<int> whole = buffer_of(counting(4 * step));
  const auto inner = whole.sub_buffer(step, 2 * step).sub_buffer<host_read_only>(step, 2);
  CHECK(queue.to_vector(inner) == Ints{static_cast<int>(2 * step), static_cast<int>(2 * step + 1)});
  CHECK(inner.info(memory_info::associated_memobject) == whole);
  CHECK_ERROR(whole.sub_buffer(step, 4 * step), UsageError, says("do not fit"));
  CHECK_ERROR(Buffer<int>::retain(inner.native()), UsageError,
              says("is host_read_only, so its type cannot be read_write"));
  CHECK(Buffer<int, host_no_access>::retain(inner.native()).size() == 2);
  CHECK_ERROR(RawBuffer(context, 4, device_read_only | device_write_only), UsageError,
              says("at most one"));
}

TEST_CASE_METHOD(Fixture, "A buffer lives in host memory, and says when it is gone") {
  Ints host = counting(4);
  std::atomic<bool> gone = false;
  {
    const Buffer<int> buffer(context, host.size(), HostMemory::use(host.data()));
    buffer.on_destroy([&] { gone = true; });
    queue.fill(buffer, 2);
    CHECK(queue.map(buffer).data() == host.data());
    queue.finish();
    CHECK((host == Ints(4, 2) && !gone));
  }
  CHECK(eventually([&] { return gone.load(); }));
  if (device.version() < Version{3, 0}) return;
  recorder.fail("clCreateBufferWithProperties", -64);
  CHECK_ERROR(Buffer<int>(context, 4, {}, {{0x7FFF, 1}}), ClError, says("CL_INVALID_PROPERTY"));
}

TEST_CASE_METHOD(Fixture, "Images of every shape take every transfer") {
  NEED(images);
  const ImageShape shape =
      GENERATE(ImageShape::d1(12), ImageShape::d2(4, 3), ImageShape::d3(2, 3, 2),
               ImageShape::d1_array(4, 3), ImageShape::d2_array(2, 2, 3));
  CAPTURE(shape.type);
  CHECK(std::ranges::count(image_formats(context, shape.type), four_ints) >= 1);
  const Ints pixels = counting(48);
  const Image<> a(context, four_ints, shape, pixels), b(context, four_ints, shape);
  CHECK((a.size() == shape.size && a.type() == shape.type && a.format() == four_ints &&
         a.pixel_size() == 16));
  const auto content = [&](const Image<>& image) {
    Ints all(48);
    queue.read_image(image, all);
    return all;
  };
  queue.copy_image(a, b);
  CHECK(content(b) == pixels);

  const Region last{{shape.size[0] - 1, shape.size[1] - 1, shape.size[2] - 1}};
  Ints expected = pixels;
  queue.fill_image(b, {-1, 2.4, 1e12, 4}, last);
  std::ranges::copy(Ints{-1, 2, INT32_MAX, 4}, expected.end() - 4);
  queue.write_image(b, Ints{9, 8, 7, 6}, {{}, {1}});
  std::ranges::copy(Ints{9, 8, 7, 6}, expected.begin());
  CHECK(content(b) == expected);

  if (shape.type == MemoryType::image1d_array && device.platform().name() == "NVIDIA CUDA") {
    SKIP("NVIDIA's driver refuses to copy a 1D array to a buffer");
  }
  const Buffer<int> linear(context, 48);
  queue.copy_image_to_buffer(b, linear);
  CHECK(queue.to_vector(linear) == expected);
  queue.copy_buffer_to_image(linear, a);
  const Mapping<std::byte> mapped = queue.map_image(a);
  CHECK(std::memcmp(mapped.end() - 16, &expected[44], 16) == 0);

  Ints short_of_one(47);
  CHECK_ERROR(queue.read_image(b, short_of_one), UsageError, says("needs 192 host bytes"));
  CHECK_ERROR(Image<>(context, four_ints, shape, short_of_one), UsageError,
              says("starts from 192 bytes"));
  CHECK_ERROR(queue.fill_image(b, {}, {{13}}), UsageError, says("does not fit in an image"));
  CHECK_ERROR(queue.copy_image_to_buffer(b, linear, {}, 16), UsageError, says("do not fit"));
}

TEST_CASE_METHOD(Fixture, "Images take pitches, and live in buffers") {
  NEED(images);
  for (const ImageShape& shape : {ImageShape::d2(1, 2), ImageShape::d1_array(1, 2)}) {
    Ints spread(12, -1);
    queue.read_image(Image<>(context, four_ints, shape, counting(8)), spread, {}, {.row = 32});
    CHECK(spread == Ints{0, 1, 2, 3, -1, -1, -1, -1, 4, 5, 6, 7});
  }
  Ints row(8);
  queue.read_image(Image<>(context, four_ints, ImageShape::d1_over(buffer_of(counting(8)), 2)),
                   row);
  CHECK(row == counting(8));
  CHECK_ERROR(Image<>(context, four_ints, ImageShape::d2(0, 1)), UsageError,
              says("no empty image"));
}

TEST_CASE_METHOD(Fixture, "A kernel samples an image that is no longer named") {
  NEED(images);
  using Picture = Image<device_read_only>;
  const Kernel<Picture, Sampler, Buffer<float>> between(built(R"(
    kernel void between(read_only image2d_t image, sampler_t sampler, global float* out) {
      *out = read_imagef(image, sampler, (float2)(1.0f, 0.5f)).x;
    })"),
                                                        "between");
  const Buffer<float> out(context, 1);
  const RawKernel& bound =
      between.bind(Picture(context, {ChannelOrder::rgba, ChannelType::float32},
                           ImageShape::d2(2, 1), std::array<float, 8>{2, 0, 0, 0, 4}),
                   Sampler(context, {.filter = Filter::linear}), out);
  queue.task(bound);
  CHECK(queue.to_vector(out)[0] == Approx(3));
  CHECK(Sampler(context, {true, Addressing::repeat}).info(sampler_info::addressing_mode) ==
        Addressing::repeat);
  CHECK_ERROR(Sampler(context, {false, Addressing::repeat}), UsageError, says("normalized"));
  CHECK_ERROR((Kernel<Image<device_write_only>, Sampler, Buffer<float>>(bound)), UsageError,
              says("the kernel reads it"));
}

TEST_CASE_METHOD(Fixture, "A pipe carries packets between kernels") {
  NEED(pipes);
  const Program program = built(R"(
    kernel void produce(write_only pipe int out) { for (int i = 0; i < 4; ++i) write_pipe(out, &i); }
    kernel void consume(read_only pipe int in, global int* x) { for (int i = 0; i < 4; ++i) read_pipe(in, x + i); }
  )",
                                BuildOptions().standard({2, 0}));
  const Pipe<int> pipe(context, 16);
  CHECK((pipe.info(pipe_info::packet_size) == 4 && pipe.info(pipe_info::max_packets) == 16));
  const Buffer<int> x(context, 4);
  Kernel<Pipe<int>>(program, "produce")(queue, 1, pipe);
  Kernel<Pipe<int>, Buffer<int>>(program, "consume")(queue, 1, pipe, x);
  CHECK(queue.to_vector(x) == counting(4));
}

TEST_CASE_METHOD(Fixture, "Shared virtual memory takes commands, and outlives them") {
  NEED(svm);
  SvmMemory a(context, 16);
  const SvmMemory b(context, 16);
  queue.svm_write(a, counting(4).data());
  queue.svm_fill(b, 5);
  queue.svm_copy(a.slice(8, 8), b.slice(0, 8));
  Mapping<int>(queue.svm_map(b))[3] = 6;
  if (device.version() >= Version{2, 1}) queue.svm_migrate({a, b});
  Kernel<SvmMemory, int>(built(), "scale")(queue, 4, b, 2);
  Ints result(4);
  queue.svm_read(b, result.data());
  CHECK(result == Ints{4, 6, 10, 12});

  CHECK_ERROR(a.slice(12, 8), UsageError, says("do not fit"));
  CHECK_ERROR(queue.svm_copy(a, b.slice(0, 4)), UsageError, says("16 bytes cannot be copied to 4"));
  CHECK_ERROR(queue.svm_free(SvmMemory(a)), UsageError, says("still holds"));
  queue.svm_free(std::move(a)).wait();
  CHECK(recorder.count("clSVMFree") == 0);

  const Event filled = queue.svm_fill(SvmMemory(context, 1 << 22), 1);
  CHECK((filled.done() && recorder.count("clSVMFree") == 1));
}

TEST_CASE_METHOD(Fixture, "Shared virtual memory is freed only after a wait that succeeds") {
  NEED(svm);
  recorder.fail("clFinish");
  const Event filled = queue.svm_fill(SvmMemory(context, 1 << 22), 1);
  CHECK(recorder.failed_call() == "clFinish");
  CHECK((filled.done() && recorder.count("clSVMFree") == 1));

  SvmMemory block(context, 16);
  void* const address = block.native();
  queue.svm_fill(block, 1);
  recorder.fail("clFinish", Recorder::out_of_resources, Recorder::always);
  block = {};
  recorder.stop_failing();
  REQUIRE(recorder.count("clSVMFree") == 1);
  queue.finish();
  (void)SvmMemory::adopt(context, address, 16);
}

TEST_CASE_METHOD(Fixture, "A kernel follows pointers through fine-grain memory") {
  NEED(fine_grain_svm);
  const SvmMemory link(context, sizeof(int*), SvmKind::fine_grain),
      leaf(context, sizeof(int), SvmKind::fine_grain);
  int* const target = static_cast<int*>(leaf.native());
  *static_cast<int**>(link.native()) = target;
  const RawKernel follow =
      built("kernel void follow(global size_t* link) { *(global int*)*link = 42; }")
          .kernel("follow");
  follow.set_args(link).set_indirect_svm({leaf});
  queue.task(follow).wait();
  CHECK(*target == 42);

  NEED(system_svm);
  int on_the_stack = 0;
  *static_cast<int**>(link.native()) = &on_the_stack;
  follow.set_system_svm(true);
  queue.task(follow).wait();
  CHECK(on_the_stack == 42);
}

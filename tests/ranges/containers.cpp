// Tests of Mirror and SvmVector, and of the wrapper's objects in the rest of Kiln.
#include <kiln/kiln.hpp>

#include "tests/ocl/fixture.hpp"

using namespace kiln;
using kiln::test::counting;
using kiln::test::Ints;

TEST_CASE("A Mirror's two sides meet only in read and write") {
  Mirror m(counting(5));
  const auto host = [&] { return Ints(m.begin(), m.end()); };
  m[0] = 100;
  CHECK(sum(m) == 10);
  m.write();
  m += m;
  CHECK(host() == Ints{100, 1, 2, 3, 4});
  m.read(1, 2);
  CHECK(host() == Ints{100, 2, 4, 3, 4});
  m.write(4, 1);
  m.read();
  CHECK(host() == Ints{200, 2, 4, 6, 4});

  Mirror<int> other(5, 1);
  CHECK(other.view().to_vector() == Ints(5, 1));
  other = m;
  Module::from_source(test::kernels_source).kernel("scale")(Grid{2}, other.slice(1, 2), 10);
  m = std::move(other);
  m.read();
  CHECK(host() == Ints{200, 20, 40, 6, 4});
  CHECK_ERROR(m.read(4, 2), UsageError, says("5"));

  Mirror<int> none;
  none.read();
  CHECK((none.empty() && none.begin() == none.end()));
  CHECK(Mirror<bool>(std::vector<bool>{false, true})[1]);
  CHECK(Mirror<int>{7, 8}[1] == 8);
}

TEST_CASE("An SvmVector passes between host and device by itself") {
  const ocl::Device device = default_device();
  NEED(svm);
  SvmVector<int> v;
  CHECK(sum(v) == 0);
  for (int i = 0; i < 1000; ++i) v.push_back(i);
  v.push_back(v[1]);
  v.pop_back();
  CHECK(v.to_vector() == counting(1000));
  const int* const address = v.data();

  const View<int> tail = v.slice(998, 2);
  v += v;
  CHECK(v.back() == 1998);
  v[998] = 1;
  CHECK(sum(tail) == 1999);
  v[999] = 2;
  CHECK(tail.map()[1] == 2);
  CHECK(transform(Buffer<int>{3, 999}, [&](auto i) { return v[i]; }).to_vector() == Ints{6, 2});

  v.resize(3);
  v[0] = 5;
  Module::from_source(test::kernels_source).kernel("scale")(Grid{3}, v, 10);
  CHECK(v.to_vector() == Ints{50, 20, 40});

  v[1] = 1;
  const Executor& executor = v.executor();
  const auto program = ocl::Program::from_source(executor.context(), test::kernels_source).build();
  ocl::Kernel<ocl::SvmMemory, int>(program, "scale")(executor.queue(), 3, v.memory(), 2);
  CHECK(v.to_vector() == Ints{100, 2, 80});
  CHECK((v.data() == address && v.memory().native() == address));

  const View<int> survivor = v.view();
  v[2] = 3;
  v = SvmVector<int>{7, 8};
  CHECK(survivor.to_vector() == Ints{100, 2, 3});
  CHECK(v.to_vector() == Ints{7, 8});
  v.clear();
  CHECK_ERROR(v.pop_back(), UsageError, says("empty"));
  CHECK_THROWS_AS(v.reserve(std::size_t{1} << 50), OutOfMemoryError);
}

TEST_CASE("An SvmVector frees its memory, and needs a device that has some") {
  const ocl::Device device = default_device();
  {
    const test::Watched watched({.opencl_1_2 = true});
    CHECK_ERROR(SvmVector<int>(Executor(device), 4), UnsupportedError, says("lacks svm"));
  }
  NEED(svm);
  const test::Watched watched({});
  SvmVector<int> v(Executor(device), 4, 1);
  v.resize(100, 2);
  CHECK(v[3] + v[4] == 3);
}

#!/usr/bin/env bash
# Shows that each rule of layers.sh fires, on a small made-up tree that otherwise keeps to them.
set -eu
check=$(cd "$(dirname "$0")" && pwd)/layers.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
failed=0

mkdir -p clean/{codegen,runtime/{ocl,exec},include/kiln/{ocl,exec}} \
  clean/{.,include/kiln}/{core,dsl,engine,ranges,algorithms,kernels,distributed}
cat >clean/algorithms/sort.cpp <<'END'
#include "engine/call.hpp"
#define KILN_SORTED 1
namespace kiln::detail {
namespace {
int own_helper() { return 0; }
}
template <class T, class U = Call>
struct [[nodiscard]] Sorter {};
template <class T>
concept Sortable = true;
using Keys = int;
inline constexpr int most_keys = 4;
void run_sort(const Call& call) { submit(call); }  // On NVIDIA, a comment may say __asm__.
void sort() {}
}
END
cat >clean/engine/call.hpp <<'END'
namespace kiln::detail {
struct Call {
  void finish();
};
inline void submit(const Call& call) {
  // A comment may name run_sort(), and so may advice.
  fail("Call kiln::sort(), or run_sort().");
  std::sort();
  call.run_sort();
  const int most_keys = own_helper();
  use(most_keys, ocl::Buffer());
}
}
END
echo 'namespace kiln::ocl { class Buffer {}; }' >clean/include/kiln/ocl/buffer.hpp
echo 'namespace kiln { class Buffer {}; }' >clean/include/kiln/ranges/buffer.hpp
mkdir clean/engine/primitives
echo '__asm__("" KILN_PTX);' >clean/engine/primitives/warp.cl
"$check" clean

# refused TEXT: the tree is refused, with that text.
refused() {
  local output
  if output=$("$check" tree) || [[ $output != *"$1"* ]]; then
    printf 'FAILED: expected "%s", but got:\n%s\n' "$1" "$output"
    failed=1
  fi
}

# expect TEXT FILE CONTENT: with that file added, the tree is refused with that text.
expect() {
  rm -rf tree && cp -r clean tree
  echo "$3" >"tree/$2"
  refused "$1"
}

cp -r clean tree && rmdir tree/include/kiln/exec
refused 'include/kiln/exec of the exec layer is missing'

expect 'core layer must not include' include/kiln/core/a.hpp '#include <kiln/dsl/value.hpp>'
expect 'dsl layer must not include' dsl/a.cpp '#include "../codegen/target.hpp"'
expect 'codegen layer must not include' codegen/a.cpp '#include <kiln/ocl.hpp>'
expect 'ocl layer must not include' runtime/ocl/a.cpp '#include "runtime/exec/pool.hpp"'
expect 'exec layer must not include' runtime/exec/a.cpp '#include "dsl/ir.hpp"'
expect 'engine layer must not include' engine/a.cpp '#include <embedded/ranges/tiles.hpp>'
expect 'ranges layer must not include' ranges/a.cpp '#include <kiln/kernels/launch.hpp>'
expect 'algorithms layer must not include' algorithms/a.cpp '#include "kernels/module/call.hpp"'
expect 'kernels layer must not include' kernels/a.cpp '#include <kiln/algorithms/sort.hpp>'
expect 'or mention a path' engine/a.cl '// See algorithms/sort/gpu.cl.'

expect 'a.hpp:1: run_sort, of algorithms' ranges/a.hpp 'void run_sort(const Call& call);'
expect 'sort, of algorithms' kernels/a.cpp 'void f() { kiln::sort(); }'
expect 'Sorter, of algorithms' engine/a.hpp 'template <class T, class U> struct Sorter;'
expect 'Sortable, of algorithms' engine/a.hpp 'template <Sortable T> void f(T x);'
expect 'Keys, of algorithms' engine/a.cpp 'void f(const detail::Keys& keys) {}'
expect 'most_keys, of algorithms' engine/a.cpp 'int f() { return most_keys + 1; }'
expect 'KILN_SORTED, of algorithms' engine/a.cpp '#if KILN_SORTED'
expect 'Buffer, of ranges' engine/a.cpp 'namespace kiln { void f(Buffer& b) {} }'
expect 'ocl::Buffer, of ocl' dsl/a.hpp 'namespace kiln::ocl { class Buffer; }'
expect 'defines a member of Call, of engine' ranges/a.cpp 'void Call::finish() {}'

expect 'the whole library' distributed/a.cpp '#include <kiln/kiln.hpp>'
expect 'must not know the OpenCL API' codegen/a.cpp '#include <CL/cl.h>'
expect 'must reach OpenCL through' engine/a.cpp 'void f() { clFinish(queue); }'
expect 'keep to the public API' distributed/a.cpp '#include "engine/call.hpp"'
expect 'must not include a private one' include/kiln/ranges/a.hpp '#include "engine/call.hpp"'
expect 'no private dependency' include/kiln/ranges/a.hpp '#include <range/v3/view/zip.hpp>'
expect 'must stay light' include/kiln/a.hpp '#include <unordered_map>'
expect 'leave assembly' algorithms/gpu.cl '__asm__ volatile("bar.warp.sync 0;");'
expect 'test the group form' kernels/launch.cl '#if KILN_PTX'
expect 'test the group form' algorithms/a.cpp 'bool f() { return device.group_form == ptx; }'
expect 'name a driver' ranges/a.cpp 'bool f() { return device.driver == Driver::pocl; }'

((failed)) || echo "Each rule fires."
exit $failed

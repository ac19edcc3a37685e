// Asks the thread library for the sizes of stacks.
#include "runtime/exec/stacks.hpp"

#include <pthread.h>

namespace kiln::detail {
namespace {

std::size_t take_stack_size(pthread_attr_t& attributes) {
  std::size_t bytes = 0;
  ::pthread_attr_getstacksize(&attributes, &bytes);
  ::pthread_attr_destroy(&attributes);
  return bytes;
}

}  // namespace

std::size_t default_stack_bytes() {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  return take_stack_size(attributes);
}

std::size_t own_stack_bytes() {
  thread_local const std::size_t bytes = [] {
    pthread_attr_t attributes;
    return ::pthread_getattr_np(::pthread_self(), &attributes) == 0 ? take_stack_size(attributes)
                                                                    : default_stack_bytes();
  }();
  return bytes;
}

}  // namespace kiln::detail

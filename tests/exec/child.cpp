// A whole program for processes.cpp to run. Its first argument says what it does.
#ifdef _WIN32
#define NOMINMAX 1
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <cstdio>
#include <optional>
#include <string_view>
#include <thread>

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/core/error.hpp>

namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

// Made before the driver is loaded, and so destroyed after the driver's own statics.
std::optional<kiln::Executor> global_executor;
std::optional<kiln::Buffer<Word>> global_buffer;

struct LastWords {
  ~LastWords() {
    if (global_buffer) std::printf("at exit: %u\n", global_buffer->get(0));
  }
} last_words;

void leave_work_queued() {
  global_executor.emplace(kiln::default_device());
  kiln::Buffer<Word>& x = global_buffer.emplace(*global_executor, Words(1 << 18));
  for (int i = 0; i < 100; ++i) x += 1U;
  static kiln::Buffer<Word> y(1 << 18);
  kiln::async::copy(Words(1 << 18), y);
}

void compute() {
  kiln::Buffer<Word> x{1U, 2U};
  x += 1U;
  const auto stats = x.executor().stats();
  std::printf("result %u, builds %zu, disk hits %zu\n", x.get(1), stats.builds, stats.disk_hits);
}

#ifdef _WIN32

void use_library(const char* path) {
  for (int round = 0; round < 2; ++round) {
    const HMODULE library = LoadLibraryA(path);
    if (library == nullptr) throw std::runtime_error("the library does not load");
    void* const count_up = reinterpret_cast<void*>(GetProcAddress(library, "count_up"));
    std::printf("library: %u\n", reinterpret_cast<Word (*)()>(count_up)());
    FreeLibrary(library);
  }
}

#else

void use_library(const char* path) {
  for (int round = 0; round < 2; ++round) {
    void* const library = dlopen(path, RTLD_NOW);
    if (library == nullptr) throw std::runtime_error(dlerror());
    std::printf("library: %u\n", reinterpret_cast<Word (*)()>(dlsym(library, "count_up"))());
    dlclose(library);
  }
}

void queue_fills() {
  kiln::Buffer<Word> x(64);
  const auto peak_after = [&](Word fills) {
    for (Word i = 1; i <= fills; ++i) x = i;
    if (x.get(63) != fills) throw std::runtime_error("a fill was lost");
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long before = peak_after(10000);
  std::printf("%ld KiB\n", peak_after(100000) - before);
}

void fork_and_exit() {
  leave_work_queued();
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    // Only the parent may read the buffer.
    new (&global_buffer) std::optional<kiln::Buffer<Word>>();
    std::exit(7);
  }
  int status = 0;
  waitpid(child, &status, 0);
  std::printf("child: %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
}

#endif

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view task = argc > 1 ? argv[1] : "";
  if (task == "compute") compute();
  if (task == "devices") std::printf("%zu devices\n", kiln::devices().size());
#ifndef _WIN32
  if (task == "fills") queue_fills();
  if (task == "fork") fork_and_exit();
#endif
  if (task == "library") use_library(argv[2]);
  if (task == "return") leave_work_queued();
  if (task == "exit-on-thread") {
    std::thread([] {
      leave_work_queued();
      std::exit(0);
    }).join();
  }
} catch (const std::exception& error) {
  std::printf("error: %s\n", error.what());
  return 3;
}

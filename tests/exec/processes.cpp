// What only a whole process shows: its start, its exit, and a cache that it shares with others.
#include <fmt/core.h>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/wait.h>
#endif

#include <cstdio>
#include <list>
#include <set>

#include "tests/exec/support.hpp"
#include "tests/support/drivers.hpp"
#include "tests/support/loader_setting.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

std::string beside_this_program(const char* file) {
  namespace os = detail::os;
#ifdef _WIN32
  os::Path program = os::path_from(os::library_of(reinterpret_cast<void*>(beside_this_program)));
#else
  os::Path program = std::filesystem::read_symlink("/proc/self/exe");
#endif
  return os::text_of(program.replace_filename(file));
}

#ifdef _WIN32
#define NEED_POSIX() SKIP("this needs fork, ulimit or the settings of a POSIX loader")
#else
#define NEED_POSIX()
#endif

/// A run of child.cpp, or with the arguments of a `ulimit`, of limited_child.cpp. It starts at
/// once.
class Child {
 public:
  explicit Child(const std::string& task, const std::string& limit = "") {
    restore_driver_list();
    const std::string program =
        beside_this_program(limit.empty() ? "exec_child" : "exec_limited_child");
    const std::string command =
        fmt::format(R"("{}" {} "{}")", program, task, beside_this_program("exec_library.module"));
#ifdef _WIN32
    pipe_ = _popen(fmt::format("\"{}\"", command).c_str(), "r");
#else
    const std::string limiting = limit.empty() ? "" : fmt::format("ulimit {} && ", limit);
    pipe_ = popen(fmt::format("{}exec {}", limiting, command).c_str(), "re");
#endif
  }
  Child(const Child&) = delete;
  ~Child() {
    if (pipe_ != nullptr) pclose(pipe_);
  }

  /// Waits for what it prints, and adds its wait status unless that is zero.
  std::string output() {
    std::string text;
    for (int c = 0; (c = std::fgetc(pipe_)) != EOF;) text += static_cast<char>(c);
    const int status = pclose(std::exchange(pipe_, nullptr));
#ifdef _WIN32
    return status == 0 ? text : fmt::format("{}status {}", text, status);
#else
    if (WIFSIGNALED(status)) return fmt::format("{}signal {}", text, WTERMSIG(status));
    return status == 0 ? text : fmt::format("{}status {}", text, WEXITSTATUS(status));
#endif
  }

 private:
  std::FILE* pipe_;
};

TEST_CASE("of eight processes that fill one cache, one builds, and the next builds nothing") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.path());
  std::list<Child> children;
  for (int i = 0; i < 8; ++i) children.emplace_back("compute");
  std::multiset<std::string> outputs;
  for (Child& child : children) outputs.insert(child.output());
  CAPTURE(outputs);
  CHECK(outputs.count("result 3, builds 1, disk hits 0\n") == 1);
  CHECK(outputs.count("result 3, builds 0, disk hits 1\n") == 7);
  CHECK(Child("compute").output() == "result 3, builds 0, disk hits 1\n");
  CHECK(std::distance(std::filesystem::directory_iterator(temp.path()), {}) == 1);
}

TEST_CASE("a process exits cleanly with global buffers and queued work") {
  const char* const task = GENERATE("return", "exit-on-thread");
  CAPTURE(task);
  CHECK(Child(task).output() == "at exit: 100\n");
}

TEST_CASE("a process exits cleanly while PoCL is still compiling") {
  NEED_POSIX();
  if (detail::traits_of(default_executor()).driver != detail::DeviceTraits::Driver::pocl) {
    SKIP("the device is not PoCL");
  }
  const TempFolder temp;
  const Setting setting("POCL_CACHE_DIR", temp.path());
  CHECK(Child("return").output() == "at exit: 100\n");
}

TEST_CASE("a forked child exits without waiting for its parent's work") {
  NEED_POSIX();
#ifdef __SANITIZE_ADDRESS__
  SKIP("AddressSanitizer's own locks do not survive a fork beside running threads");
#endif
  if (detail::traits_of(default_executor()).driver == detail::DeviceTraits::Driver::intel_cpu) {
    SKIP("Intel's CPU runtime itself waits for that work when the child exits");
  }
  CHECK(Child("fork").output() == "child: 7\nat exit: 100\n");
}

TEST_CASE("a shared library can be closed with a global buffer and queued work") {
  if (is_mesa(default_device())) SKIP("Mesa starts no work while a library is being loaded");
#ifdef KILN_TEST_DLL
  // Kiln pins the library that holds it. One that only uses Kiln's DLL starts afresh.
  const std::string second = "0";
#else
  const std::string second = "100";
#endif
  CHECK(Child("library").output() == "library: 0\nlibrary: " + second + "\n");
}

TEST_CASE("a hundred thousand queued fills use flat host memory") {
  NEED_POSIX();
  // AddressSanitizer holds on to freed memory unless it is told not to.
  const Setting setting("ASAN_OPTIONS", "quarantine_size_mb=1:use_sigaltstack=0");
  const std::string output = Child("fills").output();
  REQUIRE(output.ends_with(" KiB\n"));
  CHECK(std::stol(output) < 8192);
}

TEST_CASE("running out of the process's memory is an error, and the program goes on", "[drivers]") {
  NEED_POSIX();
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  SKIP("a sanitizer cannot start under a limit on the address space");
#endif
  if (detail::traits_of(default_executor()).gpu) SKIP("the device's memory is not the process's");
  // On many cores, the threads' own heaps would use up the limit.
  const Setting heaps("MALLOC_ARENA_MAX", "2"), threads("POCL_MAX_PTHREAD_COUNT", "2");
  const std::string output = Child("memory", "-v 2000000").output();
  CAPTURE(output);
  const std::string lack = ": error: " + default_executor().device().name() + " is out of memory";
  for (const char* attempt : {"large buffers", "small buffers", "scratch"}) {
    CHECK_THAT(output, says(attempt + lack));
  }
  CHECK_THAT(output, says("first build" + lack) || says("first build: right"));
  CHECK_THAT(output, says("transfer: right\nhost memory: right\nafterwards: right\n"));
  CHECK_THAT(output, says("shared memory: error") && says("images: error"));
  CHECK(output.ends_with("at last: right\n"));
}

TEST_CASE("private memory either fits the stack or is refused", "[drivers]") {
  NEED_POSIX();
  using Driver = detail::DeviceTraits::Driver;
  const detail::DeviceTraits& device = detail::traits_of(default_executor());
  const std::string kibibytes = GENERATE("8192", "512", "unlimited");
  if (device.gpu && kibibytes != "8192") return;
#ifndef _WIN32
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  if (limit.rlim_max != RLIM_INFINITY && kibibytes != "512") SKIP("the stack has a hard limit");
#endif
  const std::string output = Child("stack", "-s " + kibibytes).output();
  CAPTURE(kibibytes, output);
  CHECK((output.starts_with("given group: right\n") ||
         (device.gpu && output.starts_with("given group: error: A group of 512"))));
  CHECK(output.ends_with("small group: right\nchosen group: right\ntransform: right\n"));
  if (device.group_stack_bytes != 0) {
    CHECK_THAT(output, says("barrier: error") && says("group of 512") && says("ulimit -s"));
  } else {
    CHECK_THAT(output, says("barrier: right") || says("barrier: error: A group of 512"));
  }
  if (device.driver == Driver::intel_cpu)
    CHECK(Child("module", "-s " + kibibytes).output() == "module: right\n");
}

TEST_CASE("without any driver, a program starts and is told what to install") {
  NEED_POSIX();
  const TempFolder empty;
  const Setting vendors("OCL_ICD_VENDORS", empty.path());
  const Setting files("OCL_ICD_FILENAMES", "");
  CHECK(Child("devices").output() == "0 devices\n");
  CHECK_THAT(Child("compute").output(), says("found none") && says("PoCL") && says("status 3"));

  // An empty file in the loader's place stands in for a machine without one.
  empty.write("libOpenCL.so.1", "");
  const Setting path("LD_LIBRARY_PATH", empty.path());
  CHECK(Child("devices").output() == "0 devices\n");
  CHECK_THAT(Child("compute").output(), says("found none") && says("libOpenCL.so.1"));
}

TEST_CASE("a bad KILN_DEVICE is an error that a program can catch") {
  const Setting setting("KILN_DEVICE", "abacus");
  CHECK_THAT(Child("compute").output(), says("matches no device") && says("status 3"));
}

}  // namespace
}  // namespace kiln::test

// Linux, Android and macOS.
#include "core/system.hpp"

#ifndef _WIN32

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace kiln::detail::os {
namespace {

#if defined(__APPLE__)
constexpr const char* loader_name = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#elif defined(__ANDROID__)
constexpr const char* loader_name = "libOpenCL.so";
#else
constexpr const char* loader_name = "libOpenCL.so.1";
#endif

constexpr mode_t private_mode = S_IRUSR | S_IWUSR;

File open_file(const Path& path, int flags, mode_t permissions, const char* mode) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, permissions);
  if (descriptor < 0) return nullptr;
  File file(::fdopen(descriptor, mode));
  if (!file) ::close(descriptor);
  return file;
}

std::size_t take_stack_size(pthread_attr_t& attributes) {
  std::size_t bytes = 0;
  ::pthread_attr_getstacksize(&attributes, &bytes);
  ::pthread_attr_destroy(&attributes);
  return bytes;
}

bool has_limit(int resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

#ifdef __APPLE__

bool is_main_thread() { return ::pthread_main_np() != 0; }
std::size_t ask_own_stack() { return ::pthread_get_stacksize_np(::pthread_self()); }

#else

bool is_main_thread() { return ::gettid() == ::getpid(); }

std::size_t ask_own_stack() {
  pthread_attr_t attributes;
  return ::pthread_getattr_np(::pthread_self(), &attributes) == 0 ? take_stack_size(attributes)
                                                                  : default_stack_bytes();
}

#endif

constinit std::atomic<void (*)(bool)> at_exit = nullptr;

// A driver may have statics that are made on first use, and so destroyed before any atexit handler
// of ours runs. Only the main thread's thread-locals go earlier. Having one also keeps a shared
// library from being unloaded.
struct ExitGuard {
  ~ExitGuard() {
    if (const auto finish = at_exit.load(); finish != nullptr && is_main_thread()) finish(true);
  }
};

void guard_this_thread() { [[maybe_unused]] thread_local const ExitGuard guard; }

[[maybe_unused]] const bool guarded_at_load = (guard_this_thread(), true);

}  // namespace

Path path_from(std::string_view text) { return text; }
std::string text_of(const Path& path) { return path.native(); }

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path cache_home() {
  // The XDG specification says to ignore a relative path.
  if (Path base = environment("XDG_CACHE_HOME"); base.is_absolute()) return base;
  if (const Path home = environment("HOME"); home.is_absolute()) return home / ".cache";
  return {};
}

File open_to_read(const Path& path) { return open_file(path, O_RDONLY, 0, "rb"); }

File open_to_write(const Path& path) {
  return open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0666, "wb");
}

File create_private_file(const Path& path) {
  return open_file(path, O_WRONLY | O_CREAT | O_EXCL, private_mode, "wb");
}

std::optional<std::string> read_own_file(const Path& path, std::uint64_t limit) {
  // Without O_NONBLOCK, a pipe in the file's place would hang the call.
  const File file = open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0, "rb");
  struct stat status {};
  if (!file || ::fstat(::fileno(file.get()), &status) != 0) return std::nullopt;
  const bool ours = status.st_uid == ::geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!ours || !S_ISREG(status.st_mode) || static_cast<std::uint64_t>(status.st_size) > limit) {
    return std::nullopt;
  }
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) return std::nullopt;
  ::futimens(::fileno(file.get()), nullptr);
  return bytes;
}

void make_private_folder(const Path& folder) { ::mkdir(folder.c_str(), S_IRWXU); }

std::error_code check_writable(const Path& folder) {
  return {::access(folder.c_str(), W_OK | X_OK) == 0 ? 0 : errno, std::generic_category()};
}

std::optional<Held> try_lock(const Path& path) {
  File file = open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, private_mode, "r+b");
  if (!file) return Held();
  if (::flock(::fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return std::nullopt;
  }
  return Held(file.release(), [path](std::FILE* locked) {
    ::unlink(path.c_str());
    // Closing would not free it while a forked child has the descriptor.
    ::flock(::fileno(locked), LOCK_UN);
    std::fclose(locked);
  });
}

std::optional<Alias> alias_of(const Path& folder) {
  File open = open_file(folder, O_RDONLY | O_DIRECTORY, 0, "rb");
  if (!open) return std::nullopt;
  std::string name = "/proc/self/fd/" + std::to_string(::fileno(open.get()));
  if (::access(name.c_str(), F_OK) != 0) return std::nullopt;
  return Alias{std::move(name), std::move(open)};
}

// The process comes first, or a preloaded layer such as Oclgrind would be bypassed.
OpenClLibrary::OpenClLibrary() : handle(RTLD_DEFAULT) {
  if (find("clGetPlatformIDs") != nullptr) return;
  handle = ::dlopen(loader_name, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) problem = ::dlerror();
}

void* OpenClLibrary::find(const char* function) const { return ::dlsym(handle, function); }

std::string library_of(const void* function) {
  Dl_info where{};
  return ::dladdr(function, &where) != 0 ? where.dli_fname : "";
}

std::uint32_t process_id() { return static_cast<std::uint32_t>(::getpid()); }

void call_at_exit(void (*finish)(bool)) {
  guard_this_thread();
  // For a call of exit on another thread.
  if (at_exit.exchange(finish) == nullptr) std::atexit([] { at_exit.load()(false); });
}

std::size_t default_stack_bytes() {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  return take_stack_size(attributes);
}

std::size_t own_stack_bytes() {
  thread_local const std::size_t bytes = ask_own_stack();
  return bytes;
}

bool memory_is_limited() {
  static const bool never_overcommits = [] {
    const File setting = open_to_read("/proc/sys/vm/overcommit_memory");
    return setting && std::fgetc(setting.get()) == '2';
  }();
  return never_overcommits || has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA);
}

bool can_map(std::size_t bytes) {
  void* const room = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && ::munmap(room, bytes) == 0;
}

}  // namespace kiln::detail::os

#endif

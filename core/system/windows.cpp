// Windows, with MinGW or MSVC.
#include "core/system.hpp"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
// These need the one above.
#include <aclapi.h>
#include <corecrt_startup.h>
#include <io.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace kiln::detail::os {
namespace {

std::wstring widened(std::string_view text) {
  const int size = static_cast<int>(text.size());
  const bool is_utf8 =
      ::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, nullptr, 0) != 0;
  std::wstring wide(text.size(), L'\0');
  wide.resize(
      ::MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrowed(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(::WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                    text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

// Calls one of the functions that fill a buffer with a path, and return its length.
template <class Fill>
std::wstring filled_by(const Fill& fill) {
  constexpr DWORD longest_path = 32768;
  std::wstring text(longest_path, L'\0');
  const DWORD length = fill(text.data(), longest_path);
  text.resize(length < longest_path ? length : 0);
  return text;
}

Held open_handle(const Path& path, DWORD access, DWORD sharing, DWORD creation, DWORD flags) {
  HANDLE const handle =
      ::CreateFileW(path.c_str(), access, sharing, nullptr, creation, flags, nullptr);
  return handle != INVALID_HANDLE_VALUE ? Held(handle, ::CloseHandle) : nullptr;
}

// What a process makes belongs to its user or, if it is elevated, to the administrators.
bool is_ours(HANDLE file) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (::GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr,
                        nullptr, &descriptor) != ERROR_SUCCESS) {
    return false;
  }
  const Held described(descriptor, ::LocalFree);
  HANDLE token = nullptr;
  if (owner == nullptr || !::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token)) {
    return false;
  }
  const Held opened(token, ::CloseHandle);
  struct {
    TOKEN_USER user;
    char name[SECURITY_MAX_SID_SIZE];
  } self = {};
  DWORD size = 0;
  BOOL member = FALSE;
  return (::GetTokenInformation(token, TokenUser, &self, sizeof self, &size) &&
          ::EqualSid(owner, self.user.User.Sid)) ||
         (::CheckTokenMembership(nullptr, owner, &member) && member);
}

HMODULE module_of(const void* address, DWORD flags) {
  HMODULE module = nullptr;
  ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                       static_cast<const wchar_t*>(address), &module);
  return module;
}

constinit std::atomic<void (*)(bool)> at_exit = nullptr;

}  // namespace

Path path_from(std::string_view text) { return widened(text); }

std::string text_of(const Path& path) {
  std::string text = narrowed(path.native());
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::string environment(const char* name) {
  const wchar_t* const value = ::_wgetenv(widened(name).c_str());
  return value != nullptr ? narrowed(value) : "";
}

Path cache_home() {
  const Path base = path_from(environment("LOCALAPPDATA"));
  return base.is_absolute() ? base : Path();
}

File open_to_read(const Path& path) { return File(::_wfopen(path.c_str(), L"rbN")); }
File open_to_write(const Path& path) { return File(::_wfopen(path.c_str(), L"wbN")); }

// A file takes the access rights of its folder, which under the user's profile are private.
File create_private_file(const Path& path) {
  if (!open_handle(path, GENERIC_WRITE, 0, CREATE_NEW, FILE_ATTRIBUTE_NORMAL)) return nullptr;
  return open_to_write(path);
}

std::optional<std::string> read_own_file(const Path& path, std::uint64_t limit) {
  const Held file =
      open_handle(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, FILE_SHARE_READ | FILE_SHARE_DELETE,
                  OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
  BY_HANDLE_FILE_INFORMATION status = {};
  if (!file || !::GetFileInformationByHandle(file.get(), &status) || !is_ours(file.get()) ||
      (status.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 || status.nFileSizeHigh != 0 ||
      status.nFileSizeLow > limit) {
    return std::nullopt;
  }
  std::string bytes(status.nFileSizeLow, '\0');
  DWORD got = 0;
  if (!::ReadFile(file.get(), bytes.data(), status.nFileSizeLow, &got, nullptr) ||
      got != status.nFileSizeLow) {
    return std::nullopt;
  }
  FILETIME now = {};
  ::GetSystemTimeAsFileTime(&now);
  ::SetFileTime(file.get(), nullptr, nullptr, &now);
  return bytes;
}

void make_private_folder(const Path& folder) { ::CreateDirectoryW(folder.c_str(), nullptr); }

std::error_code check_writable(const Path& folder) {
  const Held open = open_handle(folder, FILE_ADD_FILE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  return {open ? 0 : static_cast<int>(::GetLastError()), std::system_category()};
}

std::optional<Held> try_lock(const Path& path) {
  Held file = open_handle(path, GENERIC_WRITE, 0, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE);
  if (!file && ::GetLastError() == ERROR_SHARING_VIOLATION) return std::nullopt;
  return file;
}

std::optional<Alias> alias_of(const Path& folder) {
  std::string name = text_of(filled_by(
      [&](wchar_t* text, DWORD size) { return ::GetShortPathNameW(folder.c_str(), text, size); }));
  if (name.empty() || name.find(' ') != std::string::npos) return std::nullopt;
  return Alias{std::move(name), nullptr};
}

OpenClLibrary::OpenClLibrary() : handle(::GetModuleHandleW(nullptr)) {
  if (find("clGetPlatformIDs") != nullptr) return;
  // Beside the program or in the system's folder, but never in the working one.
  handle = ::LoadLibraryExW(L"OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (handle != nullptr) return;
  problem = "OpenCL.dll: " + std::system_category().message(static_cast<int>(::GetLastError()));
}

void* OpenClLibrary::find(const char* function) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle), function));
}

std::string library_of(const void* function) {
  const HMODULE module = module_of(function, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  return text_of(filled_by(
      [&](wchar_t* text, DWORD size) { return ::GetModuleFileNameW(module, text, size); }));
}

std::uint32_t process_id() { return ::GetCurrentProcessId(); }

// A DLL's own atexit handlers run only after the other threads have been ended, so this one goes
// to the C library's list. A driver's statics last until its DLL is detached, which is later.
void call_at_exit(void (*finish)(bool)) {
  if (at_exit.exchange(finish) != nullptr) return;
  module_of(reinterpret_cast<const void*>(finish), GET_MODULE_HANDLE_EX_FLAG_PIN);
  void (*const handler)() = [] { at_exit.load()(true); };
#ifdef _UCRT
  ::_crt_atexit(handler);
#else
  const auto add =
      reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"msvcrt.dll"), "atexit"));
  reinterpret_cast<int (*)(void (*)())>(add)(handler);
#endif
}

std::size_t default_stack_bytes() {
  const auto* const image = reinterpret_cast<const char*>(::GetModuleHandleW(nullptr));
  const auto headers_at = reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + headers_at)
      ->OptionalHeader.SizeOfStackReserve;
}

std::size_t own_stack_bytes() {
  ULONG_PTR low = 0, high = 0;
  ::GetCurrentThreadStackLimits(&low, &high);
  return high - low;
}

// Windows commits memory as it is allocated, so a driver is refused at once.
bool memory_is_limited() { return false; }

bool can_map(std::size_t bytes) {
  void* const room = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  return room != nullptr && ::VirtualFree(room, 0, MEM_RELEASE);
}

}  // namespace kiln::detail::os

#endif

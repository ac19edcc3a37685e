// Makes an executor's mailbox, and watches it for messages.
#include "runtime/exec/mailbox.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t mailbox_bytes = mailbox_slots * mailbox_words * sizeof(std::uint64_t);

// Watching saves about 2 microseconds, so a longer wait is left to the driver.
constexpr std::chrono::milliseconds longest_watch{1};

std::uint32_t stamp_of(const Message& message) {
  return static_cast<std::uint32_t>(message.sequence) | mailbox_stamp;
}

std::size_t words_for(std::size_t bytes) { return (bytes + 3) / 4; }

// A buffer that kernels reach in the host's memory. NVIDIA's driver would copy a pinned one to the
// device, but has cl_nv_create_buffer.
ocl::RawBuffer buffer_on_host(const ExecutorState& state) {
  if (!state.device.has_extension("cl_nv_create_buffer")) {
    return {state.context, mailbox_bytes, read_write, ocl::HostMemory::pinned()};
  }
  using Create = _cl_mem* (*)(_cl_context*, std::uint64_t, std::uint64_t, std::size_t, void*, int*);
  constexpr std::uint64_t mem_read_write = 1, mem_location_host = 1;
  const auto create = state.device.platform().extension_function<Create>("clCreateBufferNV");
  if (create == nullptr) throw UnsupportedError("The driver has no clCreateBufferNV.");
  int status = 0;
  _cl_mem* const memory = create(state.context.native(), mem_read_write, mem_location_host,
                                 mailbox_bytes, nullptr, &status);
  ocl::check(status, "clCreateBufferNV");
  return ocl::RawBuffer::adopt(memory);
}

}  // namespace

void Mailbox::open() {
  works_ = best_effort([&] {
    const ocl::RawBuffer buffer = buffer_on_host(state_);
    memory_ = state_.staging.side_queue(Staging::Direction::up)
                  .map_bytes(buffer, 0, mailbox_bytes, ocl::MapFlags::read | ocl::MapFlags::write);
    handle_ = buffer.native();
  });
}

std::uint64_t* Mailbox::slot_of(const Message& message) const {
  return static_cast<std::uint64_t*>(memory_.data()) +
         message.sequence % mailbox_slots * mailbox_words;
}

bool Mailbox::outdated(const Message& message) const {
  return last_sequence_.load() - message.sequence >= mailbox_slots;
}

Message Mailbox::reserve(std::size_t bytes) {
  if (!state_.traits.mailbox || words_for(bytes) > mailbox_words) return {};
  std::call_once(opened_, [&] { open(); });
  if (!works_) return {};
  // The buffer lives as long as the executor's kernels, so equal bytes always mean the same object.
  const Message message = {{.value = &handle_, .size = sizeof(void*)}, ++last_sequence_, bytes};
  // Stamps repeat after 2^31 messages.
  for (std::uint64_t& word : std::span(slot_of(message), words_for(bytes))) {
    std::atomic_ref(word).store(0, std::memory_order_relaxed);
  }
  return message;
}

bool Mailbox::try_to_read(const Message& message, void* target, std::size_t bytes) const {
  std::array<std::uint32_t, mailbox_words> words = {};
  for (std::size_t w = message.offset / 4; w < words_for(message.offset + bytes); ++w) {
    const std::uint64_t word = std::atomic_ref(slot_of(message)[w]).load(std::memory_order_acquire);
    if (word >> 32 != stamp_of(message)) return false;
    words[w] = static_cast<std::uint32_t>(word);
  }
  std::memcpy(target, reinterpret_cast<const std::byte*>(words.data()) + message.offset, bytes);
  return true;
}

bool Mailbox::collect(const Message& message, void* target, std::size_t bytes) {
  if (!message || message.offset + bytes > message.bytes || outdated(message)) return false;
  // NVIDIA's driver starts a kernel with no flush, which would only cost time.
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + longest_watch;
       !message.awaits_kernel && Clock::now() < end;) {
    if (try_to_read(message, target, bytes)) return true;
  }
  state_.stream.finish();
  if (try_to_read(message, target, bytes)) return true;
  if (!outdated(message)) works_ = false;
  return false;
}

Message reserve_copy(Storage& storage, std::size_t bytes, bool awaits_kernel) {
  storage.message = storage.state().mailbox.reserve(bytes);
  storage.message.awaits_kernel = awaits_kernel;
  return storage.message;
}

}  // namespace kiln::detail

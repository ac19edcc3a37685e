// Passes shared virtual memory between the host and the device, on demand.
#include <kiln/ranges/containers/svm_vector.hpp>

#include <atomic>
#include <cstring>
#include <mutex>

#include <kiln/ocl/buffer.hpp>
#include <kiln/ocl/svm.hpp>

#include "runtime/exec/storage_state.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln::detail {

/// The algorithms see the memory as a buffer that lives in it. The host sees it through a mapping
/// of that buffer, which stays open until a command needs the storage.
class SvmAllocation {
 public:
  static std::shared_ptr<SvmAllocation> make(const Executor& executor, std::size_t bytes) {
    auto self = std::make_shared<SvmAllocation>();
    ocl::RawBuffer buffer;
    executor.detail_state().with_memory({"shared virtual memory", bytes, true}, [&] {
      if (!self->memory_) self->memory_ = ocl::SvmMemory(executor.context(), bytes);
      buffer = ocl::RawBuffer(executor.context(), bytes, read_write,
                              ocl::HostMemory::use(self->memory_.native()));
    });
    self->storage_ =
        adopt(executor, buffer.native(), bytes, std::make_shared<ocl::SvmMemory>(self->memory_));
    self->storage_->reclaim = [weak = std::weak_ptr(self)] {
      if (const auto allocation = weak.lock()) allocation->for_device();
    };
    return self;
  }

  void* for_host() {
    if (void* const address = mapped_at_.load(std::memory_order_acquire)) return address;
    const std::lock_guard lock(mutex_);
    if (!mapping_) mapping_ = map_bytes(*storage_, 0, memory_.bytes(), true, true);
    return mapped_at_ = mapping_.get();
  }

  const ocl::SvmMemory& for_device() {
    const std::lock_guard lock(mutex_);
    mapped_at_ = nullptr;
    mapping_.reset();
    return memory_;
  }

  [[nodiscard]] const StorageHandle& storage() const { return storage_; }

 private:
  ocl::SvmMemory memory_;
  StorageHandle storage_;
  std::recursive_mutex mutex_;  ///< Opening the mapping is itself a use of the storage.
  std::shared_ptr<void> mapping_;
  std::atomic<void*> mapped_at_ = nullptr;
};

SvmElements::SvmElements(const Executor& executor, const Type& type)
    : span_(allocate_span(executor, type, 0)) {
  executor.device().require(ocl::Capability::svm);
}

SvmElements::SvmElements(SvmElements&& other) noexcept { *this = std::move(other); }

SvmElements& SvmElements::operator=(SvmElements&& other) noexcept {
  span_ = std::exchange(other.span_, {nullptr, 0, 0, other.span_.type});
  capacity_ = std::exchange(other.capacity_, 0);
  allocation_ = std::exchange(other.allocation_, nullptr);
  return *this;
}

SvmElements::~SvmElements() = default;

void* SvmElements::for_host() const { return allocation_ ? allocation_->for_host() : nullptr; }

ocl::SvmMemory SvmElements::memory() const {
  if (!allocation_) return {};
  if (Watcher* const told = watcher()) {
    const Watcher::Use use = {span_.storage.get(), true};
    told->will_run("a use of an SVM pointer", CallSite::unknown(), {&use, 1}, true);
  }
  span_.storage->prepare();
  return allocation_->for_device().slice(0, span_.bytes());
}

void SvmElements::reserve(std::size_t count) {
  if (count <= capacity_) return;
  auto larger = SvmAllocation::make(executor(), ocl::detail::bytes_of(count, span_.type->size));
  if (!empty()) std::memcpy(larger->for_host(), for_host(), span_.bytes());
  span_.storage = larger->storage();
  capacity_ = count;
  allocation_ = std::move(larger);
}

void SvmElements::set_size(std::size_t count) {
  if (count > capacity_) reserve(std::max(count, 2 * size()));
  span_.count = count;
}

}  // namespace kiln::detail

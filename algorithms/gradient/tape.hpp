// The calls that `value_and_grad` has seen, and the contents of buffers that going back needs.
//
// A storage has one version for each call that wrote it. The first few versions that gradients need
// are kept. After that the tape is cut into segments: a version is kept only if a later segment
// reads it, and the others are computed again, a segment at a time. Each segment is as large as all
// the checkpoints before it, so memory grows with the square root of the calls.
#pragma once

#include <deque>
#include <unordered_map>

#include "algorithms/gradient/gradient_buffer.hpp"

namespace kiln::detail::gradient {

/// What a call does with one storage.
struct Touch {
  enum class Writes : std::uint8_t { nothing, part, all };

  Storage* storage;
  const Type* type;  ///< Null if unknown.
  bool read = false;
  bool needed = false;  ///< Whether going back reads it too.
  Writes writes = Writes::nothing;
  Flow given = Flow::none;  ///< Of what is written.
};

/// One call. Each list is in the order of its touches.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  /// If not empty, what it is that has no derivative.
  [[nodiscard]] virtual std::string_view obstacle() const { return {}; }
  [[nodiscard]] virtual bool can_run_again() const { return true; }
  /// Reads `before`, and writes or replaces `after`, which starts with whatever the call keeps.
  virtual void run_again(std::span<const StorageHandle> before, std::span<StorageHandle> after,
                         CallSite site) const = 0;
  /// Turns the gradients by what it wrote into those by what was there before.
  virtual void pull_back(std::span<const StorageHandle> before,
                         std::span<GradientBuffer* const> gradients, CallSite site) const = 0;
};

/// A call's place in the source, or else the last that is known before it.
struct Origin {
  explicit Origin(CallSite call) : site(call), latest(latest_line()) {}

  /// Throws a `UsageError` that starts with the place.
  [[noreturn]] void refuse(std::string_view message) const;

  CallSite site;
  SourceLine latest;
};

/// No function of it may be watched.
class Tape {
 public:
  void differentiate_by(const Span& span);
  /// Of the present contents.
  [[nodiscard]] Flow flow_of(Storage& storage) const;
  /// That of its latest use that had one, or null.
  [[nodiscard]] const Type* type_of(Storage& storage) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// The number of calls up to the last that wrote it.
  [[nodiscard]] std::size_t age_of(Storage& storage) const;

  /// Comes before the call writes to a storage that has contents.
  void add(std::unique_ptr<const Operation> operation, std::span<const Touch> touches,
           CallSite site);

  /// Goes back through all calls, from a gradient of 1 by `result`.
  void run_backward(const Span& result);
  /// Then, the gradient by what a listed span held at the start. It has no storage if it is zero.
  [[nodiscard]] Span gradient_by(const Span& listed) const;

 private:
  struct Version;
  struct Tracked {
    std::weak_ptr<Storage> storage;
    std::size_t bytes;
    GradientBuffer gradient;
    const Type* type = nullptr;
    Version* present = nullptr;
  };
  struct Version {
    Tracked* buffer;
    std::size_t age = 0, segment = 0;
    Flow flow = Flow::none;
    bool computable = false;
    bool blank = false;    // Nothing has been written yet.
    bool weighed = false;  // It counts towards the size of its segment.
    StorageHandle kept = {};
    // While its segment is computed again:
    bool missing = false, wanted = false;
    std::size_t last_use = 0;
  };
  struct Access {
    Version *before, *after;
    const Type* type;
    bool read, needed, partial;
  };
  struct Entry {
    std::unique_ptr<const Operation> operation;
    std::vector<Access> accesses;
    Origin origin;
    std::size_t segment;
  };

  // In tape.cpp.
  [[nodiscard]] Tracked* find(Storage& storage) const;
  Tracked& track(Storage& storage);
  void note_use(Version& version, Storage& storage, bool needed);
  static StorageHandle copy_of(const Tracked& buffer, const StorageHandle& storage, CallSite site);

  // In backward.cpp.
  static bool fetch(Version& version);
  void restore_segment();
  static void run_again(const Entry& entry, std::size_t position);
  static void shape_gradient(Tracked& buffer, const Type& type, const Origin& origin);
  void pull_back(const Entry& entry);

  std::unordered_map<const Storage*, Tracked*> by_storage_;
  std::deque<Tracked> buffers_;
  std::deque<Version> versions_;
  std::deque<Entry> entries_;
  StorageHandle spare_;
  std::size_t segment_ = 0;
  // In bytes:
  std::size_t largest_ = 0, kept_freely_ = 0, in_checkpoints_ = 0, in_segment_ = 0;
};

}  // namespace kiln::detail::gradient

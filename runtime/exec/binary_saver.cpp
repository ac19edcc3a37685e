// Holds jobs back until the process has stopped building.
#include "runtime/exec/binary_saver.hpp"

#include <chrono>
#include <set>

#include "runtime/exec/best_effort.hpp"

namespace kiln::detail {
namespace {

using SaverClock = std::chrono::steady_clock;

// Longer than the pauses between the builds with which a program starts.
constexpr std::chrono::milliseconds quiet_time{500};
// Other processes may be waiting for the entry.
constexpr std::chrono::seconds longest_delay{8};

struct Builds {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t running = 0;
  SaverClock::time_point last_end;
  std::multiset<Digest> unsaved;
  std::set<Digest> wanted;

  template <class F>
  void change(const F& f) {
    const std::lock_guard lock(mutex);
    f();
    changed.notify_all();
  }
};

// Never destroyed, since savers are flushed at exit.
Builds& process_builds() {
  static auto& instance = *new Builds;
  return instance;
}

}  // namespace

BinarySaver::Building::Building() {
  process_builds().change([] { ++process_builds().running; });
}

BinarySaver::Building::~Building() {
  Builds& builds = process_builds();
  builds.change([&] {
    --builds.running;
    builds.last_end = SaverClock::now();
  });
}

void BinarySaver::post(const Digest& key, std::function<void()> save) {
  Builds& builds = process_builds();
  builds.change([&] { builds.unsaved.insert(key); });
  const auto deadline = SaverClock::now() + longest_delay;
  const auto forget = [&builds, key] {
    builds.change([&] {
      builds.unsaved.erase(builds.unsaved.find(key));
      builds.wanted.erase(key);
    });
  };
  const auto job = [this, &builds, forget, deadline, save = std::move(save)] {
    for (std::unique_lock lock(builds.mutex); !flushing_ && builds.wanted.empty();) {
      const auto start =
          builds.running != 0 ? deadline : std::min(deadline, builds.last_end + quiet_time);
      if (SaverClock::now() >= start) break;
      builds.changed.wait_until(lock, start);
    }
    if (!abandoned_) save();
    forget();
  };
  // Without memory for a thread, the binary is not saved.
  if (!best_effort([&] { worker_.post(job); })) forget();
}

void BinarySaver::flush() {
  process_builds().change([&] { flushing_ = true; });
  worker_.drain();
  flushing_ = false;
}

void BinarySaver::abandon() {
  abandoned_ = true;
  flush();
}

void BinarySaver::hurry(const Digest& key) {
  Builds& builds = process_builds();
  builds.change([&] {
    if (builds.unsaved.contains(key)) builds.wanted.insert(key);
  });
}

}  // namespace kiln::detail

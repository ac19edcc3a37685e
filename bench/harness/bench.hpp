// What a benchmark case is written against. It knows nothing of Kiln, so that nvcc can read it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace bench {

/// A piece of work: its input, and what it takes to check a result. A derived struct has a
/// `static constexpr const char* name` and a constructor from the size that the user asked for.
struct Problem {
  Problem(std::size_t elements, std::size_t bytes_moved) : size(elements), bytes(bytes_moved) {}
  Problem(const Problem&) = delete;
  virtual ~Problem() = default;

  std::size_t size;
  std::size_t bytes;  ///< The least that any solution reads and writes; zero if that means nothing.
};

/// How one contender did.
struct Result {
  double seconds = 0;  ///< The median.
  std::string note;
  std::string failure;  ///< Why there is no time, if there is none.
  bool skipped = false;
};

/// Times one contender on one problem.
class Run {
 public:
  using Step = std::function<void()>;
  using Check = std::function<bool()>;

  explicit Run(double budget_seconds) : budget_(budget_seconds) {}

  /// Times `work`, which must wait for its result. `check` tests the first and the last run.
  void time(const Step& work, const Check& check);
  /// The same, with an untimed `prepare` before each run. It too must wait for the device.
  void time(const Step& prepare, const Step& work, const Check& check);

  /// Adds a remark to the contender's row, such as a figure that is not a time.
  void note(std::string text) { result_.note = std::move(text); }
  /// Says why the contender cannot run here.
  void skip(std::string reason) { result_ = {0, std::move(reason), "", true}; }

  [[nodiscard]] const Result& result() const { return result_; }

 private:
  double budget_;
  Result result_ = {0, "", "nothing was timed", false};
};

/// What a contender runs on, which decides when it is a fair peer.
enum class Kind {
  kiln,    ///< Kiln itself: what the ratios are taken against.
  opencl,  ///< Always runs, on the same device.
  cuda,    ///< Runs when the device is NVIDIA's.
  host,    ///< Runs when the device is the CPU.
};

struct Contender {
  const char* problem;
  const char* name;
  Kind kind;
  std::unique_ptr<Problem> (*make)(std::size_t size);
  void (*solve)(const Problem&, Run&);
};

bool add(const Contender& contender);

template <class P, void (*Solve)(const P&, Run&)>
bool add(const char* name, Kind kind) {
  return add(
      {P::name, name, kind,
       [](std::size_t size) -> std::unique_ptr<Problem> { return std::make_unique<P>(size); },
       [](const Problem& problem, Run& run) { Solve(static_cast<const P&>(problem), run); }});
}

}  // namespace bench

/// Starts the body of a contender, which sees `const Type& problem` and `bench::Run& run`.
#define BENCH(Type, kind, name) BENCH_ON_LINE(Type, kind, name, __LINE__)
#define BENCH_ON_LINE(Type, kind, name, line) BENCH_DEFINE(Type, kind, name, line)
#define BENCH_DEFINE(Type, kind, name, line)                             \
  static void bench_solve_##line(const Type&, ::bench::Run&);            \
  [[maybe_unused]] static const bool bench_added_##line =                \
      ::bench::add<Type, bench_solve_##line>(name, ::bench::Kind::kind); \
  static void bench_solve_##line([[maybe_unused]] const Type& problem, ::bench::Run& run)

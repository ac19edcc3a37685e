// One program for one executor: its source, its build and its kernels.
#pragma once

#include <list>
#include <mutex>

#include <kiln/ocl/program.hpp>

#include "runtime/exec/digest.hpp"
#include "runtime/exec/file_lock.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// A kernel object with the arguments that it was last given.
class BoundKernel {
 public:
  BoundKernel(ocl::RawKernel kernel, const ocl::Device& device);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t max_group_size() const { return limits_.group_size; }
  [[nodiscard]] const KernelLimits& limits() const { return limits_; }

  void launch(ExecutorState& state, const Launch& launch, std::span<const Argument> arguments);

 private:
  /// Equal for two arguments only if setting the second after the first would change nothing.
  struct Fingerprint {
    enum class Kind : std::uint64_t { unknown, memory, value, local };
    Kind kind = Kind::unknown;
    std::size_t size = 0;
    std::uint64_t bits = 0;

    friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
  };

  static Fingerprint fingerprint_of(const Argument& argument);
  void bind(std::span<const Argument> arguments);

  const ocl::RawKernel kernel_;
  const std::string name_;
  const KernelLimits limits_;
  const std::size_t private_bytes_;  ///< As the driver reports it.

  std::mutex mutex_;  ///< Held from setting the arguments until the launch is queued.
  std::vector<Fingerprint> bound_;
};

class BuiltProgram {
 public:
  explicit BuiltProgram(ProgramSource source);

  /// Loads the program from disk or builds it, unless that is done. Threads that want the same
  /// program wait for each other; after a failure the next one tries again. Returns false if it
  /// may `only_load`, and the disk does not have it.
  bool build_once(ExecutorState& state, CallSite site, bool only_load);

  /// Of the text and the options.
  [[nodiscard]] const Digest& digest() const { return digest_; }
  [[nodiscard]] const ProgramSource& source() const { return source_; }
  [[nodiscard]] const std::vector<KernelSignature>& signatures() const { return signatures_; }
  [[nodiscard]] const std::list<BoundKernel>& kernels() const { return kernels_; }
  [[nodiscard]] bool loaded() const { return loaded_; }

  /// An unknown name throws `UsageError`.
  BoundKernel& kernel(std::string_view name);

 private:
  bool load(ExecutorState& state, const Digest& key);
  void build(ExecutorState& state, const Digest& key, std::shared_ptr<FileLock> claim);
  void keep(const std::vector<ocl::RawKernel>& kernels, const ocl::Device& device);

  const ProgramSource source_;
  const Digest digest_;

  std::mutex build_mutex_;
  bool built_ = false;
  bool loaded_ = false;
  std::list<BoundKernel> kernels_;
  std::vector<KernelSignature> signatures_;
};

}  // namespace kiln::detail

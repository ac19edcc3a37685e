// Builds a program from source, or loads it from the disk cache.
#include "runtime/exec/built_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "core/system.hpp"
#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/executor_state.hpp"
#include "runtime/exec/wider_target.hpp"
#include "runtime/ocl/host_room.hpp"

namespace kiln::detail {
namespace {

// All that a binary depends on.
Digest disk_key(const Digest& source, const ocl::Device& device) {
  const ocl::Platform platform = device.platform();
  return digest_of({KILN_VERSION, source.hex(), device.name(), device.vendor(),
                    device.info(ocl::device_info::version),
                    device.info(ocl::device_info::driver_version), platform.name(),
                    platform.info(ocl::platform_info::version)});
}

Digest memo_key(const BuiltProgram& program, std::string_view purpose) {
  return digest_of({KILN_VERSION, "memo", program.digest().hex(), purpose});
}

// The options come last, so that the lines keep the numbers that build logs give them.
void dump(const std::filesystem::path& folder, const ProgramSource& source, const Digest& digest) {
  constexpr std::size_t longest_stem = 64;
  std::string stem = os::text_of(os::path_from(source.name).stem()).substr(0, longest_stem);
  // A name such as <source> is none of a file on Windows.
  std::erase_if(stem,
                [](char c) { return std::string_view("<>:\"|?*").find(c) != std::string::npos; });
  std::string options = source.options;
  std::replace(options.begin(), options.end(), '\n', ' ');
  std::ofstream(folder / os::path_from(fmt::format("{}-{:.8}.cl", stem, digest.hex())),
                std::ios::binary)
      << source.text << "\n// Build options: " << options << '\n';
}

KernelSignature signature_of(const ocl::RawKernel& kernel) {
  KernelSignature signature{kernel.name(), true, std::vector<Parameter>(kernel.parameter_count())};
  for (unsigned i = 0; i < signature.parameters.size() && signature.described; ++i) {
    const std::optional<ocl::Parameter> found = kernel.parameter(i);
    signature.described = found.has_value();
    if (!found) break;
    signature.parameters[i] = {found->name, found->type, static_cast<std::uint32_t>(found->space),
                               static_cast<std::uint32_t>(found->access),
                               static_cast<std::uint64_t>(found->qualifiers)};
  }
  return signature;
}

// A context that came from another library may have several devices.
std::string binary_of(const ocl::Program& program, const ocl::Device& device) {
  const std::vector<ocl::Device> devices = program.devices();
  const auto index = std::find(devices.begin(), devices.end(), device) - devices.begin();
  const ocl::Binary binary = program.binaries().at(static_cast<std::size_t>(index));
  return {reinterpret_cast<const char*>(binary.data()), binary.size()};
}

}  // namespace

BuiltProgram::BuiltProgram(ProgramSource source)
    : source_(std::move(source)),
      digest_(digest_of({source_.text, source_.options, source_.keep_signatures ? "1" : "0"})) {}

bool BuiltProgram::build_once(ExecutorState& state, CallSite site, bool only_load) {
  const std::lock_guard lock(build_mutex_);
  if (built_) return true;
  const std::int64_t start = host_time();
  const Digest key = disk_key(digest_, state.device);
  loaded_ = load(state, key);
  if (!loaded_ && only_load) return false;
  if (!state.settings.dump_dir.empty()) dump(state.settings.dump_dir, source_, digest_);
  if (!loaded_) {
    // Besides saving work, this keeps PoCL from crashing: it makes a binary by walking a folder of
    // its own, which changes while another process or executor builds the same source.
    BinarySaver::hurry(key);
    std::shared_ptr<FileLock> claim = state.disk_cache.claim(key);
    loaded_ = load(state, key);
    if (!loaded_) build(state, key, std::move(claim));
  }
  built_ = true;
  ++(loaded_ ? state.disk_hits : source_.specialised ? state.specialisations : state.builds);
  state.monitor.record_host(
      {Activity::Kind::build, (loaded_ ? "load " : "build ") + source_.name, site}, start);
  return true;
}

bool BuiltProgram::load(ExecutorState& state, const Digest& key) {
  std::optional<CacheEntry> entry = state.disk_cache.load(key);
  if (entry) state.make_room_to_build(source_.name, false);
  // A driver may refuse a binary that it made itself, and then the source is built.
  return entry && best_effort([&] {
           const auto binary = std::as_bytes(std::span(entry->binary));
           const auto program = ocl::Program::from_binary(state.context, state.device, binary);
           keep(program.build(source_.options, {state.device}).kernels(), state.device);
           signatures_ = std::move(entry->signatures);
         });
}

void BuiltProgram::build(ExecutorState& state, const Digest& key, std::shared_ptr<FileLock> claim) {
  state.make_room_to_build(source_.name, true);
  const BinarySaver::Building building;
  auto program = ocl::Program::from_source(state.context, source_.text);
  try {
    program.build(source_.options, {state.device});
    if (needs_wider_target(source_.text)) {
      const std::string ptx = for_wider_target(binary_of(program, state.device));
      program =
          ocl::Program::from_binary(state.context, state.device, std::as_bytes(std::span(ptx)));
      program.build(source_.options, {state.device});
    }
  } catch (const BuildError& error) {
    const std::string& log = error.log();
    throw BuildError(
        fmt::format("{} does not build for {}:\n{}", source_.name, state.traits.name, log), log);
  }
  ExecutorState::compiler_started = true;
  const std::vector<ocl::RawKernel> kernels = program.kernels();
  keep(kernels, state.device);
  signatures_.clear();
  if (source_.keep_signatures) {
    for (const ocl::RawKernel& kernel : kernels) signatures_.push_back(signature_of(kernel));
  }

  if (!claim) return;
  const auto save = [&state, key, claim, program, signatures = signatures_] {
    if (!ocl::detail::host_has_room(state.traits.compiler_bytes)) return;
    best_effort([&] {
      const CacheEntry entry{binary_of(program, state.device), signatures};
      if (!entry.binary.empty()) state.disk_cache.store(key, entry);
    });
  };
  const auto takes_any_group = [&](const ocl::RawKernel& kernel) {
    return kernel.info(ocl::work_group_info::compile_work_group_size, state.device)[0] == 0;
  };
  if (state.traits.slow_binaries && std::ranges::all_of(kernels, takes_any_group)) {
    return state.saver.post(key, save);
  }
  save();
}

void BuiltProgram::keep(const std::vector<ocl::RawKernel>& kernels, const ocl::Device& device) {
  kernels_.clear();
  for (const ocl::RawKernel& kernel : kernels) kernels_.emplace_back(kernel, device);
}

BoundKernel& BuiltProgram::kernel(std::string_view name) {
  for (BoundKernel& kernel : kernels_) {
    if (kernel.name() == name) return kernel;
  }
  std::string known;
  for (const BoundKernel& kernel : kernels_) known += (known.empty() ? "" : ", ") + kernel.name();
  throw UsageError(fmt::format("{} has no kernel named \"{}\". It has: {}.", source_.name, name,
                               known.empty() ? "none" : known));
}

bool was_loaded(const BuiltProgram& program) { return program.loaded(); }

void store_memo(const Executor& executor, const BuiltProgram& program, std::string_view purpose,
                std::string text) {
  executor.detail_state().disk_cache.store(memo_key(program, purpose), {std::move(text), {}});
}

std::optional<std::string> load_memo(const Executor& executor, const BuiltProgram& program,
                                     std::string_view purpose) {
  std::optional<CacheEntry> entry =
      executor.detail_state().disk_cache.load(memo_key(program, purpose));
  return entry ? std::optional(std::move(entry->binary)) : std::nullopt;
}

bool allows_groups_of(const BuiltProgram& program, const BuiltProgram& other) {
  return std::ranges::all_of(program.kernels(), [&](const BoundKernel& kernel) {
    const auto namesake = std::ranges::find(other.kernels(), kernel.name(), &BoundKernel::name);
    if (namesake == other.kernels().end()) return true;
    const KernelLimits &own = kernel.limits(), &given = namesake->limits();
    return own.group_size >= given.group_size &&
           own.local_bytes <= std::max(own.device_local_bytes, given.local_bytes);
  });
}

const std::string& source_text(const BuiltProgram& program) { return program.source().text; }

const std::vector<KernelSignature>& signatures(const BuiltProgram& program) {
  return program.signatures();
}

KernelLimits limits_of(BuiltProgram& program, std::string_view kernel) {
  return program.kernel(kernel).limits();
}

std::size_t max_group_size(BuiltProgram& program, std::string_view kernel) {
  return program.kernel(kernel).max_group_size();
}

}  // namespace kiln::detail

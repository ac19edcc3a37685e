// Builds, compiles and links programs, with or without waiting.
#include <fmt/core.h>

#include <kiln/ocl/program.hpp>
#include <map>
#include <mutex>

#include "runtime/ocl/api.hpp"
#include "runtime/ocl/build_log.hpp"
#include "runtime/ocl/driver_options.hpp"

namespace kiln::ocl {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

/// What a call to the compiler or linker returned.
struct Outcome {
  const char* call;
  cl_int status;
  Program program;

  /// Whether the fault lies in the code or the options, so that there may be a log.
  [[nodiscard]] bool refused() const {
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || bad_options();
  }
  [[nodiscard]] bool bad_options() const {
    return status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
           status == CL_INVALID_LINKER_OPTIONS;
  }
};

Program checked(const Outcome& outcome, const BuildOptions& options) {
  if (outcome.status == CL_SUCCESS) return outcome.program;
  if (!outcome.refused()) detail::throw_status(outcome.status, outcome.call);
  const std::string subject =
      outcome.bad_options() ? fmt::format("the options \"{}\"", options.str()) : "";
  const std::string log = outcome.program ? outcome.program.log() : "";
  const std::string message = detail::failure_message(outcome.status, outcome.call, subject);
  throw BuildError(log.empty() ? message : fmt::format("{}:\n{}", message, log), log);
}

Outcome start_build(const Program& program, const detail::DriverOptions& options,
                    const std::vector<Device>& devices, Notify notify, void* data) {
  const auto ids = detail::natives(devices);
  const auto entry = KILN_CL(clBuildProgram);
  return {entry.name,
          entry.unchecked(program.native(), detail::count_of(ids), detail::data_of(ids),
                          options.c_str(), notify, data),
          program};
}

Outcome start_compile(const Program& program, const BuildOptions& options,
                      const std::vector<Header>& headers, const std::vector<Device>& devices,
                      Notify notify, void* data) {
  std::vector<cl_program> sources;
  std::vector<const char*> names;
  for (const Header& header : headers) {
    sources.push_back(header.source.native());
    names.push_back(header.name.c_str());
  }
  const auto ids = detail::natives(devices);
  const auto entry = KILN_CL(clCompileProgram);
  return {entry.name,
          entry.unchecked(program.native(), detail::count_of(ids), detail::data_of(ids),
                          detail::DriverOptions(program, options).c_str(),
                          detail::count_of(sources), detail::data_of(sources),
                          names.empty() ? nullptr : names.data(), notify, data),
          program};
}

Outcome start_link(const std::vector<Program>& inputs, const BuildOptions& options,
                   const std::vector<Device>& devices, Notify notify, void* data) {
  if (inputs.empty()) throw UsageError("Linking needs at least one program.");
  const auto ids = detail::natives(devices);
  const auto programs = detail::natives(inputs);
  const auto entry = KILN_CL(clLinkProgram);
  cl_int status = CL_SUCCESS;
  Program linked = Program::adopt(entry.unchecked(
      inputs[0].context().native(), detail::count_of(ids), detail::data_of(ids),
      options.str().c_str(), detail::count_of(programs), programs.data(), notify, data, &status));
  return {entry.name, status, std::move(linked)};
}

/// Builds whose callback has yet to run. Drivers call back before they return or after, and after
/// a failure some do and some do not. So they are given a ticket, which is safe to use late.
class PendingBuilds {
 public:
  template <class Start>
  static void run(Program::Done done, const BuildOptions& options, Start start) {
    const std::uintptr_t ticket = instance().add();
    try {
      Outcome outcome = start(notify, reinterpret_cast<void*>(ticket));
      const bool has_log = outcome.refused() && !outcome.bad_options() && outcome.program;
      if (!has_log) checked(outcome, options);
      instance().update(ticket, [&](Pending& pending) {
        pending = {std::move(done), std::move(outcome.program), pending.finished || has_log};
      });
    } catch (...) {
      const std::lock_guard lock(instance().mutex_);
      instance().pending_.erase(ticket);
      throw;
    }
  }

 private:
  struct Pending {
    Program::Done done;
    Program program;  ///< Empty until the call has returned.
    bool finished = false;
  };

  static PendingBuilds& instance() {
    static auto& builds = *new PendingBuilds;  // A driver may call back while the process ends.
    return builds;
  }

  static void CL_CALLBACK notify(cl_program, void* ticket) {
    instance().update(reinterpret_cast<std::uintptr_t>(ticket),
                      [](Pending& pending) { pending.finished = true; });
  }

  std::uintptr_t add() {
    const std::lock_guard lock(mutex_);
    pending_[++last_ticket_];
    return last_ticket_;
  }

  template <class Change>
  void update(std::uintptr_t ticket, Change change) {
    std::unique_lock lock(mutex_);
    const auto found = pending_.find(ticket);
    if (found == pending_.end()) return;
    change(found->second);
    if (!found->second.finished || !found->second.program) return;
    const auto node = pending_.extract(found);
    lock.unlock();
    node.mapped().done(node.mapped().program);
  }

  std::mutex mutex_;
  std::map<std::uintptr_t, Pending> pending_;
  std::uintptr_t last_ticket_ = 0;
};

}  // namespace

Program Program::build(const BuildOptions& options, const std::vector<Device>& devices) const {
  Outcome outcome = start_build(*this, {*this, options}, devices, nullptr, nullptr);
  // NVIDIA's compiler describes a kernel without parameters in PTX that its assembler refuses.
  if (outcome.status == CL_BUILD_PROGRAM_FAILURE &&
      log().find("Parsing error near '}'") != std::string::npos) {
    outcome = start_build(*this, {*this, options, detail::Describe::no}, devices, nullptr, nullptr);
  }
  return checked(outcome, options);
}

Program Program::compile(const BuildOptions& options, const std::vector<Header>& headers,
                         const std::vector<Device>& devices) const {
  return checked(start_compile(*this, options, headers, devices, nullptr, nullptr), options);
}

Program Program::link(const std::vector<Program>& inputs, const BuildOptions& options,
                      const std::vector<Device>& devices) {
  Program linked = checked(start_link(inputs, options, devices, nullptr, nullptr), options);
  linked.context_ = inputs[0].context_;
  return linked;
}

void Program::build_async(Done done, const BuildOptions& options,
                          const std::vector<Device>& devices) const {
  PendingBuilds::run(std::move(done), options, [&](Notify notify, void* ticket) {
    return start_build(*this, {*this, options}, devices, notify, ticket);
  });
}

void Program::compile_async(Done done, const BuildOptions& options,
                            const std::vector<Header>& headers,
                            const std::vector<Device>& devices) const {
  PendingBuilds::run(std::move(done), options, [&](Notify notify, void* ticket) {
    return start_compile(*this, options, headers, devices, notify, ticket);
  });
}

void Program::link_async(Done done, const std::vector<Program>& inputs, const BuildOptions& options,
                         const std::vector<Device>& devices) {
  PendingBuilds::run(std::move(done), options, [&](Notify notify, void* ticket) {
    return start_link(inputs, options, devices, notify, ticket);
  });
}

detail::Answer Program::query(const Device& device, std::uint32_t id, Version since) const {
  if (since > Version{1, 2}) detail::need_version(device.version(), since, "this query of a build");
  return KILN_CL(clGetProgramBuildInfo).ask(native(), device.native(), id);
}

BuildStatus Program::status(const Device& device) const { return info(build_info::status, device); }

std::string Program::log(const Device& device) const {
  std::string text = info(build_info::log, device);
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.empty() ? text : detail::with_source_lines(text, info(program_info::source));
}

std::string Program::log() const {
  const std::vector<Device> all = devices();
  if (all.size() == 1) return log(all[0]);
  std::string text;
  for (const Device& device : all) {
    const std::string part = log(device);
    if (!part.empty())
      text += fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", device.name(), part);
  }
  return text;
}

}  // namespace kiln::ocl

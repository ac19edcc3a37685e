// Keeps the record of calls and references, and injects the faults.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>

#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {
namespace {

struct Fault {
  std::string name;  ///< Empty for any call.
  int status = 0;
  std::size_t times = 0;
  std::size_t skip = 0;
  std::string last_failed = {};
};

struct Balance {
  std::string_view origin;
  long references = 0;
};

struct Ledger {
  Pose pose;
  Fault fault = {};
  std::vector<std::string_view> calls = {};
  std::map<Word, Balance> balances = {};
  long open_maps = 0;
  std::string violations = {};

  void add(Word object, long change, std::string_view call) {
    if (object == 0) return;
    const auto at = balances.try_emplace(object, Balance{call}).first;
    at->second.references += change;
    if (at->second.references == 0) balances.erase(at);
  }
};

std::mutex mutex;
Ledger* ledger = nullptr;

bool gives_back(std::string_view name) {
  return name.starts_with("clRelease") || name == "clSVMFree";
}

bool is_due(Fault& fault, std::string_view name) {
  if (fault.times == 0 || gives_back(name) || (!fault.name.empty() && fault.name != name))
    return false;
  if (fault.skip != 0) {
    --fault.skip;
    return false;
  }
  --fault.times;
  fault.last_failed = name;
  return true;
}

/// Counts the objects that a call has put in an array, which its last three parameters describe.
void add_listed(const Call& call) {
  const std::span<const Word> last = call.args.last(3);
  if (last[1] == 0) return;
  const auto count = last[2] != 0 ? *from_word<cl_uint*>(last[2]) : from_word<cl_uint>(last[0]);
  for (void* object : std::span(from_word<void**>(last[1]), count))
    ledger->add(to_word(object), 1, call.name);
}

void add_success(const Call& call, Word result) {
  const std::string_view name = call.name;
  if (name.starts_with("clEnqueue")) {
    const auto* const event = call.arg<cl_event*>(call.args.size() - (call.ends_in_status ? 2 : 1));
    if (event != nullptr) ledger->add(to_word(*event), 1, name);
    if (call.ends_in_status || name == "clEnqueueSVMMap") ++ledger->open_maps;
    if (name.find("Unmap") != std::string_view::npos) --ledger->open_maps;
    if (name != "clEnqueueSVMFree") return;
    for (void* block : std::span(call.arg<void**>(2), call.arg<cl_uint>(1)))
      ledger->add(to_word(block), -1, name);
  } else if (name.starts_with("clRetain")) {
    ledger->add(call.args[0], 1, name);
  } else if (name == "clCreateSubDevices" || name == "clCreateKernelsInProgram") {
    add_listed(call);
  } else if (call.ends_in_status || name == "clSVMAlloc") {
    ledger->add(result, 1, name);
  }
}

}  // namespace

Word record(const Call& call) {
  std::unique_lock lock(mutex);
  if (ledger == nullptr) {
    lock.unlock();
    return call.forward();
  }
  ledger->calls.push_back(call.name);
  if (is_due(ledger->fault, call.name)) return call.refuse(ledger->fault.status);
  // This comes first, or another thread could be given the same address before it is noted.
  if (gives_back(call.name)) ledger->add(call.args.back(), -1, call.name);
  const Pose pose = ledger->pose;
  lock.unlock();
  const Word result = posed(call, pose);
  lock.lock();
  const bool succeeded =
      call.returns_status ? from_word<cl_int>(result) == CL_SUCCESS : result != 0;
  if (ledger != nullptr && succeeded) add_success(call, result);
  return result;
}

void note_violation(const std::string& text) {
  const std::lock_guard lock(mutex);
  if (ledger != nullptr) ledger->violations += text + '\n';
}

Recorder::Recorder(const Pose& pose) {
  const std::lock_guard lock(mutex);
  if (ledger != nullptr) throw std::logic_error("Only one Recorder exists at a time.");
  ledger = new Ledger{pose};
}

Recorder::~Recorder() {
  const std::lock_guard lock(mutex);
  delete std::exchange(ledger, nullptr);
}

void Recorder::fail_nth(std::size_t n, int status) { fail("", status, 1, n); }

void Recorder::fail(std::string_view name, int status, std::size_t times, std::size_t skip) {
  const std::lock_guard lock(mutex);
  ledger->fault = {std::string(name), status, times, skip};
}

void Recorder::stop_failing() {
  const std::lock_guard lock(mutex);
  ledger->fault.times = 0;
}

std::string Recorder::failed_call() const {
  const std::lock_guard lock(mutex);
  return ledger->fault.last_failed;
}

std::vector<std::string> Recorder::calls() const {
  const std::lock_guard lock(mutex);
  return {ledger->calls.begin(), ledger->calls.end()};
}

std::size_t Recorder::count(std::string_view name) const {
  const std::lock_guard lock(mutex);
  return static_cast<std::size_t>(std::ranges::count(ledger->calls, name));
}

std::string Recorder::leaks() const {
  const std::lock_guard lock(mutex);
  std::string text;
  for (const auto& [object, balance] : ledger->balances) {
    text +=
        fmt::format("{:#x}, first seen in {}: {:+}\n", object, balance.origin, balance.references);
  }
  return text;
}

long Recorder::open_maps() const {
  const std::lock_guard lock(mutex);
  return ledger->open_maps;
}

std::string Recorder::violations() const {
  const std::lock_guard lock(mutex);
  return ledger->violations;
}

}  // namespace kiln::test

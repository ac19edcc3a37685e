// Carries an error from one rank to all, so that none is left waiting.
#include <fmt/core.h>

#include <array>
#include <new>
#include <optional>
#include <string>

#include <kiln/core/error.hpp>

#include "runtime/distributed/team_state.hpp"

namespace kiln::detail {
namespace {

struct Failure {
  enum Kind : std::int64_t { other, usage, opencl, build, unsupported, memory };

  Kind kind = other;
  std::string message = {};
  std::string extra = {};  ///< The failed call, or the build log.
  int status = 0;
};

std::optional<Failure> failure_of(FunctionRef<void()> work) {
  try {
    work();
    return std::nullopt;
  } catch (const UsageError& error) {
    return Failure{Failure::usage, error.what()};
  } catch (const ClError& error) {
    return Failure{Failure::opencl, error.what(), error.call(), error.status()};
  } catch (const BuildError& error) {
    return Failure{Failure::build, error.what(), error.log()};
  } catch (const UnsupportedError& error) {
    return Failure{Failure::unsupported, error.what()};
  } catch (const OutOfMemoryError& error) {
    return Failure{Failure::memory, error.what()};
  } catch (const std::bad_alloc&) {
    return Failure{Failure::memory, "The host is out of memory."};
  } catch (const std::exception& error) {
    return Failure{Failure::other, error.what()};
  } catch (...) {
    return Failure{Failure::other, "An exception that is no std::exception was thrown."};
  }
}

void broadcast_failure(const Communicator& others, Failure& failure, std::size_t root) {
  std::array<std::int64_t, 4> head = {failure.kind, failure.status, std::ssize(failure.message),
                                      std::ssize(failure.extra)};
  others.broadcast(std::as_writable_bytes(std::span(head)), root);
  failure.kind = static_cast<Failure::Kind>(head[0]);
  failure.status = static_cast<int>(head[1]);
  failure.message.resize(head[2]);
  failure.extra.resize(head[3]);
  others.broadcast(std::as_writable_bytes(std::span(failure.message)), root);
  others.broadcast(std::as_writable_bytes(std::span(failure.extra)), root);
}

[[noreturn]] void throw_failure(const Failure& failure, std::size_t rank) {
  const std::string message = fmt::format("Rank {}: {}", rank, failure.message);
  switch (failure.kind) {
    case Failure::usage: throw UsageError(message);
    case Failure::opencl: throw ClError(message, failure.extra, failure.status);
    case Failure::build: throw BuildError(message, failure.extra);
    case Failure::unsupported: throw UnsupportedError(message);
    case Failure::memory: throw OutOfMemoryError(message);
    case Failure::other: break;
  }
  throw Error(message);
}

}  // namespace

void agree_on_outcome(const Communicator& others, FunctionRef<void()> work) {
  const std::optional<Failure> own = failure_of(work);
  std::uint64_t failed_rank = own ? others.rank() : others.size();
  others.minimum({&failed_rank, 1});
  if (failed_rank == others.size()) return;

  Failure failure = own.value_or(Failure{});
  broadcast_failure(others, failure, failed_rank);
  throw_failure(failure, failed_rank);
}

}  // namespace kiln::detail

// Carries an error from one rank to all, and finds ranks in different calls, so that none is left
// waiting.
#include "distributed/agreements.hpp"

#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <kiln/core/error.hpp>

namespace kiln::detail {
namespace {

// Some MPI libraries order unsigned numbers as if they had a sign.
constexpr std::uint64_t compared_bits = std::numeric_limits<std::int64_t>::max();

struct Failure {
  enum Kind : std::int64_t { other, usage, opencl, build, unsupported, memory };

  Kind kind = other;
  std::string message = {};
  std::string extra = {};  ///< The failed call, or the build log.
  int status = 0;
};

std::exception_ptr thrown_by(FunctionRef<void()> work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

Failure describe_failure(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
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

void broadcast_text(const Communicator& others, std::string& text, std::size_t root) {
  std::array<std::uint64_t, 1> length = {text.size()};
  others.broadcast(std::as_writable_bytes(std::span(length)), root);
  text.resize(length[0]);
  others.broadcast(std::as_writable_bytes(std::span(text)), root);
}

void broadcast_failure(const Communicator& others, Failure& failure, std::size_t root) {
  std::array<std::int64_t, 2> head = {failure.kind, failure.status};
  others.broadcast(std::as_writable_bytes(std::span(head)), root);
  failure.kind = static_cast<Failure::Kind>(head[0]);
  failure.status = static_cast<int>(head[1]);
  broadcast_text(others, failure.message, root);
  broadcast_text(others, failure.extra, root);
}

[[noreturn]] void throw_failure(const Failure& failure) {
  const std::string& message = failure.message;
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

void Agreements::enter_call(const char* name) {
  if (call_.depth++ == 0) {
    call_ = {name, 0, 1};
    if (abandoned_ == 0) shared_ = nullptr;
  }
  const std::string_view text = name;
  expect_same(boost::hash_range(text.begin(), text.end()));
}

void Agreements::expect_same(std::uint64_t value) {
  std::size_t digest = call_.digest;
  boost::hash_combine(digest, value);
  call_.digest = digest & compared_bits;
}

void Agreements::refuse_if_abandoned() const {
  if (abandoned_ != 0) std::rethrow_exception(shared_);
}

void Agreements::agree_after(FunctionRef<void()> work) {
  refuse_if_abandoned();
  if (const std::exception_ptr error = thrown_by(work)) share_failure(error);
  agree(nullptr);
}

void Agreements::require_one_value(std::uint64_t value, const char* what) {
  agree(nullptr, value & compared_bits, what);
}

void Agreements::share_failure(const std::exception_ptr& error) {
  if (error != shared_) agree(error);
  std::rethrow_exception(error);
}

void Agreements::run_block(FunctionRef<void()> work) {
  refuse_if_abandoned();
  const Call around = std::exchange(call_, {});
  ++blocks_;
  const std::exception_ptr error = thrown_by(work);
  --blocks_;
  // Even an error that all ranks know needs an agreement here, since some may have caught it.
  call_ = {"the end of collectively", 0, 1};
  const std::exception_ptr outcome = thrown_by([&] {
    if (abandoned_ == 0) return agree(error);
    --abandoned_;
    std::rethrow_exception(shared_);
  });
  call_ = around;
  if (outcome) std::rethrow_exception(outcome);
}

void Agreements::agree(const std::exception_ptr& error, std::uint64_t value, const char* what) {
  refuse_if_abandoned();
  // With the least complement of a number comes its greatest value.
  std::array<std::uint64_t, 6> least = {error ? others_.rank() : others_.size(),
                                        blocks_,
                                        call_.digest,
                                        compared_bits - call_.digest,
                                        value,
                                        compared_bits - value};
  others_.minimum(least);
  const auto [failed_rank, blocks, digest, digest_complement, low, low_complement] = least;
  if (failed_rank != others_.size()) {
    shared_ = failure_of(failed_rank, error);
  } else if (digest + digest_complement != compared_bits) {
    shared_ = mismatch();
  } else if (low + low_complement != compared_bits) {
    shared_ = std::make_exception_ptr(UsageError(fmt::format(
        "The ranks gave different {} to one collective call. Sizes are global, so every "
        "rank must give the same.",
        what)));
  } else {
    return;
  }
  abandoned_ = blocks_ - blocks;
  std::rethrow_exception(shared_);
}

std::exception_ptr Agreements::failure_of(std::size_t rank, const std::exception_ptr& own) const {
  Failure failure;
  if (rank == others_.rank()) {
    failure = describe_failure(own);
    if (own != shared_) failure.message = fmt::format("Rank {}: {}", rank, failure.message);
  }
  broadcast_failure(others_, failure, rank);
  return thrown_by([&] { throw_failure(failure); });
}

std::exception_ptr Agreements::mismatch() const {
  std::vector<std::uint64_t> digests(others_.size(), call_.digest);
  others_.all_gather(digests.data(), sizeof call_.digest);
  const auto differs = [&](std::uint64_t digest) { return digest != digests.front(); };
  const std::size_t odd = std::ranges::find_if(digests, differs) - digests.begin();
  std::string first = call_.name, other = call_.name;
  broadcast_text(others_, first, 0);
  broadcast_text(others_, other, odd);
  const std::string difference =
      first != other
          ? fmt::format("Rank 0 is at \"{}\", but rank {} is at \"{}\"", first, odd, other)
          : fmt::format(
                "Ranks 0 and {} are at \"{}\" with different element types, operations, "
                "shapes, positions or roots",
                odd, first);
  return std::make_exception_ptr(UsageError(
      difference + ". All ranks must make the same collective calls, in the same order."));
}

}  // namespace kiln::detail

// The collectives that a team needs between its processes. MPI supplies them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::detail {

class Communicator {
 public:
  /// Bytes that go to or come from another rank.
  struct Message {
    std::size_t peer;
    const void* data;
    std::size_t bytes;
  };

  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Each replaces the numbers by a fold, element by element, over all ranks.
  virtual void minimum(std::span<std::uint64_t> numbers) const = 0;
  virtual void sum(std::span<std::uint64_t> numbers) const = 0;
  /// The sum over the ranks before this one.
  virtual void sum_of_earlier(std::span<std::uint64_t> numbers) const = 0;

  virtual void broadcast(std::span<std::byte> bytes, std::size_t root) const = 0;
  /// `table` has an entry for each rank, of which this one's is filled.
  virtual void all_gather(void* table, std::size_t entry_bytes) const = 0;
  /// Sends one number to each rank, and puts what that rank sent in its place.
  virtual void all_to_all(std::span<std::uint64_t> numbers) const = 0;
  /// Messages have any size. Those between two ranks are matched in order.
  virtual void exchange(std::span<const Message> sends,
                        std::span<const Message> receives) const = 0;
};

}  // namespace kiln::detail

// A team's collectives in MPI, and the choice of each rank's device.
#include <kiln/mpi.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstdlib>

#include <kiln/core/error.hpp>

#include "distributed/team_state.hpp"

namespace kiln::mpi {
namespace {

using detail::Communicator;

// MPI counts are ints, so anything longer is cut into blocks of this many bytes or numbers.
constexpr std::size_t max_block = std::size_t{1} << 27;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error(fmt::format("MPI failed: {}", text));
}

bool finalized() {
  int answer = 0;
  MPI_Finalized(&answer);
  return answer != 0;
}

template <class T, class F>
void for_each_block(std::span<T> all, const F& f) {
  for (std::size_t at = 0; at < all.size(); at += max_block) {
    f(all.data() + at, static_cast<int>(std::min(max_block, all.size() - at)));
  }
}

/// For each rank, one datatype that holds all its messages by their addresses.
struct Layouts {
  Layouts(std::span<const Communicator::Message> messages, std::size_t ranks)
      : counts(ranks), types(ranks, MPI_BYTE) {
    std::vector<std::vector<int>> lengths(ranks);
    std::vector<std::vector<MPI_Aint>> addresses(ranks);
    for (const Communicator::Message& message : messages) {
      const std::span bytes(static_cast<const std::byte*>(message.data), message.bytes);
      for_each_block(bytes, [&](const std::byte* block, int length) {
        lengths[message.peer].push_back(length);
        check(MPI_Get_address(block, &addresses[message.peer].emplace_back()));
      });
    }
    for (std::size_t peer = 0; peer < ranks; ++peer) {
      if (lengths[peer].empty()) continue;
      check(MPI_Type_create_hindexed(static_cast<int>(lengths[peer].size()), lengths[peer].data(),
                                     addresses[peer].data(), MPI_BYTE, &types[peer]));
      check(MPI_Type_commit(&types[peer]));
      counts[peer] = 1;
    }
  }
  Layouts(const Layouts&) = delete;
  ~Layouts() {
    for (MPI_Datatype& type : types) {
      if (type != MPI_BYTE) MPI_Type_free(&type);
    }
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
};

class MpiCommunicator final : public Communicator {
 public:
  /// Works on a duplicate, so that its collectives never meet the program's own.
  explicit MpiCommunicator(MPI_Comm given) {
    int initialized = 0, between_groups = 0;
    MPI_Initialized(&initialized);
    if (initialized == 0 || finalized()) {
      throw UsageError("kiln::mpi::team works only between MPI_Init and MPI_Finalize.");
    }
    if (given != MPI_COMM_NULL) check(MPI_Comm_test_inter(given, &between_groups));
    if (given == MPI_COMM_NULL || between_groups != 0) {
      throw UsageError("kiln::mpi::team needs an intracommunicator that this rank belongs to.");
    }
    check(MPI_Comm_rank(given, &rank_));
    check(MPI_Comm_size(given, &size_));
    check(MPI_Comm_dup(given, &comm_));
  }
  ~MpiCommunicator() override {
    if (!finalized()) MPI_Comm_free(&comm_);
  }

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }

  /// Collective: this rank's number among those that share its memory.
  [[nodiscard]] std::size_t rank_on_node() const {
    MPI_Comm node = MPI_COMM_NULL;
    int number = 0;
    check(MPI_Comm_split_type(comm(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
    check(MPI_Comm_rank(node, &number));
    check(MPI_Comm_free(&node));
    return number;
  }

  void minimum(std::span<std::uint64_t> numbers) const override { reduce(numbers, MPI_MIN); }
  void sum(std::span<std::uint64_t> numbers) const override { reduce(numbers, MPI_SUM); }

  void sum_of_earlier(std::span<std::uint64_t> numbers) const override {
    for_each_block(numbers, [&](std::uint64_t* block, int count) {
      check(MPI_Exscan(MPI_IN_PLACE, block, count, MPI_UINT64_T, MPI_SUM, comm()));
    });
    if (rank_ == 0) std::ranges::fill(numbers, 0);
  }

  void broadcast(std::span<std::byte> bytes, std::size_t root) const override {
    for_each_block(bytes, [&](std::byte* block, int count) {
      check(MPI_Bcast(block, count, MPI_BYTE, static_cast<int>(root), comm()));
    });
  }

  void all_gather(void* table, std::size_t entry_bytes) const override {
    check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, table, static_cast<int>(entry_bytes),
                        MPI_BYTE, comm()));
  }

  void all_to_all(std::span<std::uint64_t> numbers) const override {
    const std::vector<std::uint64_t> sent(numbers.begin(), numbers.end());
    check(MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, numbers.data(), 1, MPI_UINT64_T, comm()));
  }

  void exchange(std::span<const Message> sends, std::span<const Message> receives) const override {
    const auto ranks = comm();
    const Layouts out(sends, size()), in(receives, size());
    const std::vector<int> no_offsets(size());
    check(MPI_Alltoallw(MPI_BOTTOM, out.counts.data(), no_offsets.data(), out.types.data(),
                        MPI_BOTTOM, in.counts.data(), no_offsets.data(), in.types.data(), ranks));
  }

 private:
  [[nodiscard]] MPI_Comm comm() const {
    if (finalized()) throw UsageError("A team of MPI ranks cannot be used after MPI_Finalize.");
    return comm_;
  }

  void reduce(std::span<std::uint64_t> numbers, MPI_Op op) const {
    for_each_block(numbers, [&](std::uint64_t* block, int count) {
      check(MPI_Allreduce(MPI_IN_PLACE, block, count, MPI_UINT64_T, op, comm()));
    });
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

Executor executor_for_rank(std::size_t rank_on_node) {
  const ocl::Device preferred = default_device();
  const char* const choice = std::getenv("KILN_DEVICE");
  if (choice != nullptr && *choice != '\0' &&
      !boost::iequals(choice, "gpu", std::locale::classic())) {
    return default_executor();
  }
  std::vector<ocl::Device> alike = devices();
  std::erase_if(alike, [&](const ocl::Device& device) {
    return device.type() != preferred.type() || device.platform() != preferred.platform();
  });
  const ocl::Device& device = alike[rank_on_node % alike.size()];
  return device == preferred ? default_executor() : Executor(device);
}

}  // namespace

Team team(MPI_Comm communicator) {
  auto others = std::make_unique<MpiCommunicator>(communicator);
  const std::size_t rank_on_node = others->rank_on_node();
  return detail::team_of_ranks(
      std::move(others), [&] { return executor_for_rank(rank_on_node); }, 1);
}

Team team(MPI_Comm communicator, const Executor& executor, double weight) {
  return detail::team_of_ranks(
      std::make_unique<MpiCommunicator>(communicator), [&] { return executor; }, weight);
}

}  // namespace kiln::mpi

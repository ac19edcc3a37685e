// Messages from kernels to the host.
#include "runtime/exec/mailbox.hpp"

#include "engine/primitives/primitives.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/executors.hpp"

namespace kiln::test {
namespace {

// Stores `stored`, and posts `posted` unless that is zero.
void send(detail::Storage& storage, std::uint32_t stored, std::uint32_t posted) {
  const Executor& e = executor_of(storage);
  detail::Skeleton skeleton = {"send", {}};
  add_mailbox(skeleton);
  std::string text;
  for (const auto& [name, value] : skeleton.constants) {
    text += "#define " + std::string(name) + " " + std::to_string(value) + "\n";
  }
  text += std::string(skeleton.sources.front()) + R"(
kernel void send(global uint* x, uint stored, uint posted, MAILBOX_PARAMS) {
  *x = stored;
  if (posted != 0) POST(MAILBOX_ARGS, uint, posted);
})";
  const detail::Message message = reserve_copy(storage, 4);
  const detail::Argument arguments[] = {{&storage},
                                        {nullptr, &stored, 4},
                                        {nullptr, &posted, 4},
                                        message.mailbox,
                                        {nullptr, &message.sequence, 8}};
  enqueue(e, *program_of(e, text).program, {"send"}, arguments);
}

TEST_CASE("a read takes a message while it lasts, and otherwise the device's memory") {
  const detail::DeviceTraits traits = traits_for(Form::gpu);
  if (!traits.mailbox) SKIP(traits.name << " has no mailbox");
  const Executor e = detail::make_executor(default_device(), traits);
  const auto first = detail::allocate(e, 4), later = detail::allocate(e, 4);
  send(*first, 1, 2);
  CHECK(download(*first, 1) == Words{2});
  for (std::size_t k = 1; k < detail::mailbox_slots; ++k) send(*later, 3, 4);
  CHECK(download(*first, 1) == Words{2});
  send(*later, 5, 6);
  CHECK(download(*first, 1) == Words{1});
  CHECK(download(*later, 1) == Words{6});

  // After a message that never came, the executor does without.
  send(*later, 7, 0);
  CHECK(download(*later, 1) == Words{7});
  send(*later, 8, 9);
  CHECK(download(*later, 1) == Words{8});
}

}  // namespace
}  // namespace kiln::test

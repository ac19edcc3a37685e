// A trace: the recording of the hooks that one skeleton needs.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include <kiln/dsl/function.hpp>

namespace kiln::detail {

struct Recording;

/// In a hook's signature, the position of an element. The hook receives a `Value<int64_t>`. Past
/// the first parameter, it is a position that all lanes of a pack share.
struct Index {};
using IndexValue = Value<std::int64_t>;

/// Borrows a recording from its thread, so that a warm trace allocates nothing. Copies share it,
/// and only one thread at a time may use them.
class Trace {
 public:
  Trace();
  Trace(const Trace& other);
  Trace& operator=(Trace other);
  ~Trace();

  /// Records the function `name`, which must be a literal. A null parameter is the index, and a
  /// null result is void. `body` fills `results` on each path.
  void record(std::string_view name, std::initializer_list<const Type*> parameters,
              const Type* result, std::span<Term> results, Body body);

  [[nodiscard]] Recording& recording() const { return *recording_; }

 private:
  Recording* recording_;
};

/// Fills `leaves` with a parameter of the hook being recorded.
void parameter_leaves(std::size_t position, std::span<Term> leaves);

template <class P>
using HookElement = std::conditional_t<std::same_as<P, Index>, std::int64_t, P>;

template <class P>
const Type* hook_type() {
  if constexpr (Element<P>) {
    return &type_of<P>();
  } else {
    return nullptr;
  }
}

template <class P>
Value<HookElement<P>> hook_parameter(std::size_t position) {
  Terms<HookElement<P>> leaves;
  parameter_leaves(position, leaves);
  return from_terms<Value<HookElement<P>>>(leaves.data());
}

template <class R, class... P, class F, std::size_t... I>
void record_hook(Trace& trace, std::string_view name, const F& f, R (*)(P...),
                 std::index_sequence<I...>) {
  const auto run = [&] { return invoke_on_copies(f, hook_parameter<P>(I)...); };
  if constexpr (std::is_void_v<R>) {
    trace.record(name, {hook_type<P>()...}, nullptr, {}, [&] { run(); });
  } else {
    static_assert(
        ConvertsTo<decltype(run()), R>,
        "The lambda returns a type that does not convert to the one the algorithm needs.");
    Terms<R> results;
    trace.record(name, {hook_type<P>()...}, &type_of<R>(), results,
                 [&] { results = result_terms<R>(run()); });
  }
}

template <class R, class... P>
std::index_sequence_for<P...> positions_of(R (*)(P...));

/// Records `f` as the hook `name`, converting its result to that of `Signature`.
template <class Signature, class F>
void trace_hook(Trace& trace, std::string_view name, const F& f) {
  constexpr Signature* signature = nullptr;
  record_hook(trace, name, f, signature, decltype(positions_of(signature)){});
}

}  // namespace kiln::detail

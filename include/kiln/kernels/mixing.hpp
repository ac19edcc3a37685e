// Functions that cross between lambdas and OpenCL C, in both directions.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <kiln/dsl/memory.hpp>
#include <kiln/dsl/trace.hpp>
#include <kiln/ranges/expressions/operators.hpp>

namespace kiln {
namespace detail {

struct ModuleState;

/// The result of a function, and then its parameters.
using SignatureTypes = std::vector<const Type*>;

template <class Signature>
struct MixedSignature {
  static_assert(never<Signature>,
                "Give a signature such as float(float, int), whose result and parameters are "
                "element types passed by value.");
  static SignatureTypes types();
};

template <Element R, Element... P>
struct MixedSignature<R(P...)> {
  static_assert(!(std::same_as<R, half> || ... || std::same_as<P, half>),
                "OpenCL C cannot pass a half by value on every device. Use float.");
  static SignatureTypes types() { return {&type_of<R>(), &type_of<P>()...}; }
};

std::shared_ptr<const External> import_function(const ModuleState& module, const std::string& name,
                                                const SignatureTypes& types);

std::string print_export(const Trace& trace, const std::string& name, const SignatureTypes& types);

}  // namespace detail

/// A function of a module, made by `Module::function`. It runs on a device only.
template <class Signature>
class ModuleFunction;

template <class R, class... P>
class ModuleFunction<R(P...)> {
 public:
  /// Inside a lambda. Each argument converts to its parameter's type.
  template <detail::Operand... X>
  detail::Result<R, detail::Hybrid<R>, X...> operator()(const X&... x) const {
    static_assert(sizeof...(X) == sizeof...(P),
                  "A module's function takes one argument for each parameter of its signature.");
    std::array<detail::Term, (detail::leaf_count<P> + ... + 0)> arguments;
    if constexpr (sizeof...(X) == sizeof...(P)) {
      [[maybe_unused]] auto append = [next = arguments.data()](const auto& leaves) mutable {
        for (const detail::Term& leaf : leaves) *next++ = leaf;
      };
      (append(detail::terms<P>(x)), ...);
    }
    detail::Terms<R> results;
    detail::call_external(function_, {}, arguments, results);
    return detail::from_terms<detail::Result<R, detail::Hybrid<R>, X...>>(results.data());
  }

  /// On device ranges, as an expression.
  template <class... X>
  requires detail::ExpressionOperands<X...>
  auto operator()(X&&... x) const { return detail::elementwise(*this, std::forward<X>(x)...); }

 private:
  friend class Module;
  explicit ModuleFunction(std::shared_ptr<const detail::External> function)
      : function_(std::move(function)) {}

  std::shared_ptr<const detail::External> function_;
};

/// A lambda in OpenCL C, for `ModuleOptions::functions`.
struct ExportedFunction {
  std::string name;
  std::string source;
  detail::SignatureTypes detail_types;
};

/// Traces `f` now, with the present values of the scalars that it captures. It may capture no
/// buffer.
template <class Signature, class F>
ExportedFunction export_function(std::string name, const F& f) {
  detail::SignatureTypes types = detail::MixedSignature<Signature>::types();
  detail::Trace trace;
  detail::trace_hook<Signature>(trace, "exported", f);
  std::string source = detail::print_export(trace, name, types);
  return {std::move(name), std::move(source), std::move(types)};
}

/// A struct's definition in OpenCL C, for `ModuleOptions::types`.
struct ExportedType {
  const detail::Type* detail_type;
};

/// Defines `T` and the structs in it, under their C++ names and with the host's layout.
template <Element T>
ExportedType export_type() {
  return {&detail::type_of<T>()};
}

}  // namespace kiln

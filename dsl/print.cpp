// Turns a call of kiln::print into one of printf.
#include <kiln/dsl/print.hpp>

#include <fmt/printf.h>

#include <bit>
#include <cstring>

#include <kiln/dsl/memory.hpp>

namespace kiln::detail {
namespace {

// One conversion of printf, and the type that it takes.
struct Conversion {
  const char* format;
  const Type* type;
};

Conversion conversion_for(Kind kind) {
  if (kind == Kind::f64) return {"%.15g", &type_of<double>()};
  if (is_float(kind)) return {"%.7g", &type_of<float>()};
  if (kind == Kind::u64) return {"%lu", &type_of<std::uint64_t>()};
  if (kind == Kind::i64) return {"%ld", &type_of<std::int64_t>()};
  if (kind == Kind::u32) return {"%u", &type_of<std::uint32_t>()};
  return {"%d", &type_of<int>()};
}

// Builds a call of printf in a trace, and the text itself on the host.
class Message {
 public:
  void add(std::string_view text) {
    for (const char c : text) {
      if (!tracing() || (c >= ' ' && c <= '~' && !std::strchr("\"\\?%", c))) {
        text_ += c;
      } else {
        text_ += c == '%' ? "%%" : c == '\n' ? "\\n" : fmt::format("\\{:03o}", std::uint8_t(c));
      }
    }
  }

  void add(const Term& value) {
    const auto [format, type] = conversion_for(value.kind);
    const Term x = convert(value, type->leaves[0].kind);
    if (tracing()) {
      text_ += format;
      types_.push_back(type);
      arguments_.push_back(x);
    } else if (is_float(x.kind)) {
      text_ += fmt::sprintf(format, std::bit_cast<double>(host_bits(x, Kind::f64)));
    } else if (x.kind == Kind::u64) {
      // Not by `format`, since the host's `long` may be narrower than the device's.
      text_ += fmt::to_string(host_bits(x, Kind::u64));
    } else {
      text_ += fmt::to_string(static_cast<std::int64_t>(host_bits(x, Kind::i64)));
    }
  }

  void send() const {
    if (!tracing()) return fmt::print("{}", text_);
    const External call = {"printf", "", fmt::format("\"{}\"", text_), types_};
    call_external(std::make_shared<External>(call), {}, arguments_, {});
  }

 private:
  std::string text_;
  std::vector<const Type*> types_;
  std::vector<Term> arguments_;
};

}  // namespace

void print_terms(std::string_view format, std::initializer_list<std::span<const Term>> values) {
  const auto refuse_format = [&] {
    refuse(fmt::format("kiln::print got {} values for \"{}\". Write {{}} for each of them, and "
                       "{{{{ or }}}} for a brace.",
                       values.size(), format)
               .c_str());
  };
  Message message;
  const auto* value = values.begin();
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::string_view next = format.substr(at, 2);
    if (next == "{}" && value != values.end()) {
      if (value->size() > 1) message.add("(");
      for (const Term& leaf : *value) {
        if (&leaf != value->data()) message.add(", ");
        message.add(leaf);
      }
      if (value->size() > 1) message.add(")");
      ++value;
      ++at;
      continue;
    }
    if (next == "{{" || next == "}}") {
      ++at;
    } else if (next[0] == '{' || next[0] == '}') {
      refuse_format();
    }
    message.add(next.substr(0, 1));
  }
  if (value != values.end()) refuse_format();
  message.send();
}

}  // namespace kiln::detail

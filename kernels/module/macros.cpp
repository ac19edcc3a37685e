// Expands macros by the rules of C99 6.10.3.
#include "kernels/module/macros.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "kernels/module/lines.hpp"

namespace kiln::detail {
namespace {

// A file's name needs far less than either.
constexpr std::size_t max_expanded_bytes = 1 << 16;
constexpr std::size_t max_argument_depth = 64;

struct Token {
  std::string text;  ///< Empty for an empty argument beside `##`.
  bool after_space = false;
  std::set<std::string> hidden = {};  ///< The macros that it came from, which it cannot call again.
};
using Tokens = std::vector<Token>;

struct BadExpansion {};

std::size_t token_size(std::string_view text) {
  if (const std::size_t word = leading_identifier(text).size()) return word;
  if (text.starts_with("##")) return 2;
  if (text.starts_with("...")) return 3;
  std::size_t size = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (size < text.size() && text[size] != text[0]) size += text[size] == '\\' ? 2 : 1;
    return std::min(size + 1, text.size());
  }
  if (text[0] < '0' || text[0] > '9') return 1;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    const bool sign = (c == '+' || c == '-') &&
                      std::string_view("eEpP").find(text[size - 1]) != std::string_view::npos;
    if (!sign && c != '.' && c != '_' && std::isalnum(static_cast<unsigned char>(c)) == 0) break;
  }
  return size;
}

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  for (std::size_t first = 0; (first = text.find_first_not_of(" \t\f\v")) < text.size();) {
    const std::size_t size = token_size(text.substr(first));
    tokens.push_back({std::string(text.substr(first, size)), first != 0});
    text.remove_prefix(first + size);
  }
  return tokens;
}

std::string spelling_of(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.after_space && !text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

Token stringized(Tokens tokens) {
  for (Token& token : tokens) {
    if (!token.text.starts_with('"') && !token.text.starts_with('\'')) continue;
    const std::string literal = string_literal(token.text);
    token.text = literal.substr(1, literal.size() - 2);
  }
  return {'"' + spelling_of(tokens) + '"'};
}

struct Macro {
  explicit Macro(std::string_view definition) : takes_arguments(definition.starts_with('(')) {
    if (takes_arguments) {
      const std::size_t end = definition.find(')');
      if (end == std::string_view::npos) throw BadExpansion{};
      bool named = false;
      for (const Token& token : tokens_of(definition.substr(1, end - 1))) {
        variadic = token.text == "...";
        if (variadic && !named) parameters.emplace_back("__VA_ARGS__");
        named = is_identifier(token.text);
        if (named) parameters.push_back(token.text);
      }
      definition.remove_prefix(end + 1);
    }
    body = tokens_of(definition);
  }

  bool takes_arguments;
  bool variadic = false;
  std::vector<std::string> parameters;
  Tokens body;
};

class Expander {
 public:
  explicit Expander(MacroLookup lookup) : lookup_(lookup) {}

  Tokens expand(const Tokens& tokens, std::size_t depth = 0) {
    if (depth > max_argument_depth) throw BadExpansion{};
    Tokens done;
    Tokens rest(tokens.rbegin(), tokens.rend());  // The next one is the last.
    while (!rest.empty()) {
      Token token = take(rest);
      const bool may_expand = is_identifier(token.text) && !token.hidden.contains(token.text);
      const std::string* const definition = may_expand ? lookup_(token.text) : nullptr;
      if (definition == nullptr ||
          (definition->starts_with('(') && (rest.empty() || rest.back().text != "("))) {
        done.push_back(std::move(token));
        continue;
      }
      spend(definition->size());
      const Macro macro(*definition);
      const std::vector<Tokens> arguments = take_arguments(macro, rest, token.hidden);
      token.hidden.insert(token.text);
      Tokens result = substitute(macro, arguments, depth);
      if (!result.empty()) result.front().after_space = token.after_space;
      for (; !result.empty(); result.pop_back()) {
        spend(token.hidden.size());
        result.back().hidden.insert(token.hidden.begin(), token.hidden.end());
        rest.push_back(std::move(result.back()));
      }
    }
    return done;
  }

 private:
  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > max_expanded_bytes) throw BadExpansion{};
  }

  Token take(Tokens& rest) {
    if (rest.empty()) throw BadExpansion{};
    Token token = std::move(rest.back());
    rest.pop_back();
    spend(token.text.size());
    return token;
  }

  // A call stays hidden only from the macros that all of it came from.
  std::vector<Tokens> take_arguments(const Macro& macro, Tokens& rest,
                                     std::set<std::string>& hidden) {
    if (!macro.takes_arguments) return {};
    take(rest);
    std::vector<Tokens> arguments(1);
    Token token = take(rest);
    for (int open = 0; open > 0 || token.text != ")"; token = take(rest)) {
      open += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
      const bool takes_rest = macro.variadic && arguments.size() == macro.parameters.size();
      if (token.text == "," && open == 0 && !takes_rest) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(token);
      }
    }
    std::erase_if(hidden, [&](const std::string& name) { return !token.hidden.contains(name); });
    if (macro.parameters.empty() && arguments.size() == 1 && arguments[0].empty()) return {};
    if (macro.variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
    if (arguments.size() != macro.parameters.size()) throw BadExpansion{};
    return arguments;
  }

  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, std::size_t depth) {
    const Tokens& body = macro.body;
    const auto argument_at = [&](std::size_t k) -> const Tokens* {
      if (k >= body.size()) return nullptr;
      const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), body[k].text);
      return found == macro.parameters.end() ? nullptr
                                             : &arguments[found - macro.parameters.begin()];
    };
    const auto pastes_at = [&](std::size_t k) { return k < body.size() && body[k].text == "##"; };
    Tokens result;
    for (std::size_t k = 0; k < body.size(); ++k) {
      if (pastes_at(k)) continue;
      const bool pasted = !result.empty() && pastes_at(k - 1);
      const bool after_space = body[k].after_space;
      Tokens part = {body[k]};
      if (body[k].text == "#" && argument_at(k + 1) != nullptr) {
        part = {stringized(*argument_at(++k))};
      } else if (const Tokens* const argument = argument_at(k)) {
        part = pasted || pastes_at(k + 1) ? *argument : expand(*argument, depth + 1);
        if (part.empty()) part.emplace_back();
      }
      spend(spelling_of(part).size());
      part.front().after_space = after_space;
      if (pasted) result.back().text += part.front().text;
      result.insert(result.end(), part.begin() + (pasted ? 1 : 0), part.end());
    }
    std::erase_if(result, [](const Token& token) { return token.text.empty(); });
    return result;
  }

  MacroLookup lookup_;
  std::size_t spent_ = 0;
};

}  // namespace

std::optional<std::string> expand_macros(std::string_view text, MacroLookup lookup) try {
  return spelling_of(Expander(lookup).expand(tokens_of(text)));
} catch (const BadExpansion&) {
  return std::nullopt;
}

}  // namespace kiln::detail

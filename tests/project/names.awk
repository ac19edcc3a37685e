# Finds the C++ names that a layer takes from a layer that it must not know.
#
# Each line of input is a layer, one of its files, and the layers that it may know. The types,
# concepts, constants, functions and macros that a layer defines at namespace scope are its names; a
# bare declaration defines nothing. Comments and string literals are passed over. This is no
# compiler: a name that a known layer also defines, as an overload or a member, is taken as that one.

{
  layer = $1
  file = $2
  for (k = 3; k <= NF; ++k) knows[layer, $k]
  layers[layer]
  layer_of[file] = layer
  read_tokens()
  note_definitions()
  note_uses()
}

END {
  for (k = 1; k <= uses; ++k) {
    split(use[k], part, SUBSEP)
    file = part[1]
    if ((file, part[3]) in local) continue
    # The name may belong to any of the namespaces that enclose its use.
    foreign = ""
    for (scope = part[4]; !is_known(scope part[3]); sub(/[^:]+::$/, "", scope)) {
      if (foreign == "" && (scope part[3]) in definers) foreign = scope part[3]
      if (scope != "") continue
      if (foreign != "") print file ":" part[2] ": " foreign ", of" definers[foreign]
      break
    }
  }
  for (k = 1; k <= members; ++k) {
    split(member[k], part, SUBSEP)
    if (part[3] in definers && !((layer_of[part[1]], part[3]) in defines) && !((part[1], part[3]) in local))
      print part[1] ":" part[2] ": defines a member of " part[3] ", of" definers[part[3]]
  }
}

function is_known(name, other) {
  for (other in layers) {
    if (!((layer_of[file], other) in knows)) continue
    if ((other, name) in defines || (other, name) in has_member) return 1
  }
  return 0
}

function is_word(text) { return text ~ /^[A-Za-z_]/ }

# Fills token[1..count], with the line of each. The tokens of a macro's body are marked.
function read_tokens(line, number, rest, in_directive, continued, closer, at, text) {
  count = 0
  while ((getline line < file) > 0) {
    ++number
    in_directive = (in_directive && continued) || (closer == "" && line ~ /^ *#/)
    continued = line ~ /\\$/
    if (match(line, /^ *# *define +[A-Za-z_0-9]+/)) {
      text = substr(line, 1, RLENGTH)
      sub(/.* /, "", text)
      define(text)
    }
    for (rest = line ~ /^ *# *include/ ? "" : line; rest != "";) {
      if (closer != "") {
        if (!(at = index(rest, closer))) break
        rest = substr(rest, at + length(closer))
        closer = ""
      }
      if (!match(rest, /\/\/|\/\*|R"\(|"([^"\\]|\\.)*"|'([^'\\]|\\.)'|[0-9][A-Za-z_0-9'.]*|[A-Za-z_][A-Za-z_0-9]*|::|->|[<>=!]=|[^ \\]/)) break
      text = substr(rest, RSTART, RLENGTH)
      rest = substr(rest, RSTART + RLENGTH)
      if (text == "//") break
      if (text == "/*" || text == "R\"(") closer = text == "/*" ? "*/" : ")\""
      if (text == "/*") continue
      token[++count] = text ~ /"/ ? "\"" : text
      line_of[count] = number
      in_macro[count] = in_directive
    }
  }
  close(file)
  token[count + 1] = ""
}

function define(name) {
  if ((layer, name) in defines) return
  defines[layer, name]
  definers[name] = definers[name] " " layer
}

# Notes `name`, which the scope that is open defines.
function note(name) {
  if (kind[depth] == "class") has_member[layer, name]
  if (kind[depth] == "namespace") define(prefix[depth] name)
  if (kind[depth] != "namespace") local[file, name]
}

# Splits the file into statements, and follows its scopes. A namespace other than kiln and detail
# becomes a prefix of the names in it.
function note_definitions(at, text, parentheses) {
  depth = words = 0
  kind[0] = "namespace"
  prefix[0] = ""
  for (at = 1; at <= count; ++at) {
    prefix_at[at] = prefix[depth]
    in_body[at] = kind[depth] == "body" || in_macro[at]
    if (in_macro[at]) continue
    text = token[at]
    parentheses += (text == "(") - (text == ")")
    if (parentheses > 0 || text !~ /^[{};]$/) {
      word[++words] = text
      line_of_word[words] = line_of[at]
      continue
    }
    word[words + 1] = text
    opened = "body"
    inner_prefix = prefix[depth]
    if (kind[depth] != "body" && text != "}") read_statement(text == "{")
    if (text == "{") {
      kind[++depth] = opened
      prefix[depth] = inner_prefix
    }
    if (text == "}") --depth
    words = 0
  }
}

# Reads word[1..words], which stand before a brace or a semicolon outside any function.
function read_statement(has_body, at, angles, parentheses, text) {
  for (at = 1; at <= words; ++at) {
    text = word[at]
    angles += parentheses ? 0 : (text == "<") - (text == ">")
    parentheses += (text == "(") - (text == ")")
    if (text ~ /^(operator|catch)$/) return
    if (angles > 0 || parentheses > 0) continue
    if (text == "namespace" && has_body) {
      opened = at == words || kind[depth] == "anonymous" ? "anonymous" : "namespace"
      while (++at <= words)
        if (is_word(word[at]) && word[at] !~ /^(kiln|detail)$/) inner_prefix = inner_prefix word[at] "::"
      return
    }
    if (text ~ /^(class|struct|union|enum)$/) {
      while (word[at + 1] ~ /^(class|[][]|nodiscard|maybe_unused)$/) ++at
      if (has_body && text != "enum") opened = "class"
      if ((has_body || kind[depth] == "class") && word[at + 2] !~ /^(<|::)$/) note(word[at + 1])
      return
    }
    if (!is_word(text) || text ~ /^(requires|decltype|noexcept|explicit|alignas|static_assert|KILN_.*)$/) continue
    if (word[at - 1] == "[") continue  # An attribute.
    if (word[at + 1] == "(" && word[at - 1] == "::") {
      if (has_body && word[at - 2] == "detail") note(text)
      if (has_body && word[at - 2] ~ /^[A-Z]/) member[++members] = file SUBSEP line_of_word[at] SUBSEP prefix[depth] word[at - 2]
      return
    }
    if (word[at + 1] == "=" || (word[at + 1] ~ /^[({;]$/ && (has_body || kind[depth] != "namespace")))
      return note(text)
    if (word[at + 1] == "(") return
  }
}

# A word that is no member is a use, unless it declares a variable or a parameter in this file.
function note_uses(at, name, before, first, owner) {
  for (at = 1; at <= count; ++at) {
    name = token[at]
    before = token[at - 1]
    if (!is_word(name) || before == "." || (before == "->" && name ~ /^[a-z]/)) continue
    if (before == "::") {
      for (first = at; token[first - 1] == "::" && is_word(token[first - 2]); first -= 2) {
        owner = token[first - 2]
        if (owner !~ /^(kiln|detail)$/) name = owner "::" name
      }
      if (token[first - 2] == ">" && token[first - 1] == "::") continue
    } else if (declares(before, name, token[at + 1], in_body[at])) {
      local[file, name]
      continue
    } else if (name ~ /^[a-z]/ && (name !~ /_/ || in_macro[at]) && token[at + 1] !~ /^[(<]$/) {
      continue  # A plain word that is not called, such as an enumerator.
    }
    if ((file, name) in used) continue
    used[file, name]
    use[++uses] = file SUBSEP line_of[at] SUBSEP name SUBSEP prefix_at[at]
  }
}

function declares(before, name, after, is_in_body) {
  if (before ~ /^(struct|class)$/ && after == "{") return is_in_body
  if (name ~ /^[a-z]/ && after == "(") return is_in_body && before ~ /^[A-Z]/
  if (before == "using") return after == "="
  if (name ~ /^[A-Z]/) return (is_word(before) || before ~ /^[>.]$/) && before !~ /^(const|return|struct)$/ && after ~ /^[,>=]$/
  return before ~ /^([A-Za-z_].*|[>&*])$/ && before != "return" && after ~ /^[=;,){:[]$/
}

// Spells types, attributes and affine expressions as MLIR does.
#pragma once

#include "bufinfer/types/node.hpp"

#include <array>
#include <charconv>
#include <string>
#include <vector>

namespace bufinfer {

/// How a ranked memref's layout is written.
enum class LayoutKind : std::uint8_t {
  Identity,   ///< Contiguous and row-major, which says more than its strides do.
  Strided,    ///< `strided<[...], offset: ...>`
  StridedMap, ///< An affine map, or a host's own layout, that has strides.
  Map,        ///< One that has none.
};

inline std::string_view nameOf(LayoutKind value) {
  return detail::nameAmong(value, {"identity", "strided", "strided-map", "map"});
}

namespace detail {

inline void appendNumber(std::string &out, std::int64_t number) {
  std::array<char, 24> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool startsIdentifier(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
constexpr bool continuesIdentifier(char c) {
  return startsIdentifier(c) || isDigit(c) || c == '$' || c == '.';
}

BUFINFER_APART inline void appendQuoted(std::string &out, std::string_view text) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  out += '"';
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\\')
      out += "\\\\";
    else if (c != '"' && byte >= ' ' && byte <= '~')
      out += c;
    else
      out += {'\\', hex[byte >> 4U], hex[byte & 15U]};
  }
  out += '"';
}

/// A bare identifier if `name` is one, else a string.
inline void appendName(std::string &out, std::string_view name) {
  bool bare = !name.empty() && startsIdentifier(name[0]);
  for (const char c : name)
    bare = bare && continuesIdentifier(c);
  if (bare)
    out += name;
  else
    appendQuoted(out, name);
}

class Speller {
public:
  /// `aliases` maps a node's id to the name that stands for it, if it has one.
  explicit Speller(std::string &output, Span<std::string_view> names = {})
      : out(output), aliases(names) {}

  BUFINFER_APART void spell(const Node *node) {
    if (!node)
      out += "<<null>>";
    else if (node->id < aliases.size() && !aliases[node->id].empty())
      out += aliases[node->id];
    else
      spellOut(*node);
  }

  /// Uses aliases for the node's parts only.
  BUFINFER_APART void spellOut(const Node &node) {
    if (node.kind < Kind::Unit)
      type(node);
    else if (node.kind < Kind::Constant)
      attribute(node);
    else
      expression(node, false);
  }

  /// Spells an affine expression with other names than `d0` and `s0`.
  void spellWithNames(const Node &node, Span<std::string> dims, Span<std::string> symbols) {
    dimNames = dims;
    symbolNames = symbols;
    expression(node, false);
  }

private:
  void list(Span<const Node *> nodes) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      out += i == 0 ? "" : ", ";
      elidingType(nodes[i]);
    }
  }

  /// In arrays and as a memory space, `1 : i64` is spelled `1`.
  void elidingType(const Node *node) {
    if (node && node->kind == Kind::Int && node->parts[0] && node->parts[0]->text == "i64")
      appendNumber(out, node->ints[0]);
    else
      spell(node);
  }

  void size(std::int64_t number) {
    if (number == kDynamic)
      out += '?';
    else
      appendNumber(out, number);
  }

  void strided(Ints stridesAndOffset) {
    out += "strided<[";
    for (std::size_t i = 0; i + 1 < stridesAndOffset.size(); ++i) {
      out += i == 0 ? "" : ", ";
      size(stridesAndOffset[i]);
    }
    out += ']';
    if (stridesAndOffset.back() != 0) {
      out += ", offset: ";
      size(stridesAndOffset.back());
    }
    out += '>';
  }

  void shaped(std::string_view opening, const Node &node) {
    out += opening;
    const auto scalable = node.kind == Kind::Vector ? std::uint64_t(node.ints.back()) : 0;
    for (std::uint32_t i = 0; i < node.rank; ++i) {
      const bool bracket = ((scalable >> i) & 1U) != 0;
      out += bracket ? "[" : "";
      size(node.ints[i]);
      out += bracket ? "]x" : "x";
    }
    spell(node.parts[0]);
    if (node.kind == Kind::MemRef && LayoutKind(node.ints.back()) != LayoutKind::Identity) {
      out += ", ";
      if (node.parts[2])
        spell(node.parts[2]);
      else
        strided(node.ints.subspan(node.rank, node.rank + 1));
    }
    if (node.parts.size() > 1 && node.parts[1]) {
      out += ", ";
      if (node.kind == Kind::Tensor)
        spell(node.parts[1]);
      else
        elidingType(node.parts[1]);
    }
    out += '>';
  }

  void function(const Node &node) {
    const auto inputs = static_cast<std::size_t>(node.ints[0]);
    const Span<const Node *> results = node.parts.subspan(inputs);
    const bool bare = results.size() == 1 && results[0] && results[0]->kind != Kind::Function;
    out += '(';
    list(node.parts.first(inputs));
    out += bare ? ") -> " : ") -> (";
    list(results);
    out += bare ? "" : ")";
  }

  void type(const Node &node) {
    switch (node.kind) {
    case Kind::Complex:
      return shaped("complex<", node);
    case Kind::Vector:
      return shaped("vector<", node);
    case Kind::Tensor:
      return shaped("tensor<", node);
    case Kind::UnrankedTensor:
      return shaped("tensor<*x", node);
    case Kind::MemRef:
      return shaped("memref<", node);
    case Kind::UnrankedMemRef:
      return shaped("memref<*x", node);
    case Kind::Function:
      return function(node);
    case Kind::Tuple:
      out += "tuple<";
      list(node.parts);
      out += '>';
      return;
    default:
      out += node.text;
    }
  }

  void typeSuffix(const Node *type) {
    if (type) {
      out += " : ";
      spell(type);
    }
  }

  void dictionary(const Node &node) {
    out += '{';
    for (std::size_t i = 0; i < node.parts.size(); i += 2) {
      out += i == 0 ? "" : ", ";
      appendName(out, node.parts[i]->text);
      if (node.parts[i + 1]->kind != Kind::Unit) {
        out += " = ";
        spell(node.parts[i + 1]);
      }
    }
    out += '}';
  }

  void affineMap(const Node &node) {
    const auto names = [&](std::string_view prefix, std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i)
        appendNumber((out += i == 0 ? "" : ", ") += prefix, i);
    };
    out += "affine_map<(";
    names("d", node.ints[0]);
    out += node.ints[1] == 0 ? ")" : ")[";
    names("s", node.ints[1]);
    out += node.ints[1] == 0 ? " -> (" : "] -> (";
    list(node.parts);
    out += ")>";
  }

  void attribute(const Node &node) {
    switch (node.kind) {
    case Kind::Unit:
      out += "unit";
      return;
    case Kind::Int:
      if (node.parts[0] && node.parts[0]->text == "i1") {
        out += node.ints[0] != 0 ? "true" : "false";
        return;
      }
      appendNumber(out, node.ints[0]);
      return typeSuffix(node.parts[0]);
    case Kind::String:
      appendQuoted(out, node.text);
      return typeSuffix(node.parts[0]);
    case Kind::Symbol:
      appendName(out += '@', node.text);
      if (node.parts[0]) {
        out += "::";
        attribute(*node.parts[0]);
      }
      return;
    case Kind::Array:
      out += '[';
      list(node.parts);
      out += ']';
      return;
    case Kind::IntArray:
      out += "array<";
      spell(node.parts[0]);
      for (std::size_t i = 0; i < node.ints.size(); ++i)
        appendNumber(out += i == 0 ? ": " : ", ", node.ints[i]);
      out += '>';
      return;
    case Kind::Dictionary:
      return dictionary(node);
    case Kind::TypeAttr:
      return spell(node.parts[0]);
    case Kind::AffineMap:
      return affineMap(node);
    case Kind::Strided:
      return strided(node.ints);
    default:
      out += node.text;
      typeSuffix(node.parts[0]);
    }
  }

  static bool isNegative(const Node &node) {
    return node.kind == Kind::Constant && node.ints[0] < 0 && node.ints[0] != INT64_MIN;
  }

  void variable(char prefix, Span<std::string> names, std::int64_t position) {
    if (static_cast<std::size_t>(position) < names.size())
      out += names[static_cast<std::size_t>(position)];
    else
      appendNumber(out += prefix, position);
  }

  /// A sum, with `a + b * -1` spelled `a - b`.
  void sum(const Node &left, const Node &right) {
    expression(left, false);
    if (isNegative(right))
      return appendNumber(out += " - ", -right.ints[0]);
    if (right.kind != Kind::Mul || !isNegative(*right.parts[1])) {
      out += " + ";
      return expression(right, false);
    }
    const std::int64_t factor = -right.parts[1]->ints[0];
    out += " - ";
    expression(*right.parts[0], factor != 1 || right.parts[0]->kind == Kind::Add);
    if (factor != 1)
      appendNumber(out += " * ", factor);
  }

  void expression(const Node &node, bool parenthesize) {
    if (node.kind == Kind::Constant)
      return appendNumber(out, node.ints[0]);
    if (node.kind == Kind::Dim)
      return variable('d', dimNames, node.ints[0]);
    if (node.kind == Kind::Sym)
      return variable('s', symbolNames, node.ints[0]);
    constexpr std::array<std::string_view, 4> words{" * ", " mod ", " floordiv ", " ceildiv "};
    const Node &left = *node.parts[0];
    const Node &right = *node.parts[1];
    out += parenthesize ? "(" : "";
    if (node.kind == Kind::Add) {
      sum(left, right);
    } else if (node.kind == Kind::Mul && isNegative(right) && right.ints[0] == -1) {
      out += '-';
      expression(left, true);
    } else {
      expression(left, true);
      out += words[std::size_t(node.kind) - std::size_t(Kind::Mul)];
      expression(right, true);
    }
    out += parenthesize ? ")" : "";
  }

  std::string &out;
  Span<std::string_view> aliases;
  Span<std::string> dimNames;
  Span<std::string> symbolNames;
};

BUFINFER_APART inline std::string spelling(const Node *node) {
  std::string out;
  Speller(out).spell(node);
  return out;
}

} // namespace detail
} // namespace bufinfer

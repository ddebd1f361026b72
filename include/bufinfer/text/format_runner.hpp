// Reads or prints a custom form that is stated as a `Format`.
#pragma once

#include "bufinfer/text/syntax.hpp"

namespace bufinfer::detail {

/// Runs the words of a format against a `Syntax`.
class FormatRunner {
public:
  explicit FormatRunner(Syntax &syntax) : s(syntax) {}

  BUFINFER_APART void run(Format format) {
    const std::string_view text = format.text();
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
      end = std::min(text.find(' ', at), text.size());
      if (end != at)
        word(text.substr(at, end - at));
    }
  }

private:
  void word(std::string_view text) {
    const std::string_view rest = text.substr(1);
    if (rest.empty() || text == "->")
      return s.token(text);
    switch (text[0]) {
    case '%':
      return operands(groupOf(text));
    case ',':
      if (s.optional(",", s.left(groupOf(text)) != 0))
        s.operand(groupOf(text));
      return;
    case ':':
      return types(rest[0]);
    case '=':
      return s.result(implied(rest));
    case '{':
      return s.attributes();
    case '$':
      s.attribute(rest);
      return;
    case '+':
      s.integer(rest.substr(0, rest.find(':')),
                rest.find(':') == std::string_view::npos
                    ? Type()
                    : s.context().scalar(rest.substr(rest.find(':') + 1)));
      return;
    case '#':
      return s.shortAttribute(text.substr(text.find('.') + 1), text);
    case '?':
      s.flag(rest);
      return;
    case '~':
      s.glue();
      return word(rest);
    case '[':
    case '(':
      return list(text.substr(0, 1), text.substr(1, text.size() - 2), text.substr(text.size() - 1));
    default:
      return s.token(text);
    }
  }

  static unsigned groupOf(std::string_view text) {
    return static_cast<unsigned>(text.back() - '0') % Signature::kMaxGroups;
  }

  void operands(unsigned group) {
    if (s.definition().operands.isSingle(group))
      s.operand(group);
    else
      s.operands(group);
  }

  void types(char which) {
    if (which == 'r')
      result = s.resultType();
    else if (which == 'R')
      for (std::size_t i = 0; s.item(i, s.op().results().size()); ++i)
        s.resultType();
    else if (const unsigned group = groupOf({&which, 1}); s.definition().operands.isSingle(group))
      spelled[group] = s.typeOf(group);
    else
      s.typesOf(group, s.count(group));
  }

  Type implied(std::string_view what) {
    if (what == "r")
      return result;
    if (what.size() == 1)
      return spelled[groupOf(what)];
    if (what[0] == 'e')
      return spelled[groupOf(what)].element();
    return what[0] == '!' ? s.context().opaqueType(what) : s.context().scalar(what);
  }

  void list(std::string_view open, std::string_view inside, std::string_view close) {
    const std::size_t mark = inside.find('%');
    if (mark == 0)
      s.operands(groupOf(inside), open, close);
    else
      s.intList(inside.substr(0, mark), mark == std::string_view::npos ? kNone : groupOf(inside),
                open, close);
  }

  Syntax &s;
  std::array<Type, Signature::kMaxGroups> spelled{};
  Type result;
};

/// Reads or prints the custom form of the op that `s` is about.
inline void runCustomForm(Syntax &s, const OpDefinition &definition) {
  if (definition.syntax)
    definition.syntax(s);
  else
    FormatRunner(s).run(definition.format);
}

} // namespace bufinfer::detail

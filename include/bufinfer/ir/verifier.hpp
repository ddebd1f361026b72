// What an op's own `verify` works with: ways to state a requirement, and to look up a symbol.
#pragma once

#include "bufinfer/ir/builder.hpp"
#include "bufinfer/ir/links.hpp"
#include "bufinfer/support/result.hpp"

namespace bufinfer {

/// Each check returns whether it holds, so they chain with `&&`. The first failure is reported as
/// `'dialect.op' op ...`, at the op that is being verified.
class Verifier {
public:
  explicit Verifier(const detail::Storage &store) : heldLinks(detail::linksOf(store)) {}

  bool expect(bool holds, const char *message) { return holds || fail({message}); }

  /// Joins text, numbers and types into the message. Always false.
  BUFINFER_APART bool fail(std::initializer_list<detail::Piece> message) {
    return failAt(current, message);
  }
  BUFINFER_APART bool failAt(Op op, std::initializer_list<detail::Piece> message) {
    if (!error)
      error = detail::errorAt(op.location(), {"'", op.name(), "' op ", detail::concat(message)});
    return false;
  }

  /// `what` must have the type `wanted`.
  bool expectType(Type actual, Type wanted, const char *what) {
    return actual == wanted ||
           fail({"expects ", what, " to have type '", wanted, "', but got '", actual, "'"});
  }

  /// `actual` must match `wanted` in number and types.
  template <class Types>
  bool expectTypes(ValueRange actual, const Types &wanted, const char *what) {
    if (actual.size() != wanted.size())
      return fail({"expects ", wanted.size(), " ", what, ", but got ", actual.size()});
    for (std::uint32_t i = 0; i < actual.size(); ++i)
      if (actual[i].type() != typeOf(wanted[i]))
        return fail({"expects #", i, " of the ", what, " to have type '", typeOf(wanted[i]),
                     "', but got '", actual[i].type(), "'"});
    return true;
  }

  /// `actual` must be `size` values of the type `wanted`.
  bool expectAll(ValueRange actual, std::size_t size, Type wanted, const char *what) {
    struct Repeated {
      std::size_t size() const { return count; }
      Type operator[](std::size_t /*index*/) const { return type; }
      std::size_t count;
      Type type;
    };
    return expectTypes(actual, Repeated{size, wanted}, what);
  }

  /// The op must have an attribute of this name and kind.
  bool expectAttr(std::string_view name, Kind kind) {
    return current.attr(name).is(kind) ||
           (optionalAttr(name, kind) && fail({"requires attribute '", name, "'"}));
  }
  bool optionalAttr(std::string_view name, Kind kind) {
    const Attribute attribute = current.attr(name);
    return !attribute || attribute.is(kind) || fail({"attribute '", name, "' has the wrong kind"});
  }

  /// Whether an op with the same definition, attributes and types has passed already. A costly
  /// check that looks at nothing else can then be skipped.
  bool isRepeat() const { return repeats; }

  /// The op that `symbol` names, or null.
  Op lookup(Attribute symbol) const { return links.lookup(current, symbol); }

  /// By value, zero at first: a memo for checks that would otherwise walk the same ops again.
  SideTable<std::uint8_t> marks;

protected:
  detail::Shared<const detail::Links> heldLinks;
  const detail::Links &links = *heldLinks;
  Op current;
  bool repeats = false;
  SharedDiagnostic error;

private:
  static Type typeOf(Type type) { return type; }
  static Type typeOf(Value value) { return value.type(); }
};

} // namespace bufinfer

// An op's custom form, stated once: the same calls read it and print it.
//
//     void syntax(Syntax &s) {        // %r = my.scale %x by 3 {...} : tensor<4xf32>
//       s.operand(0);
//       s.token("by");
//       s.integer("factor");
//       s.attributes();
//       s.token(":");
//       s.result(s.typeOf(0));
//     }
//
// Where a call takes a value to print, reading ignores it and returns what it read. While reading,
// `op()` is null, so such arguments are harmless. After an error every call returns nothing.
#pragma once

#include "bufinfer/ir/handles.hpp"

namespace bufinfer {

/// Splits a list of affine expressions into runs, each spelled `keyword(a, b)` or just `a`.
struct AffineGroups {
  std::string_view keyword;
  detail::Vector<std::int64_t> sizes;
};

/// Operands go by the number of their group in the op's signature. Attributes that the form spells
/// out are the op's properties, and go by name.
class Syntax {
public:
  Syntax(const Syntax &) = delete;
  Syntax &operator=(const Syntax &) = delete;

  bool reading() const { return !printed; }
  /// The op that is printed; null while reading.
  Op op() const { return printed; }
  const OpDefinition &definition() const { return opDefinition; }
  Context &context() const { return types; }

  // The primitives, which the reader and the printer each implement.

  /// A keyword or punctuation.
  virtual void token(std::string_view text) = 0;
  /// A token that may be missing.
  virtual bool optional(std::string_view text, bool present) = 0;
  /// Whether the token `text` comes next. It is neither consumed nor printed.
  virtual bool ahead(std::string_view text, bool present) = 0;
  /// Prints no space before the next token.
  virtual void glue() {}
  /// Prints a line break.
  virtual void newline() {}
  /// Refuses the text that is being read.
  virtual void fail(std::string_view /*message*/) {}

  virtual std::int64_t number(std::int64_t value) = 0;
  /// Any identifier.
  virtual std::string_view word(std::string_view value) = 0;
  /// Any text in angle brackets, these included.
  virtual std::string_view angled(std::string_view value) = 0;
  /// `@name`, as a string attribute.
  virtual Attribute symbolName(Attribute value) = 0;
  virtual Type type(Type value) = 0;
  virtual Attribute attributeValue(Attribute value) = 0;
  /// `dense<...>` without its type, which is `type`.
  virtual Attribute untypedElements(Attribute value, Type type) = 0;
  /// `(i, j) -> (j, i)`, without `affine_map<...>` around it.
  virtual Attribute bareMap(Attribute value) = 0;
  /// `{...}` if there is one; null if it is missing or empty.
  virtual Attribute dictionary(Attribute value) = 0;
  /// Sets all the op's properties at once.
  virtual void setProperties(Attribute /*dictionary*/) {}
  /// Adds to the op's `{...}`.
  virtual void setAttributes(Attribute /*dictionary*/) {}

  /// A property as far as it is known. `setProperty` with null does nothing.
  virtual Attribute property(std::string_view name) = 0;
  virtual void setProperty(std::string_view /*name*/, Attribute /*value*/) {}

  /// The next operand of `group`. Returns its type if that is known.
  virtual Type operand(unsigned group) = 0;
  /// How many operands of `group` have been read or printed.
  virtual std::uint32_t count(unsigned group) = 0;
  /// The type of the next operand of `group` whose type has not been spelled.
  virtual Type operandType(unsigned group) = 0;
  /// States, without spelling it, the type of that operand.
  virtual void impliedType(unsigned group, Type type) = 0;
  /// Affine expressions over operands, up to `close`: `%i + 1, symbol(%n)`. The map's dimensions
  /// and then its symbols are the next operands of `group`.
  virtual Attribute affineOperands(unsigned group, Attribute map, char close,
                                   AffineGroups *groups = nullptr) = 0;

  /// Adds a result whose type is not spelled.
  virtual void result(Type type) = 0;
  /// The type of the next result.
  virtual Type resultType() = 0;

  /// The name of the next argument of the next region's first block.
  virtual void argument(Value value) = 0;
  /// Sets the type of such an argument.
  virtual void argumentType(std::uint32_t /*index*/, Type /*type*/) {}
  /// `loc(...)` after the last `argument`, if it has one.
  virtual void argumentLoc(Value value) = 0;
  /// The next region. With `implicitEnd`, a missing block or terminator is added.
  virtual Region region(bool implicitEnd = false) = 0;
  /// The next region has no blocks, and is not spelled.
  virtual void emptyRegion() = 0;
  /// Only while reading: the next region is not spelled, and its block yields the result of one op
  /// called `name`, a `word`. That op takes the `arguments` at the positions `operands`, and gives
  /// the type of the last argument.
  virtual void oneOpRegion(std::string_view /*name*/, Attribute /*attributes*/,
                           Span<Type> /*arguments*/, Span<std::uint32_t> /*operands*/) {}
  /// The next successor's label.
  virtual void successor() = 0;

  // Common phrases, written once on top of the primitives.

  /// Drives a list: `for (unsigned i = 0; s.item(i, size, "]"); ++i)`. It handles the commas, and
  /// stops before `close`; with no `close`, the list has at least one item.
  bool item(std::size_t index, std::size_t size, std::string_view close = {}) {
    if (index > 0)
      return optional(",", index < size);
    return close.empty() ? reading() || size > 0 : !ahead(close, size == 0);
  }

  /// A token with no space before it.
  void glued(std::string_view text) {
    glue();
    token(text);
  }

  /// How many operands of `group` are left to print.
  std::uint32_t left(unsigned group) {
    return reading() ? 0 : op().groupSpan(group).size - count(group);
  }

  /// `%a, %b`: the next `size` operands of `group`, or all that are left. Returns how many.
  BUFINFER_HOT std::uint32_t operands(unsigned group, std::uint32_t size = kNone) {
    size = std::min(size, left(group));
    std::uint32_t i = 0;
    for (; i == 0 ? ahead("%", size > 0) : optional(",", i < size); ++i)
      operand(group);
    return i;
  }
  /// `[%a, %b]`
  BUFINFER_HOT void operands(unsigned group, std::string_view open, std::string_view close) {
    glued(open);
    operands(group);
    token(close);
  }
  /// `%a, %b`, one from each group from `first` to `last`.
  void eachOperand(unsigned first, unsigned last) {
    for (unsigned group = first; group <= last; ++group) {
      if (group != first)
        token(",");
      operand(group);
    }
  }

  /// The type of the one operand of `group`.
  Type typeOf(unsigned group) { return operandType(group); }
  /// `f32, i1`: the types of the next `size` operands of `group`.
  void typesOf(unsigned group, std::uint32_t size) {
    for (std::uint32_t i = 0; i < size; ++i) {
      if (i != 0)
        token(",");
      operandType(group);
    }
  }
  /// `%a, %b : f32, i1`, or nothing. Returns how many.
  BUFINFER_HOT std::uint32_t typedOperands(unsigned group, std::uint32_t size = kNone) {
    size = operands(group, size);
    if (size != 0)
      token(":");
    typesOf(group, size);
    return size;
  }

  /// `f32` or `(f32, i1)`
  void resultTypes() {
    const ValueRange results = op().results();
    if (!optional("(", results.size() != 1 || results[0].type().is(Kind::Function))) {
      resultType();
      return;
    }
    for (std::size_t i = 0; item(i, results.size(), ")"); ++i)
      resultType();
    token(")");
  }
  /// `-> f32`, `-> (f32, i1)`, or nothing.
  void arrowResults() {
    if (optional("->", !op().results().empty()))
      resultTypes();
  }
  /// `: (f32, i1) -> f32` or an alias of that, for all operands and results. With `toArguments`,
  /// the arguments of the next region get the operands' types.
  void functionalType(bool toArguments = false) {
    token(":");
    const Type aliased = ahead("!", false) ? type({}) : Type();
    if (!aliased)
      token("(");
    std::uint32_t index = 0;
    for (unsigned group = 0; group < std::max(definition().operands.size(), 1U); ++group)
      for (std::uint32_t rest = count(group); rest > 0; --rest, ++index) {
        if (aliased)
          impliedType(group, aliased.inputs()[index]);
        else if (index != 0)
          token(",");
        const Type input = aliased ? aliased.inputs()[index] : operandType(group);
        if (toArguments)
          argumentType(index, input);
      }
    if (!aliased) {
      token(")");
      token("->");
      return resultTypes();
    }
    if (!aliased.is(Kind::Function) || aliased.inputs().size() != index)
      fail("expected a function type with one input for each operand");
    for (const Type output : aliased.results())
      result(output);
  }
  /// `{...} : source-type keyword result-type`
  Type conversion(std::string_view keyword, unsigned group = 0) {
    attributes();
    token(":");
    typeOf(group);
    token(keyword);
    return resultType();
  }

  /// The op's `{...}`, if it has one.
  void attributes() { setAttributes(dictionary(op().attributes())); }
  /// `attributes {...}`, if it has any.
  Attribute keywordAttributes(std::string_view keyword = "attributes") {
    if (!optional(keyword, op().attributes().numEntries() != 0))
      return {};
    if (!ahead("{", true))
      token("{");
    const Attribute entries = dictionary(op().attributes());
    setAttributes(entries);
    return entries;
  }

  /// Any attribute.
  Attribute attribute(std::string_view name) { return set(name, attributeValue(property(name))); }
  /// A bare integer, stored with `type` or as an `i64`.
  std::int64_t integer(std::string_view name, Type type = {}) {
    const std::int64_t value = number(property(name).integer());
    if (reading())
      setProperty(name, context().integer(value, type));
    return value;
  }
  /// A keyword that stands for a unit attribute.
  bool flag(std::string_view keyword, std::string_view name = {}) {
    name = name.empty() ? keyword : name;
    const bool present = optional(keyword, static_cast<bool>(property(name)));
    if (present && reading())
      setProperty(name, context().unit());
    return present;
  }
  /// One of `cases`, bare or quoted, stored as its position.
  void enumeration(std::string_view name, Span<std::string_view> cases, Type type = {}) {
    const std::int64_t held = property(name).integer();
    const bool quoted = optional("\"", false);
    for (std::size_t i = 0; i < cases.size(); ++i)
      if (optional(cases[i], std::cmp_equal(held, i)) && (!quoted || optional("\"", false)))
        return setProperty(name, context().integer(static_cast<std::int64_t>(i), type));
    fail(detail::concat({"expected a valid keyword for attribute '", name, "'"}));
  }
  /// `<fast>`, short for a dialect's attribute such as `#arith.fastmath<fast>`.
  void shortAttribute(std::string_view name, std::string_view prefix) {
    const std::string_view held = property(name).text();
    if (ahead("#", !held.starts_with(prefix))) {
      attribute(name);
      return;
    }
    const std::string_view body = angled(held.substr(std::min(held.size(), prefix.size())));
    if (reading())
      setProperty(name, context().opaqueAttr(detail::concat({prefix, body})));
  }
  /// `keyword<fast>`, or nothing.
  void optionalShortAttribute(std::string_view keyword, std::string_view name,
                              std::string_view prefix) {
    if (!optional(keyword, static_cast<bool>(property(name))))
      return;
    glue();
    shortAttribute(name, prefix);
  }

  /// `[1, %n, 3]`: an `array<i64>` with `kDynamic` for each operand of `group`. Without a group it
  /// has numbers only. Returns its length.
  BUFINFER_HOT std::size_t intList(std::string_view name, unsigned group = kNone,
                                   std::string_view open = "[", std::string_view close = "]",
                                   Type element = {}) {
    const Attribute given = reading() ? Attribute() : property(name);
    const bool isUsual = !element && open == "[" && close == "]";
    if (const Attribute plain = isUsual ? plainInts(given) : Attribute())
      return set(name, plain).ints().size();
    const Ints held = given.ints();
    detail::Vector<std::int64_t> &numbers = scratchInts();
    numbers.clear();
    token(open);
    for (std::size_t i = 0; item(i, held.size(), close); ++i) {
      const std::int64_t value = i < held.size() ? held[i] : 0;
      const bool dynamic = group != kNone && ahead("%", value == kDynamic);
      if (dynamic)
        operand(group);
      numbers.push_back(dynamic ? kDynamic : number(value));
    }
    token(close);
    if (reading())
      setProperty(name, context().ints(numbers, element));
    return numbers.size();
  }

  /// `%i = %a, %j = %b` in parentheses: arguments of the next region, from `first` on, each with an
  /// operand of `group`. Returns how many.
  std::uint32_t assignments(unsigned group, ValueRange arguments) {
    std::uint32_t i = 0;
    token("(");
    for (; item(i, arguments.size(), ")"); ++i) {
      argument(arguments[i]);
      argumentLoc(arguments[i]);
      token("=");
      operand(group);
    }
    token(")");
    return i;
  }

protected:
  Syntax(const OpDefinition &definition, Context &context, Op op)
      : opDefinition(definition), types(context), printed(op) {}
  ~Syntax() = default;

private:
  virtual detail::Vector<std::int64_t> &scratchInts() = 0;
  /// `[1, 2]` in one step. Null, with nothing done, for a list that has more than small numbers.
  virtual Attribute plainInts(Attribute value) = 0;

  Attribute set(std::string_view name, Attribute value) {
    setProperty(name, value);
    return value;
  }

  const OpDefinition &opDefinition;
  Context &types;
  Op printed;
};

} // namespace bufinfer

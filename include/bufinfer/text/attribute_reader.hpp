// Reads types and attributes, which nest in each other. What the IR has no use for stays text.
#pragma once

#include "bufinfer/support/side_table.hpp"
#include "bufinfer/text/affine_reader.hpp"
#include "bufinfer/text/annexes.hpp"
#include "bufinfer/text/dialect_spellings.hpp"
#include "bufinfer/text/elements.hpp"
#include "bufinfer/text/repeats.hpp"

namespace bufinfer::detail {

class AttributeReader {
public:
  AttributeReader(Scanner &scanner, Context &types)
      : in(scanner), context(types), repeats(scanner, expansionLimit(scanner)),
        spellings(expansionLimit(scanner)) {}

  BUFINFER_HOT Type type() {
    const std::string_view word = in.peekIdentifier();
    const bool bracketed = !word.empty() && in.cursor()[word.size()] == '<';
    const std::string_view text = bracketed ? repeats.upTo('>') : word;
    const Node *const *known = repeats.find(text);
    return known && *known ? repeats.skipType(text, *known)
                           : Type(readAndRemember(text, &AttributeReader::readType));
  }

  /// The same, sooner if it is `likely` and is spelled as it was not long ago.
  Type likelyType(Type likely) { return repeats.skipIfRecent(likely) ? likely : type(); }

  /// `[1, 2]` as an `array<i64>`. Null, with nothing read, unless the list is as simple as that.
  Attribute plainInts() {
    const char *start = in.cursor();
    if (*start != '[')
      return {};
    const char *close = start + 1;
    while (inClass(*close, kInPlainList))
      ++close;
    if (*close != ']')
      return {};
    const Node *&known = intLists[{start, static_cast<std::size_t>(close + 1 - start)}];
    if (known)
      in.moveTo(close + 1);
    else
      known = readInts();
    return Attribute(known);
  }

  /// `{name = value, ...}`; null if it is empty.
  BUFINFER_HOT Attribute dictionary() {
    return Attribute(remembered(repeats.upTo('}'), &AttributeReader::readDictionary));
  }

  BUFINFER_APART Attribute attribute() {
    const char *start = in.cursor();
    switch (in.peek()) {
    case '{': {
      const Attribute entries = dictionary();
      return entries ? entries : context.emptyDictionary();
    }
    case '[':
      return Attribute(remembered(start[1] == '[' ? repeats.upToListOfLists() : repeats.upTo(']'),
                                  &AttributeReader::readArray));
    case '"': {
      const std::string text(in.string());
      return context.string(text, optionalType());
    }
    case '@':
      return symbol();
    case '#':
      if (const Node *aliased = aliasOrDialect(); aliased || in.failed())
        return Attribute(aliased);
      return opaque(start);
    default:
      return isDigit(in.peek()) || in.peek() == '-' ? number() : keywordAttribute();
    }
  }

  /// `dense<...>` or its like, followed by its type unless that is `given`.
  BUFINFER_APART Attribute elements(Type given) {
    const char *start = in.cursor();
    if (in.peek() == '#')
      return attribute();
    const ElementsReader reader(in);
    const std::string_view text = in.since(start);
    const Type shaped = given ? given : optionalType();
    reader.check(shaped, context.i64());
    return context.opaqueAttr(text, shaped);
  }

  /// `loc(...)` if it follows, else null. After an op or an argument, `loc(#name)` may come before
  /// the alias.
  Attribute optionalLoc(bool trailing = true) {
    const char *start = in.cursor();
    if (in.peek() != 'l' || !in.consume("loc"))
      return {};
    in.expect('(');
    const char *inside = in.cursor();
    if (trailing && in.peek() == '#' && in.name().find('.') == std::string_view::npos) {
      locationAliases.push_back(in.since(inside));
    } else if (!in.failed()) {
      in.moveTo(inside);
      LocationReader(in, *this).location();
    }
    in.expect(')');
    return context.opaqueAttr(in.since(start));
  }

  /// At the end of the text, each such alias must have been defined.
  void checkLocationAliases() {
    for (const std::string_view name : locationAliases)
      if (const Node *const *value = aliases.find(name); !value || !isLocation(**value))
        return in.failAt(&name.front(), value ? "expected location attribute"
                                              : "operation location alias was never defined");
  }

  /// What follows the `@` at the cursor. Valid until the next string is read.
  std::string_view symbolName() {
    const char *start = in.cursor();
    in.expect('@');
    if (in.cursor() != start + 1)
      in.failAt(start, "expected a symbol name after '@'");
    return in.keywordOrString();
  }

  /// A list in parentheses, or one type without them.
  void resultTypes(Vector<Type> &types) {
    if (in.peek() == '(')
      typeList('(', ')', types);
    else
      types.push_back(type());
  }

  void typeList(char open, char close, Vector<Type> &types) {
    in.list(open, close, [&] { types.push_back(type()); });
  }

  /// Makes `name`, sigil included, stand for `value`, which was read from `text`. False if it is
  /// taken.
  bool defineAlias(std::string_view name, const Node *value, std::string_view text) {
    if (!isLocation(*value)) // There may be one for each op.
      spellings.defineAlias(name, text);
    return !exchange(aliases[name], value);
  }

private:
  friend class LocationReader<AttributeReader>;

  /// One count for all that nests, or the limits of several kinds would multiply.
  struct Nested {
    explicit Nested(AttributeReader &reader) : depth(reader.depth) {
      if (++depth > limits::kAttributeDepth)
        reader.in.fail(concat(
            {"types and attributes are nested more than ", limits::kAttributeDepth, " deep"}));
    }
    Nested(const Nested &) = delete;
    Nested &operator=(const Nested &) = delete;
    ~Nested() { --depth; }
    unsigned &depth;
  };

  static std::uint64_t expansionLimit(const Scanner &whole) {
    return limits::kExpansionBytes + (limits::kExpansionFactor * whole.rest().size());
  }

  /// What `read` reads, unless it is known to be `text`.
  const Node *remembered(std::string_view text, const Node *(AttributeReader::*read)()) {
    const Node *const *known = repeats.find(text);
    return known ? repeats.skip(text, *known) : readAndRemember(text, read);
  }

  BUFINFER_APART const Node *readAndRemember(std::string_view text,
                                             const Node *(AttributeReader::*read)()) {
    const Nested nested(*this);
    const Node *node = (this->*read)();
    repeats.remember(text, node);
    return node;
  }

  Type optionalType() { return in.consume(':') ? type() : Type(); }

  /// Of a dialect's type or attribute that was just skipped.
  std::string_view dialectText(const char *start) {
    return in.failed() ? in.since(start) : spellings.first(in.since(start));
  }

  Attribute opaque(const char *start) {
    const std::string_view text = dialectText(start);
    return context.opaqueAttr(text, optionalType());
  }

  /// After `#` or `!`: an alias's value, or else null with a dialect's own text skipped.
  const Node *aliasOrDialect() {
    const char *start = in.cursor();
    const std::string_view name = in.name();
    const std::string_view dialect = name.substr(0, name.find('.'));
    const bool dotted = dialect.size() != name.size();
    if ((dotted || in.touches('<')) &&
        (!startsIdentifier(start[1]) || dialect.find('-') != std::string_view::npos)) {
      in.failAt(start, "invalid dialect namespace");
    } else if (in.touches('<')) {
      in.balanced();
    } else if (!dotted) {
      if (const Node *const *value = aliases.find(in.since(start)))
        return repeats.reused(*value);
      in.failAt(start, concat({"undefined symbol alias id '", in.since(start), "'"}));
    }
    return nullptr;
  }

  BUFINFER_APART const Node *readType() {
    const char *start = in.cursor();
    Vector<Type> types;
    if (in.peek() == '!') {
      const Node *aliased = aliasOrDialect();
      return aliased ? aliased : context.opaqueType(dialectText(start)).raw();
    }
    if (in.peek() == '(') {
      Vector<Type> results;
      typeList('(', ')', types);
      in.expect("->");
      resultTypes(results);
      return context.function(types, results).raw();
    }
    Type made;
    if (in.consume("tensor")) {
      made = shaped(Kind::Tensor);
    } else if (in.consume("memref")) {
      made = shaped(Kind::MemRef);
    } else if (in.consume("vector")) {
      made = shaped(Kind::Vector);
    } else if (in.consume("complex")) {
      typeList('<', '>', types);
      if (types.size() == 1 && (types[0].is(Kind::Integer) || types[0].is(Kind::Float)))
        made = context.complex(types[0]);
    } else if (in.consume("tuple")) {
      typeList('<', '>', types);
      made = context.tuple(types);
    } else if (!in.peekIdentifier().empty()) {
      made = context.scalar(in.identifier());
    }
    if (!made)
      in.failAt(start, "expected a valid type");
    return made.raw();
  }

  /// `4x?x[8]x`
  void dimensions(Kind kind, Dims &shape, std::uint64_t &scalable) {
    for (char c = in.peek(); isDigit(c) || c == (kind == Kind::Vector ? '[' : '?'); c = in.peek()) {
      if (shape.size() == limits::kRank)
        return in.fail(concat({"rank is above the limit of ", limits::kRank}));
      if (in.consume('['))
        scalable |= std::uint64_t{1} << shape.size();
      if (in.consume('?'))
        shape.push_back(kDynamic);
      else if (in.rest().starts_with("0x")) // Not a hexadecimal number.
        shape.push_back((in.moveTo(in.cursor() + 1), 0));
      else
        shape.push_back(in.integer());
      if (c == '[')
        in.expect(']');
      if (kind == Kind::Vector && shape[shape.size() - 1] <= 0)
        in.fail("vector types must have positive constant sizes");
      in.expect('x');
    }
  }

  static bool isElementOf(Kind kind, Type element) {
    return element.is(Kind::Index) || element.is(Kind::Integer) || element.is(Kind::Float) ||
           (element.is(Kind::OpaqueType) && element.node().text != "none") ||
           (kind != Kind::Vector && (element.is(Kind::Complex) || element.is(Kind::Vector))) ||
           (kind == Kind::MemRef && element.isMemRef());
  }

  Type shaped(Kind kind) {
    in.expect('<');
    Dims shape;
    std::uint64_t scalable = 0;
    const bool ranked = kind == Kind::Vector || !in.consume('*');
    if (ranked)
      dimensions(kind, shape, scalable);
    else
      in.expect('x');
    const char *start = in.cursor();
    const Type element = type();
    if (!isElementOf(kind, element))
      in.failAt(start, "invalid element type");
    Type made;
    if (kind == Kind::Vector)
      made = context.vector(shape, element, scalable);
    else if (kind == Kind::MemRef)
      made = memref(ranked, shape, element);
    else if (ranked)
      made = context.tensor(shape, element,
                            in.consume(',') && in.peek() != '>' ? attribute() : Attribute());
    else
      made = context.unrankedTensor(element);
    in.expect('>');
    return made;
  }

  Type memref(bool ranked, Ints shape, Type element) {
    const char *start = in.cursor();
    Attribute layout;
    Attribute space = in.consume(',') ? attribute() : Attribute();
    if (space.is(Kind::Strided) || space.is(Kind::AffineMap))
      layout = exchange(space, in.consume(',') ? attribute() : Attribute());
    if (!isMemorySpace(space))
      in.failAt(start, "unsupported memory space attribute");
    const MemRefType made = ranked ? context.memref(shape, element, Layout::of(layout), space)
                                   : context.unrankedMemRef(element, space);
    if (!made || (layout && !ranked))
      in.failAt(start, "the layout does not match the rank of the memref");
    return made;
  }

  BUFINFER_APART const Node *readDictionary() {
    Vector<const Node *> parts;
    in.expect('{');
    if (in.consume('}'))
      return nullptr;
    do {
      const char *start = in.cursor();
      const Attribute name = context.string(in.keywordOrString());
      if (name.text().empty())
        in.failAt(start, "expected valid attribute name");
      parts.append({name.raw(), in.consume('=') ? attribute().raw() : context.unit().raw()});
    } while (in.consume(','));
    ++dictionaries;
    for (std::size_t i = 0; i < parts.size(); i += 2)
      if (exchange(lastDictionary[parts[i]->id], dictionaries) == dictionaries)
        in.fail(concat({"duplicate key '", parts[i]->text, "' in dictionary attribute"}));
    in.expect('}');
    return in.failed() ? nullptr : context.nodes().intern(Kind::Dictionary, {}, parts);
  }

  BUFINFER_APART const Node *readArray() {
    Vector<Attribute> elements;
    in.list('[', ']', [&] { elements.push_back(attribute()); });
    return context.array(elements).raw();
  }

  BUFINFER_APART const Node *readInts() {
    Vector<std::int64_t> numbers;
    in.list('[', ']', [&] { numbers.push_back(in.integer()); });
    return context.ints(numbers).raw();
  }

  Attribute symbol() {
    const Nested nested(*this);
    const std::string name(symbolName());
    return context.symbol(name, in.consume("::") ? symbol() : Attribute());
  }

  /// The value of the integer that `Literals` has read at `start`, if it has one of 64 bits.
  bool valueOf(const char *start, std::int64_t &value) {
    if (in.failed())
      return false;
    const char *resume = start + in.since(start).size();
    in.moveTo(start);
    const bool fits = in.tryInteger(value);
    in.moveTo(resume);
    return fits;
  }

  /// Floats, and integers of more than 64 bits, stay text.
  Attribute number() {
    const char *start = in.cursor();
    Literals literal;
    literal.number(in);
    const std::string_view text = in.since(start);
    Type type = optionalType();
    if (!type)
      type = literal.hasFraction() ? context.scalar("f64") : context.i64();
    literal.check(in, start, type);
    std::int64_t value = 0;
    return !type.is(Kind::Float) && valueOf(start, value) ? context.integer(value, type)
                                                          : context.opaqueAttr(text, type);
  }

  std::int64_t strideOrOffset() {
    if (in.consume('?'))
      return kDynamic;
    const std::int64_t value = in.integer();
    if (value == kDynamic)
      in.fail("expected a 64-bit signed integer or '?'");
    return value;
  }

  Attribute strided() {
    Dims strides;
    in.expect('<');
    in.list('[', ']', [&] { strides.push_back(strideOrOffset()); });
    std::int64_t offset = 0;
    if (in.consume(',')) {
      in.expect("offset");
      in.expect(':');
      offset = strideOrOffset();
    }
    if (strides.size() > limits::kRank)
      in.fail(concat({"rank is above the limit of ", limits::kRank}));
    in.expect('>');
    return context.strided(strides, offset);
  }

  /// `array<i64: 1, 2>`. It stays text unless it holds integers of 64 bits at most.
  Attribute denseArray(const char *start) {
    in.expect('<');
    const Type element = type();
    if (element.width() != 1 && (element.width() == 0 || element.width() % 8 != 0))
      in.failAt(start, "expected an integer or float type whose bitwidth is a multiple of 8");
    Literals literals;
    Vector<std::int64_t> numbers;
    bool plain = element.is(Kind::Integer) && element.width() != 1;
    if (in.consume(':'))
      do {
        const char *first = in.cursor();
        if (element.width() == 1 && !in.sees("true") && !in.sees("false"))
          in.fail("expected 'true' or 'false' values for i1 type");
        literals.read(in);
        plain = plain && valueOf(first, numbers.push_back(0));
      } while (in.consume(','));
    in.expect('>');
    literals.check(in, start, element);
    return plain ? context.ints(numbers, element) : context.opaqueAttr(in.since(start));
  }

  /// `distinct[0]<...>`
  Attribute distinct(const char *start) {
    const Nested nested(*this);
    in.expect('[');
    const char *digits = in.cursor();
    if (in.integer() < 0)
      in.failAt(digits, "expected distinct ID");
    const std::string_view number = in.since(digits);
    in.expect(']');
    in.expect('<');
    const Node *value = (in.peek() == '>' ? context.unit() : attribute()).raw();
    in.expect('>');
    if (const Node *before = exchange(distincts[number], value); before && before != value)
      in.failAt(start, "referenced attribute does not match previous definition");
    return context.opaqueAttr(in.since(start));
  }

  Attribute keywordAttribute() {
    const char *start = in.cursor();
    if (ElementsReader::sees(in))
      return elements({});
    if (in.consume("array"))
      return denseArray(start);
    if (in.consume("affine_map")) {
      in.expect('<');
      const Attribute map = AffineReader(in, context).map();
      in.expect('>');
      return map;
    }
    if (in.consume("strided"))
      return strided();
    if (const bool truth = in.consume("true"); truth || in.consume("false"))
      return context.boolean(truth);
    if (in.consume("unit"))
      return context.unit();
    if (in.sees("loc"))
      return optionalLoc(false);
    if (in.consume("affine_set"))
      return AffineReader(in, context).set(start);
    if (in.consume("distinct"))
      return distinct(start);
    if (in.peekIdentifier().empty() && in.peek() != '(' && in.peek() != '!')
      in.fail("expected attribute value");
    return context.typeAttr(type());
  }

  Scanner &in;
  Context &context;
  TextMap<const Node *> aliases;
  TextMap<const Node *> intLists;
  TextMap<const Node *> distincts; ///< By number.
  Vector<std::string_view> locationAliases;
  SideTable<std::uint32_t> lastDictionary; ///< By name: the last dictionary that had it.
  Repeats repeats;
  DialectSpellings spellings;
  std::uint32_t dictionaries = 0;
  unsigned depth = 0;
};

} // namespace bufinfer::detail

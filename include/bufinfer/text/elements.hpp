// The contents of `dense<...>` and its like. They stay text: this checks them against their type,
// and reads the few lists of integers that an op's syntax spells out.
#pragma once

#include "bufinfer/text/literals.hpp"
#include "bufinfer/types/context.hpp"

namespace bufinfer::detail {

/// The bytes of one element in a hex string; 0 if it has no such form.
inline std::size_t storedBytes(Type element) {
  if (element.is(Kind::Complex))
    return 2 * storedBytes(element.element());
  return element.is(Kind::Index) ? 8 : (element.width() + 7) / 8;
}

/// One value for all elements, nested lists of values, or the elements' bytes in a hex string.
class ElementsLiteral {
public:
  explicit ElementsLiteral(Scanner &scanner) : in(scanner) {}

  void read() {
    start = in.cursor();
    hex = hexString(in);
    if (!hex.data() && in.peek() == '[')
      list(0);
    else if (!hex.data())
      value();
    stop = in.cursor();
  }

  /// The shape of its lists; empty if it has none.
  Ints shape() const { return sizes; }

  /// Refuses it unless it fills a `shape` of `element`.
  void check(Ints wanted, Type element) const {
    const bool isComplex = element.is(Kind::Complex);
    if (hex.data() && storedBytes(element) != 0)
      return checkBytes(wanted, element);
    if (!sizes.empty() && Ints(sizes) != wanted)
      in.failAt(start, "inferred shape of elements literal does not match type");
    if (isComplex ? hasScalars : hasPairs)
      in.failAt(start, "expected '(real, imaginary)' for, and only for, complex elements");
    values.check(in, start, isComplex ? element.element() : element);
  }

  /// Refuses a list of integers unless each row of them is a position in `shape`.
  void checkBelow(Ints shape) const {
    if (in.failed() || shape.empty())
      return;
    const char *resume = start + in.since(start).size();
    in.moveTo(start);
    for (std::size_t i = 0; in.cursor() < stop;)
      if (const char *place = in.cursor();
          !in.consume('[') && !in.consume(']') && !in.consume(',') &&
          static_cast<std::uint64_t>(in.integer()) >=
              static_cast<std::uint64_t>(shape[i++ % shape.size()]))
        in.failAt(place, "sparse index is not contained within the value shape");
    if (!in.failed())
      in.moveTo(resume);
  }

private:
  void value() {
    if (!in.consume('(')) {
      hasScalars = true;
      return values.read(in);
    }
    hasPairs = true;
    values.read(in);
    in.expect(',');
    values.read(in);
    in.expect(')');
  }

  /// The first list at each depth sets the size there, and the first innermost one the rank.
  void list(std::size_t depth) {
    if (depth == limits::kRank)
      return in.fail(concat({"rank is above the limit of ", limits::kRank}));
    const bool first = !rankKnown;
    if (first)
      sizes.push_back(0);
    const char *open = in.cursor();
    std::int64_t size = 0;
    const auto require = [&](bool holds) {
      if (!holds)
        in.failAt(open, "tensor literal is invalid; ranks are not consistent between elements");
    };
    in.list('[', ']', [&] {
      const bool nested = in.peek() == '[';
      rankKnown = rankKnown || !nested;
      require(!rankKnown || nested == (depth + 1 < sizes.size()) || in.atEnd());
      if (nested && !in.failed())
        list(depth + 1);
      else
        value();
      ++size;
    });
    rankKnown = true;
    if (first)
      sizes[depth] = size;
    require(size == sizes[depth]);
  }

  void checkBytes(Ints wanted, Type element) const {
    const auto bytes = static_cast<std::int64_t>(hex.size() / 2);
    const auto each = static_cast<std::int64_t>(storedBytes(element));
    std::int64_t count = 1;
    for (const std::int64_t size : wanted)
      count = mulOrDynamic(count, size);
    // Booleans are packed, and one byte of equal bits stands for all.
    const bool fits = element.width() == 1 ? bytes == addOrDynamic(count, 7) / 8 ||
                                                 (bytes == 1 && littleEndian(hex, 1) % 0xFF == 0)
                                           : bytes == each || bytes == mulOrDynamic(count, each);
    if (!fits)
      in.failAt(start, "elements hex data size is invalid for provided type");
  }

  Scanner &in;
  const char *start = nullptr;
  const char *stop = nullptr;
  Literals values;
  Dims sizes;
  std::string_view hex;
  bool rankKnown = false;
  bool hasScalars = false;
  bool hasPairs = false;
};

/// `dense<...>`, `sparse<...>` or `dense_resource<...>`, up to its type.
class ElementsReader {
public:
  static bool sees(const Scanner &in) {
    return in.sees("dense") || in.sees("dense_resource") || in.sees("sparse");
  }

  explicit ElementsReader(Scanner &scanner)
      : in(scanner), start(scanner.cursor()), indices(scanner), values(scanner) {
    if (!sees(in))
      in.fail("expected an elements attribute");
    keyword = in.identifier();
    in.expect('<');
    isEmpty = in.peek() == '>';
    if (keyword == "dense_resource") {
      in.keywordOrString();
    } else if (!isEmpty) {
      if (keyword == "sparse") {
        indices.read();
        in.expect(',');
      }
      values.read();
    }
    in.expect('>');
  }

  void check(Type type, Type indexType) const {
    if (keyword == "dense_resource" ? !type.isShaped() : !type.hasStaticShape())
      in.failAt(start, "elements literal must have a shaped type with static shape");
    else if (keyword == "dense" && isEmpty && type.numElements() != 0)
      in.failAt(start, concat({"parsed zero elements, but type '", type, "' expected at least 1"}));
    else if (keyword == "dense")
      values.check(type.shape(), type.element());
    else if (keyword == "sparse" && !isEmpty)
      checkSparse(type, indexType);
  }

private:
  /// One row of indices for each value. In one dimension, the rows need no brackets.
  void checkSparse(Type type, Type indexType) const {
    const std::int64_t rows = indices.shape().empty() ? 1 : indices.shape()[0];
    const std::array<std::int64_t, 2> table{rows, type.rank()};
    indices.check({table.data(), indices.shape().size() == 1 && type.rank() == 1 ? 1U : 2U},
                  indexType);
    values.check({rows}, type.element());
    indices.checkBelow(type.shape());
  }

  Scanner &in;
  const char *start;
  std::string_view keyword;
  bool isEmpty = false;
  ElementsLiteral indices;
  ElementsLiteral values;
};

/// The elements of a `dense<...>` of integers that has been checked. Empty if it is something else,
/// or has more than `most` elements.
inline Vector<std::int64_t> integersOf(Attribute dense, std::size_t most = kNone) {
  Vector<std::int64_t> numbers;
  const auto size = static_cast<std::size_t>(dense.type().numElements());
  if (!dense.is(Kind::Opaque) || size > most)
    return numbers;
  const Source source("", std::string(dense.text()));
  Scanner in(source);
  in.expect("dense");
  in.expect('<');
  const std::size_t bytes = storedBytes(dense.type().element());
  for (std::string_view hex = hexString(in); bytes != 0 && hex.size() >= 2 * bytes;
       hex.remove_prefix(2 * bytes))
    numbers.push_back(static_cast<std::int64_t>(littleEndian(hex, bytes)));
  while (in.peek() != '>' && !in.failed())
    if (const bool truth = in.consume("true"); truth || in.consume("false"))
      numbers.push_back(truth ? 1 : 0);
    else if (!in.consume('[') && !in.consume(']') && !in.consume(','))
      numbers.push_back(in.integer());
  if (in.failed())
    numbers.clear();
  if (numbers.size() == 1)
    numbers.resize(size, std::int64_t{numbers[0]});
  return numbers;
}

/// `dense<[1, 2]> : type`
inline Attribute denseIntegers(Context &context, Ints numbers, Type type) {
  std::string text = "dense<[";
  for (std::size_t i = 0; i < numbers.size(); ++i)
    appendNumber(text += i == 0 ? "" : ", ", numbers[i]);
  return context.opaqueAttr(text += "]>", type);
}

} // namespace bufinfer::detail

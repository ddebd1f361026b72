// The contents of `dense<...>` and its like. They stay text: this checks them against their type,
// and reads the few lists of integers that an op's syntax spells out.
#pragma once

#include "bufinfer/text/scanner.hpp"
#include "bufinfer/types/context.hpp"

namespace bufinfer::detail {

/// The elements of a `dense<...>` of integers that has been checked. Empty if it is something else,
/// or has more than `most` elements.
inline std::vector<std::int64_t> integersOf(Attribute dense, std::size_t most = kNone) {
  std::vector<std::int64_t> numbers;
  const auto size = static_cast<std::size_t>(dense.type().numElements());
  if (!dense.is(Kind::Opaque) || size > most)
    return numbers;
  const Source source("", std::string(dense.text()));
  Scanner in(source);
  in.expect("dense");
  in.expect('<');
  if (in.peek() == '"') {
    const std::string_view hex = in.string();
    const Type element = dense.type().element();
    const std::size_t digits = element.is(Kind::Index) ? 16 : 2 * ((element.width() + 7) / 8);
    for (std::size_t at = 2; digits != 0 && at + digits <= hex.size(); at += digits) {
      std::uint64_t bits = 0;
      for (std::size_t i = 0; i < std::min<std::size_t>(digits, 16); ++i)
        bits |= static_cast<std::uint64_t>(Scanner::hexValue(hex[at + i])) << (4 * (i ^ 1U));
      numbers.push_back(static_cast<std::int64_t>(bits));
    }
  }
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
  return context.opaqueAttr(text + "]>", type);
}

} // namespace bufinfer::detail

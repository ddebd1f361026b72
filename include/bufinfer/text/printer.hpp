// Prints a module as MLIR text: the printing side of `Syntax`, and the generic form.
#pragma once

#include "bufinfer/ir/module.hpp"
#include "bufinfer/support/compiled.hpp"

#include <functional>

namespace bufinfer {

/// Takes the next piece of a printed text.
using TextSink = std::function<void(std::string_view)>;

/// Hands the text of `module` to `sink`, piece by piece. An op keeps the form that it was read in.
BUFINFER_API void print(const Module &module, const TextSink &sink);

BUFINFER_API std::string print(const Module &module);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/text/format_runner.hpp"
#include "bufinfer/text/syntax.hpp"
#include "bufinfer/text/writer.hpp"

namespace bufinfer {

namespace detail {

class OpPrinter final : public Syntax {
public:
  /// Prints `op`, from the start of a line that is `depth` regions deep.
  BUFINFER_HOT static void print(Writer &out, Vector<std::int64_t> &ints, Op op, unsigned depth) {
    OpPrinter printer(out, ints, op, depth);
    printer.resultNames();
    if (op.data().generic || !op.definition().hasCustomForm()) {
      printer.generic();
    } else {
      out.token(op.name());
      runCustomForm(printer, op.definition());
    }
    printer.loc(out.store.opLocs.lookup(op.id().index));
  }

  BUFINFER_HOT void token(std::string_view text) override { out.token(text); }
  BUFINFER_HOT bool optional(std::string_view text, bool present) override {
    if (present)
      out.token(text);
    return present;
  }
  bool ahead(std::string_view /*text*/, bool present) override { return present; }
  void glue() override { out.glue(); }
  void newline() override { out.newline(depth); }

  BUFINFER_HOT std::int64_t number(std::int64_t value) override {
    out.number(value);
    return value;
  }
  std::string_view word(std::string_view value) override {
    out.token(value);
    return value;
  }
  std::string_view angled(std::string_view value) override { return word(value); }

  Attribute symbolName(Attribute value) override {
    out.node(context().symbol(value.text()).raw());
    return value;
  }
  BUFINFER_HOT Type type(Type value) override {
    out.node(value.raw());
    return value;
  }
  Attribute attributeValue(Attribute value) override {
    if (value.is(Kind::Array)) // It may follow an operand, and `%a #alias` is not valid.
      out.unaliased(value);
    else
      out.node(value.raw());
    return value;
  }
  Attribute untypedElements(Attribute value, Type /*type*/) override {
    out.token(value.text());
    return value;
  }
  Attribute bareMap(Attribute value) override {
    const std::string text = value.str();
    const std::size_t open = text.find('<') + 1;
    out.token(std::string_view(text).substr(open, text.size() - open - 1));
    return value;
  }
  Attribute dictionary(Attribute value) override {
    if (value.numEntries() != 0)
      out.unaliased(value);
    return value;
  }
  Attribute property(std::string_view name) override { return op().properties().get(name); }

  BUFINFER_HOT Type operand(unsigned group) override {
    const Value value = next(group, printedOperands);
    out.value(value);
    return value.type();
  }
  std::uint32_t count(unsigned group) override {
    return printedOperands[group % Signature::kMaxGroups];
  }
  BUFINFER_HOT Type operandType(unsigned group) override {
    return type(next(group, printedTypes).type());
  }
  void impliedType(unsigned group, Type /*type*/) override { next(group, printedTypes); }

  Attribute affineOperands(unsigned group, Attribute map, char /*close*/,
                           AffineGroups *groups) override {
    Vector<std::string> dims(map.numDims());
    Vector<std::string> symbols(map.numSymbols());
    for (std::string &name : dims)
      name = out.nameOf(next(group, printedOperands));
    for (std::string &name : symbols)
      name = concat({"symbol(", out.nameOf(next(group, printedOperands)), ")"});
    const std::size_t runs = groups ? groups->sizes.size() : map.results().size();
    for (std::size_t run = 0, at = 0; item(run, runs); ++run) {
      const auto size = groups ? static_cast<std::size_t>(groups->sizes[run]) : 1;
      if (size != 1) {
        token(groups->keyword);
        glued("(");
      }
      for (std::size_t i = 0; at < map.results().size() && item(i, size); ++i) {
        std::string text;
        Speller(text).spellWithNames(map.results()[at++].node(), dims, symbols);
        out.token(text);
      }
      optional(")", size != 1);
    }
    return map;
  }

  void result(Type /*type*/) override { ++printedResults; }
  BUFINFER_HOT Type resultType() override { return type(op().result(printedResults++).type()); }

  void argument(Value value) override {
    out.value(value);
    namedArguments = true;
  }
  void argumentLoc(Value value) override { loc(out.store.valueLocs.lookup(value.id().index)); }

  BUFINFER_HOT Region region(bool /*implicitEnd*/) override {
    const bool labelled = !detail::exchange(namedArguments, false);
    std::uint32_t index = printedRegions++;
    if (op().has(kFirstRegionLast) && !isGeneric)
      index = printedRegions == op().numRegions() ? 0 : printedRegions;
    out.token("{");
    for (const Block block : op().region(index).blocks()) {
      if (!block.isEntry() || (labelled && (!block.arguments().empty() ||
                                            (!block.front() && (isGeneric || block.next())))))
        blockHeader(block);
      for (Op child = block.front(); child && depth <= limits::kRegionDepth; child = child.next()) {
        out.newline(depth + 1);
        print(out, ints, child, depth + 1);
      }
    }
    newline();
    out.token("}");
    return op().region(index);
  }
  void emptyRegion() override { ++printedRegions; }
  void successor() override { out.label(op().successor(printedSuccessors++)); }

private:
  using Counters = std::array<std::uint32_t, Signature::kMaxGroups>;

  OpPrinter(Writer &output, Vector<std::int64_t> &scratch, Op op, unsigned nesting)
      : Syntax(op.definition(), op.context(), op), out(output), ints(scratch), depth(nesting) {}

  Vector<std::int64_t> &scratchInts() override { return ints; }

  BUFINFER_HOT Attribute plainInts(Attribute value) override {
    if (!value || countDynamic(value.ints()) != 0)
      return {};
    out.ints(value);
    return value;
  }

  Value next(unsigned group, Counters &counters) const {
    return op().group(group)[counters[group % Signature::kMaxGroups]++];
  }

  void loc(Attribute location) {
    if (location)
      out.token(location.text());
  }

  void resultNames() {
    const ValueRange results = op().results();
    const auto member = [&](std::uint32_t i) {
      return out.store.valueNames[results[i].id().index].member;
    };
    for (std::uint32_t i = 0, size = 1; i < results.size(); i += detail::exchange(size, 1)) {
      optional(",", i != 0);
      out.value(results[i], false);
      while (member(i) == 0 && i + size < results.size() && member(i + size) == size)
        ++size;
      if (size > 1) {
        out.raw(':');
        out.digits(size);
      }
    }
    optional("=", !results.empty());
  }

  BUFINFER_HOT void blockHeader(Block block) {
    newline();
    out.label(block);
    for (const Value value : block.arguments()) {
      glued(value.index() == 0 ? "(" : ",");
      out.value(value);
      glued(":");
      type(value.type());
      argumentLoc(value);
    }
    optional(")", !block.arguments().empty());
    glued(":");
  }

  Attribute genericProperties() {
    const Signature &signature = definition().operands;
    if (!signature.needsSizes())
      return op().properties();
    Dims sizes;
    for (unsigned group = 0; group < signature.size(); ++group)
      sizes.push_back(op().groupSpan(group).size);
    return context().dictionary({{"operandSegmentSizes", context().ints(sizes, context().i32())}},
                                op().properties());
  }

  BUFINFER_APART void generic() {
    isGeneric = true;
    const ValueRange operands = op().operands();
    out.node(context().string(op().name()).raw());
    glued("(");
    for (std::uint32_t i = 0; item(i, operands.size()); ++i)
      out.value(operands[i]);
    token(")");
    for (std::uint32_t i = 0; i < op().numSuccessors(); ++i) {
      glued(i == 0 ? "[" : ",");
      successor();
    }
    optional("]", op().numSuccessors() != 0);
    if (const Attribute properties = genericProperties()) {
      token("<");
      attributeValue(properties);
      token(">");
    }
    for (std::uint32_t i = 0; i < op().numRegions(); ++i) {
      token(i == 0 ? "(" : ",");
      region(false);
    }
    optional(")", op().numRegions() != 0);
    attributes();
    token(":");
    token("(");
    for (std::uint32_t i = 0; item(i, operands.size()); ++i)
      type(operands[i].type());
    token(")");
    token("->");
    resultTypes();
  }

  Writer &out;
  Vector<std::int64_t> &ints;
  unsigned depth;
  bool isGeneric = false;
  bool namedArguments = false; ///< Of the next region.
  std::uint32_t printedResults = 0;
  std::uint32_t printedRegions = 0;
  std::uint32_t printedSuccessors = 0;
  Counters printedOperands{};
  Counters printedTypes{};
};

BUFINFER_HOT inline void printModule(const Module &module, const TextSink &sink) {
  const Storage &store = module.storage();
  Writer out(store, sink);
  const auto aliases = [&](bool afterOps) {
    for (const Alias &alias : store.aliases)
      if (alias.afterOps == afterOps)
        out.alias(alias);
  };
  aliases(false);
  Vector<std::int64_t> ints;
  for (const Op op : module.body().ops()) {
    out.glue();
    OpPrinter::print(out, ints, op, 0);
    out.raw('\n');
  }
  aliases(true);
  for (const std::string_view section : store.metadata) {
    out.raw(section);
    out.raw('\n');
  }
  out.flush();
}

} // namespace detail

BUFINFER_API void print(const Module &module, const TextSink &sink) {
  detail::printModule(module, sink);
}

BUFINFER_API std::string print(const Module &module) {
  std::string text;
  print(module, [&](std::string_view piece) { text += piece; });
  return text;
}

} // namespace bufinfer

#endif

// Reads one op: the reading side of `Syntax`, and the generic form.
#pragma once

#include "bufinfer/support/vector.hpp"
#include "bufinfer/text/attribute_reader.hpp"
#include "bufinfer/text/scopes.hpp"
#include "bufinfer/text/syntax.hpp"

namespace bufinfer::detail {

/// A block argument that has been read before its block exists.
struct PendingArgument {
  Name name;
  Type type{};
  Attribute loc{};
};

/// What the ops of one text share. The lists are stacks: an op inside a region of another op puts
/// its parts on top, and takes them off when it is done.
class ReaderState {
public:
  ReaderState(const Source &source, Storage &storage)
      : in(source), editor(storage), attributes(in, *storage.context), scopes(in, editor) {}
  ReaderState(const ReaderState &) = delete;
  ReaderState &operator=(const ReaderState &) = delete;

  /// Reads `{...}`. Its first block takes the pending arguments.
  virtual Region region(const OpDefinition &owner, unsigned index, bool implicitEnd) = 0;

  /// The op that `name` stands for in custom form, or else null after an error at `start`.
  virtual const OpDefinition *customOp(const char *start, std::string_view name) = 0;

  Scanner in;
  Editor editor;
  AttributeReader attributes;
  Scopes scopes;
  Vector<Reference> operands;
  Vector<Type> results;
  Vector<const Node *> properties;
  Vector<Region> regions;
  Vector<BlockId> successors;
  Vector<PendingArgument> arguments;
  Vector<std::int64_t> ints;

protected:
  ~ReaderState() = default;
};

class OpReader final : public Syntax {
public:
  OpReader(ReaderState &shared, const OpDefinition &definition)
      : Syntax(definition, *shared.editor.store.context, {}), state(shared), in(shared.in),
        firstOperand(detail::count(shared.operands)), firstResult(detail::count(shared.results)),
        firstProperty(detail::count(shared.properties)), firstRegion(detail::count(shared.regions)),
        firstSuccessor(detail::count(shared.successors)) {}

  /// `(%a) [^b] <{...}> ({...}) {...} : (f32) -> f32`
  BUFINFER_APART void generic() {
    isGeneric = true;
    operands(0, "(", ")");
    if (in.consume('[')) {
      do
        successor();
      while (in.consume(','));
      in.expect(']');
    }
    if (in.consume('<')) {
      opProperties = state.attributes.attribute();
      if (!opProperties.is(Kind::Dictionary) && !definition().has(kUnknown))
        in.fail("expected a dictionary of properties");
      in.expect('>');
    }
    if (in.consume('(')) {
      do
        region(false);
      while (in.consume(','));
      in.expect(')');
    }
    attributes();
    functionalType();
    if (definition().operands.needsSizes())
      takeGroupSizes();
  }

  /// Appends the op to `block`, and takes its parts off the stacks. Null after an error.
  BUFINFER_HOT Op finish(Block block, const char *start) {
    refuseRestated(state.properties.above(firstProperty), start);
    if (in.failed())
      return {};
    Editor &editor = state.editor;
    OpData &data = editor.startOp(definition(), in.offsetOf(start));
    data.generic = isGeneric;
    data.attributes = opAttributes;
    data.properties = opProperties;
    if (const auto parts = state.properties.above(firstProperty); !parts.empty())
      data.properties = Attribute(context().nodes().intern(Kind::Dictionary, {}, parts));
    for (unsigned group = 0; data.numOperands < state.operands.size() - firstOperand; ++group)
      for (const Reference &reference : state.operands.above(firstOperand)) {
        if (!inGroupOrder && reference.slot != group)
          continue;
        if (!reference.value)
          state.scopes.defer(reference, data.list + data.numOperands);
        editor.pushOperand(data, reference.value);
      }
    for (const BlockId successor : state.successors.above(firstSuccessor))
      editor.pushSuccessor(data, successor);
    if (definition().has(kFirstRegionLast) && !isGeneric && state.regions.size() > firstRegion)
      for (std::uint32_t i = state.regions.size() - 1; i > firstRegion; --i)
        std::swap(state.regions[i], state.regions[i - 1]);
    for (const Region region : state.regions.above(firstRegion))
      editor.pushRegion(data, region);
    if (definition().operands.needsSizes())
      editor.pushGroupSizes(data, counts);
    const Op op = editor.finishOp(block, state.results.above(firstResult));
    state.operands.dropTo(firstOperand);
    state.results.dropTo(firstResult);
    state.properties.dropTo(firstProperty);
    state.regions.dropTo(firstRegion);
    state.successors.dropTo(firstSuccessor);
    state.arguments.clear();
    return op;
  }

  BUFINFER_HOT void token(std::string_view text) override { in.expect(text); }
  BUFINFER_HOT bool optional(std::string_view text, bool /*present*/) override {
    return in.consume(text);
  }
  BUFINFER_HOT bool ahead(std::string_view text, bool /*present*/) override {
    return in.sees(text);
  }
  void fail(std::string_view message) override { in.fail(message); }
  std::int64_t number(std::int64_t /*value*/) override { return in.integer(); }
  std::string_view word(std::string_view /*value*/) override { return in.identifier(); }

  std::string_view angled(std::string_view /*value*/) override {
    if (in.peek() != '<')
      in.expect('<');
    return in.balanced();
  }

  Attribute symbolName(Attribute /*value*/) override {
    return context().string(state.attributes.symbolName());
  }
  Type type(Type /*value*/) override { return state.attributes.type(); }
  Attribute attributeValue(Attribute /*value*/) override { return state.attributes.attribute(); }
  Attribute untypedElements(Attribute /*value*/, Type type) override {
    return state.attributes.elements(type);
  }
  Attribute bareMap(Attribute /*value*/) override { return AffineReader(in, context()).map(); }
  Attribute dictionary(Attribute /*value*/) override {
    return in.peek() == '{' && !in.sees("{-#") ? state.attributes.dictionary() : Attribute();
  }
  void setProperties(Attribute dictionary) override { opProperties = dictionary; }

  void setAttributes(Attribute dictionary) override {
    if (opAttributes)
      addAttributes(dictionary);
    else
      opAttributes = dictionary;
  }

  BUFINFER_APART void addAttributes(Attribute dictionary) {
    Vector<NamedAttribute> entries(dictionary.numEntries());
    for (std::size_t i = 0; i < entries.size(); ++i)
      entries[i] = {dictionary.entryName(i), dictionary.entryValue(i)};
    const std::size_t total = opAttributes.numEntries() + entries.size();
    opAttributes = entries.empty() ? opAttributes : context().dictionary(entries, opAttributes);
    if (opAttributes.numEntries() != total)
      in.fail("an attribute occurs more than once in the attribute list");
  }

  Attribute property(std::string_view name) override {
    for (std::size_t i = firstProperty; i < state.properties.size(); i += 2)
      if (sameText(state.properties[i]->text, name))
        return Attribute(state.properties[i + 1]);
    return {};
  }

  BUFINFER_HOT void setProperty(std::string_view name, Attribute value) override {
    if (!value)
      return;
    state.properties.push_back(context().literal(name).raw());
    state.properties.push_back(value.raw());
  }

  BUFINFER_HOT Type operand(unsigned group) override {
    Reference &reference = state.operands.push_back(state.scopes.reference());
    reference.slot = group % Signature::kMaxGroups;
    ++counts[reference.slot];
    inGroupOrder = inGroupOrder && reference.slot >= exchange(lastGroup, reference.slot);
    return state.scopes.typeOf(reference);
  }

  std::uint32_t count(unsigned group) override { return counts[group % Signature::kMaxGroups]; }

  BUFINFER_HOT Type operandType(unsigned group) override {
    Reference *reference = nextUntyped(group);
    const Type stated =
        state.attributes.likelyType(reference ? state.scopes.typeOf(*reference) : Type());
    stateType(reference, stated);
    return stated;
  }

  BUFINFER_HOT void impliedType(unsigned group, Type type) override {
    stateType(nextUntyped(group), type);
  }

  Attribute affineOperands(unsigned group, Attribute /*map*/, char close,
                           AffineGroups *groups) override {
    AffineReader reader(in, context());
    reader.allowsValues = true;
    const Attribute map = groups ? reader.groupedResults(close, groups->keyword, groups->sizes)
                                 : reader.results(close);
    const char *resume = in.cursor();
    for (const Vector<const char *> *names : {&reader.dims, &reader.symbols})
      for (std::size_t i = 0; i < names->size() && !in.failed(); ++i) {
        in.moveTo((*names)[i]);
        operand(group);
      }
    if (!in.failed())
      in.moveTo(resume);
    return map;
  }

  void result(Type type) override { state.results.push_back(type); }
  BUFINFER_HOT Type resultType() override {
    // After a region, it is mostly that of a destination, the last operand.
    const bool isDestination =
        state.regions.size() > firstRegion && state.operands.size() > firstOperand;
    return state.results.push_back(
        isDestination ? state.attributes.likelyType(state.scopes.typeOf(state.operands.back()))
                      : type({}));
  }

  BUFINFER_HOT void argument(Value /*value*/) override {
    state.arguments.push_back({state.scopes.name('%')});
  }
  void argumentType(std::uint32_t index, Type type) override {
    if (index < state.arguments.size())
      state.arguments[index].type = type;
  }
  void argumentLoc(Value /*value*/) override {
    if (const Attribute loc = state.attributes.optionalLoc(); loc && !state.arguments.empty())
      state.arguments.back().loc = loc;
  }

  Region region(bool implicitEnd) override {
    const auto index = static_cast<unsigned>(state.regions.size() - firstRegion);
    const Region made = state.region(definition(), index, implicitEnd);
    return state.regions.push_back(made);
  }
  void emptyRegion() override { state.regions.push_back(state.editor.addRegion()); }

  void oneOpRegion(std::string_view name, Attribute attributes, Span<Type> arguments,
                   Span<std::uint32_t> operands) override {
    const char *start = name.data();
    const OpDefinition *inner = in.failed() ? nullptr : state.customOp(start, name);
    if (!inner || arguments.empty())
      return emptyRegion();
    Editor &editor = state.editor;
    const Block block = editor.addBlock();
    editor.appendBlock(state.regions.push_back(editor.addRegion()), block);
    for (const Type type : arguments)
      editor.addArgument(block, type);
    OpData &data = editor.startOp(*inner, in.offsetOf(start));
    data.attributes = attributes;
    data.generic = static_cast<bool>(attributes); // A custom form looks for its own in properties.
    for (const std::uint32_t position : operands)
      editor.pushOperand(data, block.argument(position).id());
    if (inner->operands.needsSizes())
      editor.pushGroupSizes(data, {data.numOperands});
    const Value made = editor.finishOp(block, {arguments.back()}).result();
    editor.pushOperand(editor.startOp(*definition().terminator, in.offsetOf(start)), made.id());
    editor.finishOp(block, {});
  }

  void successor() override { state.successors.push_back(state.scopes.label().id()); }

private:
  Vector<std::int64_t> &scratchInts() override { return state.ints; }

  BUFINFER_HOT Attribute plainInts(Attribute /*value*/) override {
    return state.attributes.plainInts();
  }

  /// The next operand of `group` that has not been given a type, or null.
  Reference *nextUntyped(unsigned group) {
    std::uint32_t &next = typed[group % Signature::kMaxGroups];
    while (firstOperand + next < state.operands.size())
      if (Reference &reference = state.operands[firstOperand + next++]; reference.slot == group)
        return &reference;
    return nullptr;
  }

  void stateType(Reference *reference, Type type) {
    if (reference)
      state.scopes.checkType(*reference, type);
    else
      in.fail("there are more types than operands");
  }

  /// MLIR refuses this for some ops, and for others lets `{...}` overrule what the syntax says.
  void refuseRestated(Span<const Node *> parts, const char *start) {
    for (std::size_t i = 0; opAttributes && i < parts.size(); i += 2)
      if (const Attribute again = opAttributes.get(parts[i]->text);
          again && again.raw() != parts[i + 1])
        in.failAt(start, concat({"attribute '", parts[i]->text,
                                 "' is given twice, with different values"}));
  }

  /// The IR keeps the sizes of operand groups beside the operands, not as an attribute.
  void takeGroupSizes() {
    Attribute sizes;
    for (Attribute *holder : {&opAttributes, &opProperties})
      for (const std::string_view name : {"operand_segment_sizes", "operandSegmentSizes"})
        if (holder->get(name)) {
          sizes = holder->get(name);
          *holder = context().dictionary({{name, {}}}, *holder);
        }
    bool valid = sizes ? sizes.type() == context().i32() &&
                             sizes.ints().size() == definition().operands.size()
                       : counts[0] == 0;
    for (std::size_t group = 0; valid && group < sizes.ints().size(); ++group) {
      valid = sizes.ints()[group] >= 0 && sizes.ints()[group] <= INT32_MAX;
      counts[group] = static_cast<std::uint32_t>(sizes.ints()[group]);
    }
    if (!valid)
      in.fail(concat({"'", definition().name, "' op requires 'operandSegmentSizes' with ",
                      definition().operands.size(), " sizes"}));
  }

  ReaderState &state;
  Scanner &in;
  std::uint32_t firstOperand;
  std::uint32_t firstResult;
  std::uint32_t firstProperty;
  std::uint32_t firstRegion;
  std::uint32_t firstSuccessor;
  bool isGeneric = false;
  bool inGroupOrder = true; ///< Of the operands so far.
  std::uint32_t lastGroup = 0;
  std::array<std::uint32_t, Signature::kMaxGroups> counts{};
  std::array<std::uint32_t, Signature::kMaxGroups> typed{}; ///< By group: operands passed so far.
  Attribute opAttributes;
  Attribute opProperties;
};

} // namespace bufinfer::detail

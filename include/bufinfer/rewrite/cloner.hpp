// Copies ops from one module into another, and keeps track of which value became which.
#pragma once

#include "bufinfer/ir/builder.hpp"
#include "bufinfer/support/vector.hpp"

namespace bufinfer::detail {

class Cloner : public Builder {
public:
  /// `now` stands for `old` from here on. It takes the old name where that is safe.
  BUFINFER_HOT void replace(Value old, Value now) {
    const Name name = input.valueNames[old.id().index];
    const bool isNew = now.isResult() && now.id().index >= firstNewValue;
    // A name that comes before the op's regions could clash with one inside them.
    if (isNew && name.member == kNone && old.owner().numRegions() == 0 &&
        editor.store.valueNames[now.id().index].size == 0)
      editor.store.valueNames[now.id().index] = name;
    bind(old, now);
  }

  /// Like `replace`, for a value that is defined just where `old` was: it keeps name and location.
  void mirror(Value old, Value now) { mirror(old.id().index, now.id()); }

  /// Adds the `{...}` of `old` to the new op that defines `now`: all but the entry `except`, and
  /// those whose names the new op has a use for.
  void carryAttributes(Op old, Value now, std::string_view except = {}) {
    if (!old.attributes() || !now.isResult())
      return;
    OpData &made = editor.store.ops[now.data().owner];
    made.attributes = withAttributesOf(old, made, except);
  }

  /// The op that defines `value` is removed at the end if nothing uses its result.
  Value discardable(Value value) {
    if (const Op op = value.definingOp(); op && op.results().size() == 1 && op.numRegions() == 0)
      candidates.push_back(op.id());
    return value;
  }

protected:
  Cloner(const Storage &from, Module &to)
      : Builder(to), input(from), values(input.values.size()), blocks(input.blocks.size()) {
    Storage &store = editor.store;
    store.ops.reserve(input.ops.size() + (input.ops.size() / 2));
    store.values.reserve(input.values.size() + (input.values.size() / 2));
    store.valueNames.reserve(store.values.capacity());
    store.lists.reserve(std::size_t{2} * input.lists.size());
    store.regions.reserve(input.regions.size());
    store.blocks.reserve(input.blocks.size());
  }

  /// The attributes of `made`, and after them those of `old` that do not clash with its own.
  BUFINFER_APART Attribute withAttributesOf(Op old, const OpData &made,
                                            std::string_view except = {}) {
    const Attribute all = old.attributes();
    const bool isAnotherOp = !old.is(*made.definition);
    Vector<NamedAttribute> entries;
    for (std::size_t i = 0; i < all.numEntries(); ++i)
      if (const std::string_view key = all.entryName(i);
          key != except && !made.properties.get(key) && !made.attributes.get(key) &&
          !(isAnotherOp && made.definition->ownsAttribute(key)))
        entries.push_back({key, all.entryValue(i)});
    return context().dictionary(entries, made.attributes);
  }

  /// The ops that follow come from `op`.
  void originateFrom(Op op) {
    position = op.data().position;
    loc = input.opLocs.lookup(op.id().index);
    firstNewValue = count(editor.store.values);
  }

  void bind(Value old, Value now) { bind(old.id().index, now.id()); }

  /// Most ops of a model are scalar ones in the bodies of others. Those are copied table row by
  /// table row. False, with nothing done, for an op that needs more than that.
  bool cloneIfScalar(Op op) {
    const OpData &data = op.data();
    if (data.numRegions != 0 || data.numSuccessors != 0 || data.numResults > 1 ||
        data.numOperands + data.numResults == 0 || data.definition->operands.needsSizes())
      return false;
    const auto isScalar = [&](std::uint32_t value) {
      const Type type = input.values[value].type;
      return !type.isTensor() && !type.isMemRef() && !type.is(Kind::Function);
    };
    const Span<std::uint32_t> operands(input.lists.data() + data.list, data.numOperands);
    for (const std::uint32_t operand : operands)
      if (!isScalar(operand) || !values[operand])
        return false;
    if ((data.numResults != 0 && !isScalar(data.firstResult)) || op.has(kCall))
      return false;
    OpData &copy = editor.store.ops.push_back(data);
    copy.list = editor.store.lists.size();
    copy.next = {};
    for (const std::uint32_t operand : operands)
      editor.store.lists.push_back(values[operand].index);
    const Type type = data.numResults != 0 ? input.values[data.firstResult].type : Type();
    const Op made = editor.finishOp(current, {&type, std::size_t{data.numResults}});
    if (data.numResults != 0)
      mirror(data.firstResult, {copy.firstResult});
    if (const Attribute location = input.opLocs.lookup(op.id().index))
      editor.store.opLocs[made.id().index] = location;
    return true;
  }

  /// What `old` became, or null.
  Value mapped(Value old) const { return {&editor.store, values[old.id().index]}; }

  /// Stands in for a value that is used before it is defined, as it may be across blocks.
  BUFINFER_APART Value standIn(Value old, Type type) {
    const Value made = editor.addValue(type, kNone, 0, ValueKind::Port, {});
    hasStandIns = true;
    bind(old, made);
    return made;
  }

  /// Makes the blocks of `old` in `region`, still without arguments, so that branches can name
  /// them.
  void cloneBlocks(Region old, Region region) {
    for (const Block block : old.blocks()) {
      const Block made = addBlock(region, {});
      editor.store.blocks[made.id().index].name = block.data().name;
      blocks[block.id().index] = made.id();
    }
  }

  /// Gives such a block its arguments. `convert` gives the type of each that is a tensor.
  template <class Convert> void cloneArguments(Block old, const Convert &convert) {
    const Block made = mapped(old);
    const std::uint32_t first = old.data().firstArgument;
    for (std::uint32_t i = first, end = first + old.data().numArguments; i < end; ++i) {
      const Type type = input.values[i].type;
      mirror(i,
             editor.addArgument(made, type.isTensor() ? convert(Value(&input, {i})) : type).id());
    }
  }

  Block mapped(Block old) const { return {&editor.store, blocks[old.id().index]}; }

  /// Puts the real values in place of the stand-ins, and removes what is discardable and unused.
  BUFINFER_HOT void finishModule() {
    if (!hasStandIns && candidates.empty())
      return;
    Storage &store = editor.store;
    Vector<std::uint32_t> uses(store.values.size());
    for (const OpData &op : store.ops)
      for (std::uint32_t i = op.list; i < op.list + op.numOperands; ++i) {
        if (store.lists[i] == kNone)
          continue;
        if (const ValueId real = hasStandIns ? resolved.lookup(store.lists[i]) : ValueId())
          store.lists[i] = real.index;
        ++uses[store.lists[i]];
      }
    Vector<bool> swept(store.blocks.size());
    Vector<BlockId> touched;
    for (; !candidates.empty(); candidates.pop_back()) {
      const Op op(&store, candidates.back());
      if (!op.block() || uses[op.result().id().index] != 0)
        continue;
      for (const Value operand : op.operands())
        uses[operand.id().index] -= operand ? 1U : 0U;
      if (!swept[op.block().id().index])
        touched.push_back(op.block().id());
      swept[op.block().id().index] = true;
      store.ops[op.id().index].block = {};
    }
    for (const BlockId block : touched)
      unlinkRemoved(store.blocks[block.index]);
  }

  const Storage &input;
  Vector<ValueId> values; ///< By old value.

private:
  void bind(std::uint32_t old, ValueId now) {
    if (const ValueId standIn = exchange(values[old], now))
      resolved[standIn.index] = now;
  }

  void mirror(std::uint32_t old, ValueId now) {
    editor.store.valueNames[now.index] = input.valueNames[old];
    if (const Attribute location = input.valueLocs.lookup(old))
      editor.store.valueLocs[now.index] = location;
    bind(old, now);
  }

  void unlinkRemoved(BlockData &block) {
    OpId *link = &block.first;
    block.last = {};
    for (OpId id = block.first; id;) {
      OpData &op = editor.store.ops[id.index];
      const OpId next = op.next;
      if (op.block) {
        block.last = *link = id;
        link = &op.next;
      }
      id = next;
    }
    *link = {};
  }

  Vector<BlockId> blocks; ///< By old block.
  bool hasStandIns = false;
  SideTable<ValueId> resolved; ///< By stand-in.
  Vector<OpId> candidates;
  std::uint32_t firstNewValue = 0;
};

} // namespace bufinfer::detail

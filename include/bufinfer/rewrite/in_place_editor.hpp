// Changes the operands, results and arguments of a module where it stands, which is much cheaper
// than building another module.
#pragma once

#include "bufinfer/ir/functions.hpp"
#include "bufinfer/rewrite/buffer_builder.hpp"

namespace bufinfer::detail {

/// The values of one op or block have consecutive ids, so a changed list is made anew. Uses of the
/// old values stay valid until `redirectUses`.
class InPlaceEditor : public BufferBuilder {
public:
  /// What a value has become.
  ValueId redirected(ValueId id) const {
    while (const ValueId next = redirects.lookup(id.index))
      id = next;
    return id;
  }

protected:
  InPlaceEditor(Module &module, const BufferOps &bufferOps)
      : BufferBuilder(module.storage(), module, bufferOps), store(module.storage()) {}

  void redirect(Value old, Value now) { redirects[old.id().index] = {redirected(now.id())}; }

  /// A value that stands for one that is defined later, and is then redirected to that.
  Value placeholder(Type type) { return editor.addValue(type, kNone, 0, ValueKind::Port, {}); }

  /// Takes all ops out of a block, which becomes the current one. Returns the first of them.
  Op detachOps(Block block) {
    current = block;
    const Op first = block.front();
    store.blocks[block.id().index].first = store.blocks[block.id().index].last = {};
    return first;
  }
  /// Puts a detached op back, at the end of its block.
  void reattach(Op op) {
    BlockData &block = store.blocks[op.block().id().index];
    (block.last ? store.ops[block.last.index].next : block.first) = op.id();
    block.last = op.id();
    store.ops[op.id().index].next = {};
  }
  void remove(Op op) { store.ops[op.id().index].block = {}; }

  /// The operands that are added go to the op's last group.
  void setOperands(Op op, Span<Value> operands) {
    OpData &data = store.ops[op.id().index];
    const Signature &signature = data.definition->operands;
    const std::uint32_t rest = data.list + data.numOperands;
    const std::uint32_t numRest = data.numSuccessors + data.numRegions;
    Editor::GroupSizes sizes = Editor::groupSizesOf(op);
    if (signature.needsSizes())
      sizes[signature.size() - 1] += count(operands) - data.numOperands;
    data.list = count(store.lists);
    data.numOperands = count(operands);
    for (const Value operand : operands)
      store.lists.push_back(operand.id().index);
    for (std::uint32_t i = 0; i < numRest; ++i)
      store.lists.push_back(store.lists[rest + i]);
    if (signature.needsSizes())
      editor.pushGroupSizes(data, sizes);
  }
  void setSuccessor(Op op, std::uint32_t index, Block block) {
    store.lists[op.data().list + op.data().numOperands + index] = block.id().index;
  }

  /// Keeps these of the op's results, and adds others. Returns the new ones.
  ValueRange setResults(Op op, Span<Value> kept, Span<Type> added) {
    OpData &data = store.ops[op.id().index];
    // A name such as `%r#1` holds a position.
    const bool keepsNames = kept.size() == data.numResults;
    data.firstResult = count(store.values);
    data.numResults = 0;
    for (const Value old : kept)
      redirect(old, editor.addValue(old.type(), op.id().index, data.numResults++, ValueKind::Result,
                                    keepsNames ? store.valueNames[old.id().index] : Name()));
    for (const Type type : added)
      editor.addValue(type, op.id().index, data.numResults++, ValueKind::Result, {});
    return op.results().slice(count(kept));
  }

  ValueRange addArguments(Block block, Span<Type> added) {
    const ValueRange olds = block.arguments();
    store.blocks[block.id().index].numArguments = 0;
    for (const Value old : olds) {
      const Value now = editor.addArgument(block, old.type(), store.valueNames[old.id().index]);
      if (const Attribute location = store.valueLocs.lookup(old.id().index))
        store.valueLocs[now.id().index] = location;
      redirect(old, now);
    }
    for (const Type type : added)
      editor.addArgument(block, type);
    return block.arguments().slice(olds.size());
  }

  /// Keeps these of the values that the function has `returned`, and adds other results.
  void setFunctionResults(Function function, Span<Value> kept, Span<Type> added) {
    const std::vector<Type> inputs = function.arguments().types();
    const Attribute oldAttributes = function.attr("res_attrs");
    Vector<Type> results;
    Vector<Attribute> attributes;
    for (const Value old : kept) {
      results.push_back(old.type());
      attributes.push_back(oldAttributes.elements()[old.index() - inputs.size()]);
    }
    results.append(added);
    attributes.resize(results.size(), context().emptyDictionary());
    OpData &data = store.ops[function.id().index];
    data.properties = context().dictionary(
        {{"function_type", context().typeAttr(context().function(inputs, results))},
         {"res_attrs", oldAttributes ? context().array(attributes) : Attribute()}},
        data.properties);
    data.firstResult = count(store.values);
    std::uint32_t index = 0;
    for (const Span<Type> types : {Span<Type>(inputs), Span<Type>(results)})
      for (const Type type : types)
        editor.addValue(type, function.id().index, index++, ValueKind::Port, {});
  }

  void redirectUses() {
    for (const OpData &op : store.ops)
      for (std::uint32_t i = op.list; i < op.list + op.numOperands; ++i)
        store.lists[i] = redirected({store.lists[i]}).index;
    ++store.version;
  }

  Storage &store;

private:
  SideTable<ValueId> redirects;
};

} // namespace bufinfer::detail

// The primitive edits of a module's tables, shared by the builder and the reader.
#pragma once

#include "bufinfer/ir/module.hpp"

namespace bufinfer::detail {

class Editor {
public:
  explicit Editor(Storage &storage) : store(storage) {}

  Region addRegion() {
    store.regions.push_back({});
    return {&store, {count(store.regions) - 1}};
  }

  /// A block that is in no region yet.
  Block addBlock() {
    store.blocks.push_back({});
    return {&store, {count(store.blocks) - 1}};
  }

  void appendBlock(Region region, Block block) {
    RegionData &data = store.regions[region.id().index];
    (data.last ? store.blocks[data.last.index].next : data.first) = block.id();
    data.last = block.id();
    store.blocks[block.id().index].region = region.id();
    ++store.version;
  }

  /// A block's arguments must be added one after another, with no other value in between.
  Value addArgument(Block block, Type type, Name name = {}) {
    BlockData &data = store.blocks[block.id().index];
    if (data.numArguments == 0)
      data.firstArgument = count(store.values);
    return addValue(type, block.id().index, data.numArguments++, ValueKind::Argument, name);
  }

  /// Starts an op. Push its operands, successors, regions and group sizes, then call `finishOp`. No
  /// other op may start in between.
  OpData &startOp(const OpDefinition &definition, std::uint32_t position) {
    OpData &op = store.ops.emplace_back();
    op.definition = &definition;
    op.list = count(store.lists);
    op.position = position;
    return op;
  }

  void pushOperand(OpData &op, ValueId value) {
    store.lists.push_back(value.index);
    ++op.numOperands;
  }

  void pushSuccessor(OpData &op, BlockId block) {
    store.lists.push_back(block.index);
    ++op.numSuccessors;
  }

  void pushRegion(OpData &op, Region region) {
    store.lists.push_back(region.id().index);
    store.regions[region.id().index].owner = {count(store.ops) - 1};
    store.regions[region.id().index].index = op.numRegions++;
  }

  using GroupSizes = std::array<std::uint32_t, Signature::kMaxGroups>;

  /// For an op whose signature `needsSizes`. The list holds where each group ends.
  void pushGroupSizes(OpData &op, const GroupSizes &sizes) {
    const Signature &signature = op.definition->operands;
    unsigned usual = 0;
    while (usual < signature.size() && sizes[usual] == (signature.isSingle(usual) ? 1U : 0U))
      ++usual;
    op.hasGroupEnds = usual < signature.size();
    if (!op.hasGroupEnds)
      return;
    for (std::uint32_t group = 0, end = 0; group < signature.size(); ++group)
      store.lists.push_back(end += sizes[group]);
  }

  /// The same for an op that has the definition and the groups of `like`.
  void copyGroupSizes(OpData &op, Op like) {
    const OpData &from = like.data();
    const std::uint32_t ends = from.list + from.numOperands + from.numSuccessors + from.numRegions;
    op.hasGroupEnds = from.hasGroupEnds;
    for (unsigned group = 0; op.hasGroupEnds && group < op.definition->operands.size(); ++group)
      store.lists.push_back(like.storage()->lists[ends + group]);
  }

  static GroupSizes groupSizesOf(Op op) {
    GroupSizes sizes{};
    for (unsigned group = 0; group < op.definition().operands.size(); ++group)
      sizes[group] = op.groupSpan(group).size;
    return sizes;
  }

  /// Appends the op that was started to `block`.
  Op finishOp(Block block, Span<Type> results) {
    const OpId id{count(store.ops) - 1};
    OpData &data = store.ops.back();
    data.block = block.id();
    data.firstResult = count(store.values);
    data.numResults = count(results);
    for (std::uint32_t i = 0; i < results.size(); ++i)
      addValue(results[i], id.index, i, ValueKind::Result, {});
    BlockData &parent = store.blocks[block.id().index];
    (parent.last ? store.ops[parent.last.index].next : parent.first) = id;
    parent.last = id;
    ++store.version;
    const Op op(&store, id);
    if (data.numSuccessors != 0)
      store.branches.push_back(id);
    if (data.properties || data.attributes)
      noteAttributes(op);
    return op;
  }

  /// The definition of an op that is known by its name alone.
  BUFINFER_APART const OpDefinition &unknownOp(std::string_view name) {
    if (const OpDefinition *const *known = store.unknownByName.find(name))
      return **known;
    name = store.context->string(name).text();
    store.unknownOps.push_back(
        makeShared<const OpDefinition>(OpDefinition{.name = name,
                                                    .regions = OpDefinition::kAnyNumber,
                                                    .successors = OpDefinition::kAnyNumber,
                                                    .traits = kUnknown | kManyBlocks}));
    return *(store.unknownByName[name] = store.unknownOps.back().get());
  }

  Value addValue(Type type, std::uint32_t owner, std::uint32_t index, ValueKind kind, Name name) {
    store.values.push_back(ValueData{type, owner, index & 0x3FFFFFFFU, kind});
    store.valueNames.push_back(name);
    return {&store, {count(store.values) - 1}};
  }

  Storage &store;

private:
  BUFINFER_HOT void noteAttributes(Op op) {
    if (op.properties().node().mentionsSymbol || op.attributes().node().mentionsSymbol)
      store.symbolUsers.push_back(op.id());
    if (op.results().empty() && op.attr("sym_name").is(Kind::String))
      store.symbols.push_back(op.id());
    if (!op.has(kFunction))
      return;
    std::uint32_t index = 0;
    const Type signature = op.attr("function_type").type();
    for (const TypeRange types : {signature.inputs(), signature.results()})
      for (const Type type : types)
        addValue(type, op.id().index, index++, ValueKind::Port, {});
  }
};

} // namespace bufinfer::detail
